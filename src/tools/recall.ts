import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { lazily } from "../base/package.ts";
import { isWithin } from "../base/period.ts";
import { clip, count } from "../base/strings.ts";
import type { Core, PastAnswer, PastSearch } from "../core/core.ts";
import { renderLessons, wrapBlock } from "../recall/block.ts";
import type { Question } from "../recall/question.ts";
import { byRank, type Entry } from "../store/entry.ts";
import { asText, oneOf, renderCall, renderResult, shownAs, textResult, tidyArguments, toolText } from "./common.ts";

const DEFAULT_RESULTS = 3;
const MAX_RESULTS = 20;
const MAX_EXCERPTS = 3;
/** With its heading and remarks, an answer stays under 5,000 characters. Lessons leave room for excerpts. */
const ANSWER_CHARACTERS = 4400;
const STORED_CHARACTERS = 3000;
const REMARK_CHARACTERS = 500;
const SCOPES = ["lessons", "sessions", "all-projects"] as const;

/** Gives excerpts of past sessions in `budget` characters, or undefined where that search is off. */
export type SearchPast = (search: PastSearch, budget: number) => Promise<PastAnswer | undefined>;

interface RecallArguments {
	query: string;
	maxResults?: number;
	scope?: (typeof SCOPES)[number];
	when?: string;
}

interface Stored {
	entries: Entry[];
	notes: string[];
	isById: boolean;
}

const NOTHING_STORED: Stored = { entries: [], notes: [], isById: false };

function resultLimit(maxResults: number = DEFAULT_RESULTS): number {
	return Math.min(Math.max(Math.floor(maxResults), 1), MAX_RESULTS);
}

/** With no words, these are the lessons that count most. */
async function findStored(core: Core, { query, period }: Question, maxResults?: number): Promise<Stored> {
	const limit = resultLimit(maxResults ?? (query ? DEFAULT_RESULTS : MAX_RESULTS));
	const found = query
		? await core.search(query, period ? MAX_RESULTS : limit)
		: core.catalog.entries().toSorted(byRank);
	if (found.some((entry) => query.includes(entry.id))) return { entries: found, notes: [], isById: true };
	const entries = found.filter((entry) => isWithin(Date.parse(entry.created ?? ""), period)).slice(0, limit);
	const notes = query && core.notes?.search(query, limit);
	return { entries, notes: notes || [], isById: false };
}

/** Drops results from the end until the rest fit. The best one always stays, and stays whole. */
function within(budget: number, stored: Stored): Stored {
	const { entries, notes } = stored;
	if (entries.length + notes.length <= 1 || renderStored(stored).length <= budget) return stored;
	const fewer = notes.length > 0 ? { notes: notes.slice(0, -1) } : { entries: entries.slice(0, -1) };
	return within(budget, { ...stored, ...fewer });
}

function sizeOf({ entries, notes }: Stored): number {
	return entries.length + notes.length;
}

function renderStored({ entries, notes }: Stored): string {
	return wrapBlock([renderLessons("recalled", entries), ...notes]);
}

function heading(total: number): string {
	return total > 0 ? `Found ${count(total, "match", "matches")}.` : "Nothing stored matches.";
}

function recallArguments(raw: unknown): RecallArguments {
	const given = tidyArguments(raw);
	// "lesson" and "all_projects" are understood. A bare "all" means no narrowing, and not other projects.
	const start = asText(given.scope)?.toLowerCase().replace(/[_ ]/, "-").slice(0, 5);
	return {
		query: asText(given.query ?? given.id ?? given.reference) ?? "",
		maxResults: Number(given.maxresults) || undefined,
		scope: SCOPES.find((known) => known.slice(0, 5) === start),
		when: asText(given.when),
	};
}

/** Without `searchPast`, as in the reviewer, the tool stays with lessons and notes, and offers no `scope` or `when`. */
export function recallTool(coreFor: (ctx: ExtensionContext) => Core, searchPast?: SearchPast): ToolDefinition {
	const pastParameters = {
		scope: Type.Optional(oneOf(SCOPES)),
		when: Type.Optional(Type.String({ description: toolText("recall when") })),
	};
	return defineTool({
		name: "recall",
		label: "Recall",
		description: toolText(searchPast ? "recall with past" : "recall"),
		parameters: Type.Unsafe<RecallArguments>(
			Type.Object({
				query: Type.String(),
				maxResults: Type.Optional(Type.Number()),
				...(searchPast && pastParameters),
			}),
		),
		prepareArguments: recallArguments,
		async execute(_id, { query, maxResults, scope, when }, signal, onUpdate, ctx) {
			const core = coreFor(ctx);
			const { isReference, readQuestion } = await lazily(() => import("../recall/question.ts"));
			const question = searchPast ? readQuestion(query, when) : { query };
			const skipsStored = searchPast && (scope === "sessions" || isReference(query));
			const all = skipsStored ? NOTHING_STORED : await findStored(core, question, maxResults);
			const skipsPast = !skipsStored && (all.isById || scope === "lessons");
			// A caller who names lessons, or asks for more than usual, gets them all. So does the reviewer.
			const wantsAll = !searchPast || all.isById || (maxResults ?? 0) > DEFAULT_RESULTS;
			const stored = wantsAll ? all : within(skipsPast ? ANSWER_CHARACTERS : STORED_CHARACTERS, all);
			const block = renderStored(stored);
			const search = {
				...question,
				allProjects: scope === "all-projects",
				limit: Math.min(resultLimit(maxResults), MAX_EXCERPTS),
				signal,
				onProgress: (message: string) => onUpdate?.(shownAs(message, textResult(message))),
			};
			const past = skipsPast ? undefined : await searchPast?.(search, ANSWER_CHARACTERS - block.length);
			const dropped = sizeOf(all) - sizeOf(stored);
			const remarks = [
				...(dropped > 0 ? [`${dropped} more did not fit: raise maxResults.`] : []),
				...(past?.remarks ?? []),
			];
			const lead = [heading(sizeOf(stored) + (past?.found ?? 0)), ...remarks].join(" ");
			const result = textResult(clip(lead, REMARK_CHARACTERS), block, past?.text ?? "");
			return shownAs(`${count(sizeOf(stored) + (past?.found ?? 0), "match", "matches")}.`, result);
		},
		renderCall: (args, theme) => renderCall("recall", args.query || args.when, theme),
		renderResult,
	});
}
