/** Keeps what the user forgot or rejected from being learned again. The reviewer is shown these lessons, and this is the backstop. */

import type { Project } from "../base/project.ts";
import { memoize } from "../base/strings.ts";
import { appliesTo, type Entry, isPromoted } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";
import { subjectTerms } from "../text/terms.ts";
import type { LearningContext } from "./context.ts";
import { contradicts } from "./negation.ts";
import type { Placement } from "./placement.ts";
import { decide } from "./policy.ts";
import { purgeMatcher } from "./purge-hash.ts";
import { PurgedLesson, Unsaved } from "./setbacks.ts";

export const FORGOTTEN = "forgotten";
export const REJECTED = "rejected";
/** A rewording shares this much of both summaries' subject terms, or `OF_SHORTER` of the shorter one's. */
const OF_BOTH = 0.5;
const OF_SHORTER = 0.75;

/** An import compares each of its summaries with every forgotten one. */
const subjectOf = memoize(subjectTerms);

function isCloseRewording(a: string, b: string): boolean {
	const [first, second] = [subjectOf(a), subjectOf(b)];
	const shared = first.intersection(second).size;
	const isClose =
		shared >= Math.max(1, OF_BOTH * first.union(second).size) ||
		shared >= Math.max(2, OF_SHORTER * Math.min(first.size, second.size));
	if (!isClose) return false;
	const [numbers, otherNumbers] = [new Set(a.match(/\d+/g)), new Set(b.match(/\d+/g))];
	return !contradicts(a, b) && (numbers.isSubsetOf(otherNumbers) || otherNumbers.isSubsetOf(numbers));
}

/** For an archived entry. A rejected change says nothing against the lesson that it would have changed. */
export function isUnwanted({ reason, amends }: Entry): boolean {
	return (reason === FORGOTTEN || reason === REJECTED) && !amends;
}

export function forgottenIn(store: Store, project: Project): Entry[] {
	return store.entries("ARCHIVE.md").filter((entry) => isUnwanted(entry) && appliesTo(entry, project));
}

/** The latest of these forgotten lessons that the summary says again. */
export function forgottenLike(summary: string, forgotten: readonly Entry[]): Entry | undefined {
	const isPurged = forgotten.some((entry) => entry.hash) ? purgeMatcher(summary) : () => false;
	return forgotten.findLast((entry) =>
		entry.hash ? isPurged(entry.hash) : isSameText(summary, entry.summary) || isCloseRewording(summary, entry.summary),
	);
}

export function refuseIfForgotten({ content, said }: Placement, { store, project }: LearningContext): void {
	const promoted = store
		.entries("ARCHIVE.md")
		.find((entry) => isPromoted(entry) && appliesTo(entry, project) && isSameText(content.summary, entry.summary));
	if (promoted)
		throw new Unsaved(
			`Not saved: the project has this already. It was ${promoted.reason}.`,
			"you have promoted it already",
		);
	const forgotten = forgottenLike(content.summary, forgottenIn(store, project));
	const isSaidAgain = said && !content.unconfirmed && said.at > Date.parse(forgotten?.archived ?? "");
	if (decide("save", "model", { isDeclined: forgotten && !isSaidAgain }) !== "refuse") return;
	const what = forgotten?.reason === REJECTED ? "rejected this" : "told Pi to forget this";
	const message = `Not saved: the user ${what} (${forgotten?.id}). It comes back only with a quote in which they say it again.`;
	throw new (forgotten?.hash ? PurgedLesson : Unsaved)(message, `you ${what}`);
}
