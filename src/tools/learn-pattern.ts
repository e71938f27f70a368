import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type TSchema, Type } from "typebox";
import { lazily } from "../base/package.ts";
import type { LearningContext } from "../learn/learner.ts";
import type { Proposal } from "../learn/proposal.ts";
import { renderItems, wrapBlock } from "../recall/block.ts";
import { isPending } from "../store/entry.ts";
import type { GivenKey } from "../store/fields.ts";
import { FIELDS, GIVEN_KEYS, parseType, TYPES } from "../store/fields.ts";
import {
	asId,
	asList,
	asText,
	described,
	oneOf,
	renderCall,
	renderResult,
	textResult,
	tidyArguments,
	toolText,
} from "./common.ts";

/** Small models send lists as text, text as lists, and names of their own. */
function normaliseArguments(raw: unknown): Proposal {
	const given = tidyArguments(raw);
	const scope = asText(given.scope)?.trim().toLowerCase();
	const fields = GIVEN_KEYS.map((key) =>
		FIELDS[key].isList ? [key, asList(given[key] ?? given[key.replace(/s$/, "")])] : [key, asText(given[key])],
	);
	const proposal: Proposal = {
		...Object.fromEntries(fields),
		summary: asText(given.summary ?? given.lesson ?? given.pattern ?? given.title ?? given.rule) ?? "",
		type: parseType(asText(given.type) ?? "") ?? (given.error ? "common-error" : "workflow"),
		detail: asText(given.detail ?? given.details ?? given.description ?? given.reason) ?? "",
		scope: scope === "global" || scope === "project" ? scope : undefined,
		replaces: asId(given.replaces),
	};
	return JSON.parse(JSON.stringify(proposal));
}

function fieldParameter(key: GivenKey): TSchema {
	return Type.Optional(FIELDS[key].isList ? Type.Array(Type.String(), described(key)) : Type.String(described(key)));
}

export function learnPatternTool(context: (ctx: ExtensionContext) => LearningContext): ToolDefinition {
	return defineTool({
		name: "learn_pattern",
		label: "Learn pattern",
		description: toolText("learn_pattern"),
		parameters: Type.Object({
			summary: Type.String(described("summary")),
			type: oneOf(TYPES),
			detail: Type.String(described("detail")),
			...Object.fromEntries(GIVEN_KEYS.map((key) => [key, fieldParameter(key)])),
			scope: Type.Optional(oneOf(["project", "global"], toolText("scope"))),
			replaces: Type.Optional(Type.String(described("replaces"))),
		}),
		prepareArguments: normaliseArguments,
		async execute(_id, proposal, _signal, _onUpdate, ctx) {
			const { learn } = await lazily(() => import("../learn/learner.ts"));
			const { entry, isNew, remark } = await learn(proposal, context(ctx));
			const place = `${entry.id} in ${entry.file}, for ${entry.project ? "this project" : "every project"}`;
			const outcome = isNew
				? `Saved as ${place}.`
				: `Already known as ${place}. To change it, give its id as replaces.`;
			if (isPending(entry)) return textResult([outcome, "It waits for the user's approval.", remark].join(" ").trim());
			return textResult([outcome, remark].join(" ").trim(), wrapBlock([renderItems([entry])]));
		},
		renderCall: (args, theme) => renderCall("learn", args.summary, theme),
		renderResult,
	});
}
