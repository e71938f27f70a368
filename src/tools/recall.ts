import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { count } from "../base/strings.ts";
import type { Core } from "../core/core.ts";
import { renderLessons, wrapBlock } from "../recall/block.ts";
import { asText, renderCall, renderResult, textResult, tidyArguments, toolText } from "./common.ts";

const DEFAULT_RESULTS = 3;
const MAX_RESULTS = 20;

export function recallTool(coreFor: (ctx: ExtensionContext) => Core): ToolDefinition {
	return defineTool({
		name: "recall",
		label: "Recall",
		description: toolText("recall"),
		parameters: Type.Object({ query: Type.String(), maxResults: Type.Optional(Type.Number()) }),
		prepareArguments(raw) {
			const given = tidyArguments(raw);
			return { query: asText(given.query ?? given.id) ?? "", maxResults: Number(given.maxresults) || DEFAULT_RESULTS };
		},
		async execute(_id, { query, maxResults = DEFAULT_RESULTS }, _signal, _onUpdate, ctx) {
			const core = coreFor(ctx);
			const limit = Math.min(Math.max(Math.floor(maxResults), 1), MAX_RESULTS);
			const entries = await core.search(query, limit);
			const isById = entries.some((entry) => query.includes(entry.id));
			const notes = isById ? [] : core.plugins.flatMap((plugin) => plugin.search?.(query, limit) ?? []);
			const total = entries.length + notes.length;
			const heading = total > 0 ? `Found ${count(total, "match", "matches")}.` : "Nothing stored matches.";
			return textResult(heading, wrapBlock([renderLessons("recalled", entries), ...notes]));
		},
		renderCall: (args, theme) => renderCall("recall", args.query, theme),
		renderResult,
	});
}
