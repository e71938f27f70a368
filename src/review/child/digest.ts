/** The one message that a reviewer gets. */

import { promptSections } from "../../base/package.ts";
import { safeText } from "../../base/secrets.ts";
import { clip, indentContinuation, oneLine, sum, takeWithin } from "../../base/strings.ts";
import { forgottenIn } from "../../learn/forgotten.ts";
import { forTidying } from "../../learn/tidy.ts";
import { renderItems } from "../../recall/block.ts";
import type { Catalog } from "../../recall/catalog.ts";
import { entryFields, indexOf } from "../../recall/entry-index.ts";
import { matchEntries, type Similarities } from "../../recall/fusion.ts";
import { type Entry, isStanding } from "../../store/entry.ts";
import { type Match, matchPrompt } from "../../text/relevance.ts";
import { TermIndex } from "../../text/term-index.ts";
import type { Role, Step } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";
import type { Job } from "../job.ts";
import { hasConversation } from "../job.ts";
import { clipStep, outline, renderStep } from "../steps.ts";

export const digestText = promptSections("digest");
const NEAREST = 6;
/** This is far below what injection asks, because the reviewer has to see a lesson in order to replace it. */
const NEAR_ENOUGH = 0.4;
const ENTRY_DETAIL = 300;
const LISTED_LIMIT = 3000;
const MAX_SHOWN = 20;
const KEY_ROLES: Role[] = ["user", "attached", "error"];

function sizeOf(step: Step): number {
	return renderStep(step).length + 1;
}

/** Clips the steps harder until they fit. If that is not enough, steps are dropped, and the user's words last. */
function fit(steps: Step[], budget: number): Step[] {
	const fits = (candidate: Step[]): boolean => sum(candidate.map(sizeOf)) <= budget;
	if (fits(steps)) return steps;
	let shorter = steps;
	for (const scale of [1, 0.5, 0.25]) {
		shorter = steps.map((step) => clipStep(step, step.role === "user" ? 1 : scale));
		if (fits(shorter)) return shorter;
	}
	const share = Math.min(1, budget / 2 / 8000);
	const clipped = shorter.map((step) => (step.role === "user" ? clipStep(step, share) : step));
	const byNeed = clipped.toReversed().sort((a, b) => Number(b.role === "user") - Number(a.role === "user"));
	const kept = new Set(takeWithin(byNeed, budget, sizeOf));
	return clipped.filter((step) => kept.has(step));
}

/** The leading jobs that one review can hold. */
export function jobsThatFit(jobs: Job[], budget: number): Job[] {
	const batch = takeWithin(jobs, budget, (job) => (hasConversation(job) ? sum(job.steps.map(sizeOf)) : 0));
	return batch.length > 0 ? batch : jobs.slice(0, 1);
}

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
	return nearestOf(matches);
}

function nearestOf(matches: Match<Entry>[]): Entry[] {
	const ranked = matches.filter((match) => match.relevance >= NEAR_ENOUGH).sort((a, b) => b.relevance - a.relevance);
	return [...new Set(ranked.map((match) => match.item))].slice(0, NEAREST);
}

/** The lessons near this work that the user forgot. Of a purged one there is no text to show. */
export function nearestForgotten(steps: Step[], { store, project }: Catalog): Entry[] {
	const index = new TermIndex(entryFields);
	index.update(forgottenIn(store, project).filter((entry) => !entry.hash));
	return nearestOf(subjectsOf(steps).flatMap((text) => matchPrompt(index, text, 3).slice(0, 3)));
}

function listLines(entries: Entry[]): string {
	const bare = entries.map((entry) => ({ ...entry, detail: "", quote: undefined }));
	return renderItems(takeWithin(bare, LISTED_LIMIT, (entry) => entry.summary.length + 25));
}

function briefly(entries: Entry[]): string {
	return renderItems(
		entries.map((entry) => ({ ...entry, detail: clip(entry.detail, ENTRY_DETAIL), quote: undefined })),
	);
}

