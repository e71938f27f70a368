import type { AgentToolResult } from "@earendil-works/pi-coding-agent";
import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type TSchema, type TString, Type } from "typebox";
import { Refusal } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { LearningContext } from "../learn/context.ts";
import type { Learned } from "../learn/learner.ts";
import type { Proposal } from "../learn/proposal.ts";
import { renderItems, wrapBlock } from "../recall/block.ts";
import { isPending, scopeName } from "../store/entry.ts";
import { FIELDS, GIVEN_KEYS, type GivenKey, parseType, TYPES } from "../store/fields.ts";
import {
	asCheckText,
	asId,
	asList,
	asText,
	described,
	oneOf,
	renderCall,
	renderResult,
	shownAs,
	textResult,
	tidyArguments,
	toolText,
} from "./common.ts";

/** Small models send lists as text, text as lists, and names of their own. */
function normaliseArguments(raw: unknown): Proposal & { check?: string } {
	const given = tidyArguments(raw);
	const scope = asText(given.scope)?.trim().toLowerCase();
	const proposal: Proposal = {
		...givenFields(given),
		summary: asText(given.summary ?? given.lesson ?? given.pattern ?? given.title ?? given.rule) ?? "",
		type: parseType(asText(given.type) ?? "") ?? (given.error ? "common-error" : "workflow"),
		detail: asText(given.detail ?? given.details ?? given.description ?? given.reason) ?? "",
		scope: scope === "global" || scope === "project" ? scope : undefined,
		check: asCheckText(given.check),
		mistake: asText(given.mistake),
		fix: asText(given.fix),
		instruction: asText(given.instruction),
		replaces: asId(given.replaces),
		confirms: asId(given.confirms),
	};
	return JSON.parse(JSON.stringify(proposal));
}

export function givenFields(given: Record<string, unknown>): Pick<Proposal, GivenKey> {
	const read = (key: GivenKey): unknown =>
		FIELDS[key].isList ? asList(given[key] ?? given[key.replace(/s$/, "")]) : asText(given[key]);
	return Object.fromEntries(GIVEN_KEYS.map((key) => [key, read(key)]));
}

export function fieldParameters(describe?: typeof described): Record<string, TSchema> {
	const schemaOf = (key: GivenKey): TSchema =>
		FIELDS[key].isList ? Type.Array(Type.String(), describe?.(key)) : Type.String(describe?.(key));
	return Object.fromEntries(GIVEN_KEYS.map((key) => [key, Type.Optional(schemaOf(key))]));
}

/** How a call turned out, for the log and the notice. */
export interface SaveAttempt {
	/** Masked. It is empty for a purged lesson, whose text must not be written down again. */
	summary: string;
	learned?: Learned;
	/** Why nothing was saved, in the user's terms. */
	refusal?: string;
}

/** Reports how `save` turns out. A refusal's own message is for the model, and goes no further. */
export async function attemptSave(
	subject: string,
	save: () => Promise<Learned>,
	onAttempt: (attempt: SaveAttempt) => void,
): Promise<Learned> {
	const { PurgedLesson, Unsaved } = await lazily(() => import("../learn/setbacks.ts"));
	const summary = clip(oneLine(safeText(subject)), 200);
	try {
		const learned = await save();
		onAttempt({ summary, learned });
		return learned;
	} catch (error) {
		const refusal = error instanceof Unsaved ? error.forUser : "the model's request was malformed";
		if (error instanceof Refusal) onAttempt({ summary: error instanceof PurgedLesson ? "" : summary, refusal });
		throw error;
	}
}

function resultOf({ entry, isNew, question, caveats, mends, near }: Learned): AgentToolResult<unknown> {
	const place = `${entry.id} in ${entry.file}, for ${scopeName(entry)}`;
	const outcome = isNew
		? `Saved as ${place}.${question ? " Its check waits for the user's yes." : ""}`
		: `Already known as ${place}.${question ? " The user will be asked about the change." : ""}`;
	const advice = mends.map((part) => toolText(`mend ${part}`, { id: entry.id }));
	const heading = [
		outcome,
		isPending(entry) ? "It waits for the user's approval." : "",
		...caveats.map(({ forModel }) => forModel),
		...advice,
	];
	const nearText = near.length > 0 ? `${toolText("near")}\n${renderItems(near)}` : "";
	const result = textResult(
		heading.filter(Boolean).join(" "),
		wrapBlock([isPending(entry) ? "" : renderItems([entry]), nearText]),
	);
	const state = isPending(entry) ? "Proposed" : isNew ? "Saved" : "Already known";
	return shownAs(`${state} for ${scopeName(entry)}, as ${entry.id}.`, result);
}

/** `moreText` names the reviewer's further arguments. Its system prompt explains them all, so its schema explains none. */
export function learnPatternTool(
	context: (ctx: ExtensionContext) => LearningContext,
	onAttempt: (attempt: SaveAttempt) => void,
	moreText: string[] = [],
): ToolDefinition {
	const describe = moreText.length > 0 ? undefined : described;
	const text = (name: string): TString => Type.String(describe?.(name));
	return defineTool({
		name: "learn_pattern",
		label: "Learn pattern",
		description: toolText("learn_pattern"),
		parameters: Type.Object({
			summary: text("summary"),
			type: oneOf(TYPES),
			detail: text("detail"),
			...fieldParameters(describe),
			check: Type.Optional(text("check")),
			...Object.fromEntries(moreText.map((name) => [name, Type.Optional(Type.String())])),
			scope: Type.Optional(oneOf(["project", "global"], describe?.("scope").description)),
			replaces: Type.Optional(text("replaces")),
			confirms: Type.Optional(text("confirms")),
		}),
		prepareArguments: normaliseArguments,
		async execute(_id, proposal, _signal, _onUpdate, ctx) {
			const { learn } = await lazily(() => import("../learn/learner.ts"));
			return resultOf(await attemptSave(proposal.summary, () => learn(proposal, context(ctx)), onAttempt));
		},
		renderCall: (args, theme) => renderCall("learn", args.summary, theme),
		renderResult,
	});
}
