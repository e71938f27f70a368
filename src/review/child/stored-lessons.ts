/** The stored lessons that a reviewer is shown: which ones, and all that it needs to amend, rate or retire them. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Project } from "../../base/project.ts";
import { createMask } from "../../base/secrets.ts";
import { clip, oneLine, takeWithin } from "../../base/strings.ts";
import { forgottenIn } from "../../learn/forgotten.ts";
import { forTidying } from "../../learn/tidy.ts";
import { escapeTags, renderItems } from "../../recall/block.ts";
import type { Catalog } from "../../recall/catalog.ts";
import { entryFields, indexOf } from "../../recall/entry-index.ts";
import { matchEntries, type Similarities } from "../../recall/fusion.ts";
import { type Entry, isQuestion, isStanding } from "../../store/entry.ts";
import { spellField } from "../../store/fields.ts";
import { bestOf, type Match, matchPrompt, nearestTo } from "../../text/relevance.ts";
import type { Delivery } from "../../transcript/branch.ts";
import type { Role, Step } from "../../transcript/turns.ts";

const NEAREST = 6;
/** This is far below what injection asks, because the reviewer has to see a lesson in order to replace it. */
const NEAR_ENOUGH = 0.4;
const DETAIL_LIMIT = 400;
const KEY_ROLES: Role[] = ["user", "reply", "attached", "error"];
const SHOWN_KEYS = ["when", "files", "error", "check"] as const;

/** What to look stored entries up by: each thing that the user said or that went wrong, then the rest. */
function subjectsOf(steps: Step[]): string[] {
	const key = steps.filter((step) => KEY_ROLES.includes(step.role));
	const rest = steps.filter((step) => !KEY_ROLES.includes(step.role));
	return [...key.slice(-8).map((step) => step.text), rest.map((step) => step.text).join("\n")];
}

export async function nearestEntries(
	steps: Step[],
	catalog: Catalog,
	similarities: (text: string) => Promise<Similarities | undefined>,
): Promise<Entry[]> {
	const matches: Match<Entry>[] = [];
	for (const text of subjectsOf(steps))
		matches.push(...matchEntries(catalog, text, 3, await similarities(text)).slice(0, 3));
	return bestOf(matches, NEAR_ENOUGH).slice(0, NEAREST);
}

/** The lessons near this work that the user forgot. Of a purged one there is no text to show. */
export function nearestForgotten(steps: Step[], { store, project }: Catalog): Entry[] {
	const forgotten = forgottenIn(store, project).filter((entry) => !entry.hash);
	return nearestTo(subjectsOf(steps), forgotten, entryFields, { least: NEAR_ENOUGH, each: 3 }).slice(0, NEAREST);
}

/** Whether a lesson came before a mistake or after it decides how it is rated. */
function arrivalOf({ way, after }: Delivery): string {
	if (way === "system prompt") return "in the system prompt, before the calls of its run";
	const talk = after?.steps.findLast((step) => step.role === "call" || step.role === "user");
	const what = talk ? `"${clip(oneLine(talk.text), 60)}"` : "a call";
	if (way === "held call") return `by holding ${what} before it ran`;
	return talk?.role === "user"
		? `only with the prompt ${what}, after all calls before it`
		: `only after ${what} had run`;
}

export interface LessonHistory {
	deliveries: Delivery[];
	/** When the new turns began. */
	since: number;
	/** Such as `helped hint_abc`, for this session. */
	evidence: string[];
}

/** A lesson that is not among `whole` is one line. `history` is for lessons that the agent was shown. */
export function describeLessons(
	entries: readonly Entry[],
	{ root }: Project,
	whole: readonly Entry[] = entries,
	history?: LessonHistory,
): string {
	const mask = createMask();
	const describeOne = (entry: Entry): string => {
		const isWhole = whole.includes(entry);
		const files = entry.files?.map((file) =>
			/[*?]/.test(file) || existsSync(resolve(root, file)) ? file : `${file} (gone)`,
		);
		const first = history?.deliveries.find(({ text }) => text.includes(`(${entry.id})`));
		const isRecent = first && first.way !== "system prompt" && first.at >= (history?.since ?? 0);
		const verdicts = history?.evidence
			.filter((item) => item.endsWith(` ${entry.id}`))
			.map((item) => item.replace(/[@ ].*/, ""));
		const facts = [
			...SHOWN_KEYS.map((key) => [key, isWhole ? spellField({ ...entry, files }[key]) : ""]),
			["scope", entry.project || !isWhole ? "" : "every project"],
			["the user is being asked already, because", isQuestion(entry) ? entry.doubt : ""],
			["arrived", first && (isWhole || isRecent) ? arrivalOf(first) : ""],
			["counted already in this session", verdicts?.join(", ")],
		];
		const lines = facts
			.filter(([, value]) => value)
			.map(([name, value]) => `  ${name}: ${escapeTags(oneLine(mask(value ?? "")))}`);
		// A quote that equals the summary is not printed, and still marks the lesson as taught.
		const text = isWhole
			? { detail: clip(entry.detail, DETAIL_LIMIT) }
			: { detail: "", quote: entry.quote && entry.summary };
		return [renderItems([{ ...entry, ...text }]), ...lines].join("\n");
	};
	return entries.map(describeOne).join("\n");
}

/** The lessons to tidy. Where not all fit, those with a close neighbour go first, each beside it. */
export function lessonsToTidy(catalog: Catalog, budget: number): Entry[] {
	const pairs = forTidying(catalog.entries()).map((entry) => {
		const neighbour = matchPrompt(indexOf(catalog), entry.summary).find(
			({ item }) => item !== entry && !isStanding(item),
		);
		return { entries: neighbour ? [entry, neighbour.item] : [entry], closeness: neighbour?.relevance ?? 0 };
	});
	const ordered = new Set(pairs.sort((a, b) => b.closeness - a.closeness).flatMap((pair) => pair.entries));
	return takeWithin([...ordered], budget, (entry) => entry.text.length);
}
