import type { AgentToolResult, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Refusal } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine, present } from "../base/strings.ts";
import type { LearningContext } from "../learn/context.ts";
import type { Learned } from "../learn/learner.ts";
import type { Proposal } from "../learn/proposal.ts";
import { renderItems, wrapBlock } from "../recall/block.ts";
import { isPending, scopeName } from "../store/entry.ts";
import { FIELDS, GIVEN_KEYS, type GivenKey, parseType, TYPES } from "../store/fields.ts";
import { lessonId, list, oneOf, oneOfOrNone, optional, type Parameter, text } from "./parameters.ts";
import { described, shownAs, textResult, tool, toolText } from "./tool.ts";

/** The header keys that a model may give. It often calls a list by the name of one item. */
export function fieldParameters(describe?: typeof described): { [Key in GivenKey]: Parameter<Proposal[Key]> } {
	const parameterFor = (key: GivenKey): Parameter<unknown> =>
		FIELDS[key].isList ? { ...list(describe?.(key)), aliases: [key.slice(0, -1)] } : text(describe?.(key));
	return Object.fromEntries(GIVEN_KEYS.map((key) => [key, optional(parameterFor(key))])) as never;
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
	const waits = isPending(entry) && "It waits for the user's approval.";
	const heading = present(outcome, waits, ...caveats.map(({ forModel }) => forModel), advice).join(" ");
	const nearText = near.length > 0 && `${toolText("near")}\n${renderItems(near)}`;
	const result = textResult(heading, wrapBlock(!waits && renderItems([entry]), nearText));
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
	return tool({
		name: "learn_pattern",
		parameters: {
			summary: { ...text(describe?.("summary")), aliases: ["lesson", "pattern", "title", "rule"] },
			type: {
				...oneOf(TYPES),
				read: (type, { error }) => parseType(String(type)) ?? (error ? "common-error" : "workflow"),
			},
			detail: { ...text(describe?.("detail")), aliases: ["details", "description", "reason"] },
			...fieldParameters(describe),
			// It is declared as text and parsed by us, so that a malformed check does not cost the lesson.
			check: optional(text(describe?.("check"))),
			...Object.fromEntries(moreText.map((name) => [name, optional(text())])),
			scope: oneOfOrNone(["project", "global"], { description: describe?.("scope") }),
			replaces: optional(lessonId(describe?.("replaces"))),
			confirms: optional(lessonId(describe?.("confirms"))),
		},
		subject: ({ summary }) => summary,
		async run(proposal, { ctx }) {
			const { learn } = await lazily(() => import("../learn/learner.ts"));
			return resultOf(await attemptSave(proposal.summary, () => learn(proposal, context(ctx)), onAttempt));
		},
	});
}
