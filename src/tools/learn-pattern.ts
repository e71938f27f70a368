import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { lazily } from "../base/package.ts";
import { renderCall, renderResult } from "../inject/renderers.ts";
import type { LearningContext } from "../learn/learner.ts";
import type { Proposal } from "../learn/proposal.ts";
import { renderItems, wrapBlock } from "../recall/block.ts";
import { isPending, parseType, TYPES } from "../store/entry.ts";
import { asId, asList, asText, described, oneOf, textResult, tidyArguments, toolText } from "./common.ts";

/** Small models send lists as text, text as lists, and names of their own. */
function normaliseArguments(raw: unknown): Proposal {
	const given = tidyArguments(raw);
	const error = asText(given.error);
	const scope = asText(given.scope)?.trim().toLowerCase();
	const proposal: Proposal = {
		summary: asText(given.summary ?? given.lesson ?? given.pattern ?? given.title ?? given.rule) ?? "",
		type: parseType(asText(given.type) ?? "") ?? (error ? "common-error" : "workflow"),
		detail: asText(given.detail ?? given.details ?? given.description ?? given.reason) ?? "",
		tags: asList(given.tags),
		when: asText(given.when),
		scope: scope === "global" || scope === "project" ? scope : undefined,
		files: asList(given.files ?? given.file),
		error,
		quote: asText(given.quote),
		replaces: asId(given.replaces),
	};
	return JSON.parse(JSON.stringify(proposal));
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
			tags: Type.Optional(Type.Array(Type.String())),
			when: Type.Optional(Type.String(described("when"))),
			scope: Type.Optional(oneOf(["project", "global"], toolText("scope"))),
			files: Type.Optional(Type.Array(Type.String(), described("files"))),
			error: Type.Optional(Type.String(described("error"))),
			quote: Type.Optional(Type.String(described("quote"))),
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
