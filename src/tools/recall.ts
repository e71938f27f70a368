import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { lazily } from "../base/package.ts";
import { isWithin } from "../base/period.ts";
import { clip, count, present } from "../base/strings.ts";
import type { Core, PastAnswer, PastSearch } from "../core/core.ts";
import { renderLessons, wrapBlock } from "../recall/block.ts";
import type { SearchQuestion } from "../recall/question.ts";
import { byRank, type Entry } from "../store/entry.ts";
import { oneOfOrNone, optional, text } from "./parameters.ts";
import { described, shownAs, textResult, tool, toolText } from "./tool.ts";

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
async function findStored(core: Core, { query, period }: SearchQuestion, maxResults?: number): Promise<Stored> {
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
	return wrapBlock(renderLessons("recalled", entries), notes);
}

/** Without `searchPast`, as in the reviewer, the tool stays with lessons and notes, and offers no `scope` or `when`. */
export function recallTool(coreFor: (ctx: ExtensionContext) => Core, searchPast?: SearchPast): ToolDefinition {
	const pastParameters = {
		// "lesson" and "all_projects" are understood. A bare "all" means no narrowing, and not other projects.
		scope: oneOfOrNone(SCOPES, { letters: 5 }),
		when: optional(text(described("recall when"))),
	};
	return tool({
		name: "recall",
		description: toolText(searchPast ? "recall with past" : "recall"),
		parameters: {
			query: { ...text(), aliases: ["id", "reference"] },
			maxResults: optional({ schema: Type.Number(), read: (value) => Number(value) || undefined }),
			...((searchPast && pastParameters) as typeof pastParameters),
		},
		subject: ({ query, when }) => query || when,
		async run({ query, maxResults, scope, when }, { ctx, signal, onUpdate }) {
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
			const total = sizeOf(stored) + (past?.found ?? 0);
			const matches = `${count(total, "match", "matches")}.`;
			const lead = present(
				total > 0 ? `Found ${matches}` : "Nothing stored matches.",
				dropped > 0 && `${dropped} more did not fit: raise maxResults.`,
				past?.remarks,
			);
			return shownAs(matches, textResult(clip(lead.join(" "), REMARK_CHARACTERS), block, past?.text ?? ""));
		},
	});
}
