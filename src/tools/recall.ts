import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { lazily } from "../base/package.ts";
import { count } from "../base/strings.ts";
import { renderCall, renderResult } from "../inject/renderers.ts";
import { renderPart, wrapBlock } from "../recall/block.ts";
import type { Catalog } from "../recall/catalog.ts";
import type { Similarities } from "../recall/fusion.ts";
import { asText, textResult, tidyArguments, toolText } from "./common.ts";

const DEFAULT_RESULTS = 3;
const MAX_RESULTS = 20;

export interface Shelves {
	catalog: Catalog;
	similarities(text: string): Promise<Similarities | undefined>;
	notekeeper?: { find(query: string, limit: number): string[] };
}

export function recallTool(shelves: (ctx: ExtensionContext) => Shelves): ToolDefinition {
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
			const { search } = await lazily(() => import("../recall/choose.ts"));
			const shelf = shelves(ctx);
			const { catalog, notekeeper } = shelf;
			const limit = Math.min(Math.max(Math.floor(maxResults), 1), MAX_RESULTS);
			const entries = search(catalog, query, limit, await shelf.similarities(query));
			const notes = entries.some((entry) => query.includes(entry.id)) ? [] : (notekeeper?.find(query, limit) ?? []);
			const total = entries.length + notes.length;
			const heading = total > 0 ? `Found ${count(total, "entry", "entries")}.` : "Nothing stored matches.";
			return textResult(heading, wrapBlock([renderPart("recalled", entries), ...notes]));
		},
		renderCall: (args, theme) => renderCall("recall", args.query, theme),
		renderResult,
	});
}