/** The lessons to tidy. Where not all fit, those with a close neighbour go first, each beside it. */
export function tidyDigest(catalog: Catalog, budget: number): string {
	const lessons = forTidying(catalog.entries());
	const pairs = lessons.map((entry) => {
		const neighbour = matchPrompt(indexOf(catalog), entry.summary).find(
			({ item }) => item !== entry && !isStanding(item),
		);
		return { entries: neighbour ? [entry, neighbour.item] : [entry], closeness: neighbour?.relevance ?? 0 };
	});
	const ordered = new Set(pairs.sort((a, b) => b.closeness - a.closeness).flatMap((pair) => pair.entries));
	const fitting = takeWithin([...ordered], budget, (entry) => entry.summary.length + entry.detail.length + 40);
	const checked = fitting.filter((entry) => entry.check).map((entry) => entry.id);
	return [renderItems(fitting), section("checked", checked.join(", "))].filter(Boolean).join("\n\n");
}

export function section(heading: string, body: string | undefined): string {
	return body ? `${digestText(heading)}\n${body}` : "";
}

export interface Background {
	shown: Entry[];
	/** In the standing list, and not near this work. */
	listed?: Entry[];
	known: Entry[];
	forgotten?: Entry[];
	/** REVIEW.md */
	rules?: string;
	/** Further sections, rendered. */
	more?: string[];
}

/** The parts that stay the same come first and the conversation next, so that a provider can cache both. */
export function renderDigest(
	jobs: Conversation[],
	turns: { steps: Step[]; before: Step[]; isWhole?: boolean },
	background: Background,
	budget: number,
): string {
	const talk = turns.before.filter((step) => !["call", "result", "error"].includes(step.role));
	const stored = jobs[0]?.earlier;
	const earlier = turns.isWhole || Array.isArray(stored) ? turns.before : (stored ?? outline(talk.slice(-40)));
	const steps = fit(turns.steps, budget);
	const render = (some: Step[]): string => some.map(renderStep).join("\n");
	const room = budget - sum(steps.map(sizeOf));
	const conversation =
		typeof earlier === "string"
			? [section("outline", earlier), section("turns", render(steps))]
			: [
					section("conversation", render([...takeWithin(earlier.toReversed(), room, sizeOf).reverse(), ...steps])),
					digestText("new", { steps: steps.length, first: clip(oneLine(render(steps.slice(0, 1))), 100) }),
				];
	const shown = background.shown.slice(-MAX_SHOWN);
	return [
		section("rules", background.rules),
		section("instructions", jobs[0]?.instructions && `  ${indentContinuation(jobs[0].instructions)}`),
		...conversation,
		section("known", briefly(background.known.filter((entry) => !shown.includes(entry)))),
		section(
			jobs.some((job) => job.final) ? "shown" : "shown so far",
			[briefly(shown), listLines(background.listed ?? [])].filter(Boolean).join("\n"),
		),
		section("forgotten", background.forgotten?.map((entry) => `- ${oneLine(safeText(entry.summary))}`).join("\n")),
		...(background.more ?? []),
		section("focus", jobs.findLast((job) => job.focus)?.focus),
		digestText("closing"),
	]
		.filter(Boolean)
		.join("\n\n");
}

/** The steps of a job in parts that each fit the budget. A long prompt is spread over several parts, and never cut. */
export function splitToFit({ steps }: Conversation, budget: number): Step[][] {
	const pieces = steps.flatMap((step) => {
		if (step.role !== "user" || sizeOf(step) <= budget) return step;
		// A third leaves room for the indentation of a text that is all short lines.
		const lines = new RegExp(
			`[^]{1,${Math.floor(budget / 3) - 10}}(?:\\s|$)|[^]{1,${Math.floor(budget / 3) - 10}}`,
			"gu",
		);
		return (step.text.match(lines) ?? []).map((text) => ({ ...step, text }));
	});
	const parts: Step[][] = [];
	for (let rest = pieces; rest.length > 0; rest = rest.slice(parts.at(-1)?.length)) {
		parts.push(rest.slice(0, Math.max(1, takeWithin(rest, budget, sizeOf).length)));
	}
	return parts;
}
