/** The standing list: the lessons whose summaries are in the system prompt, whatever the user asks. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { shellPath } from "../base/paths.ts";
import type { Project } from "../base/project.ts";
import type { Settings } from "../base/settings.ts";
import { percent, sum, takeWithin } from "../base/strings.ts";
import type { Check } from "../store/check.ts";
import { type Entry, isQuestion, isStanding, isTaught, isUsersOwn } from "../store/entry.ts";
import { standingEntries } from "./block.ts";

/** What a line takes beside its summary and its id. */
const LINE_OVERHEAD = 11;
const QUOTE_OVERHEAD = 22;
/** The headings of the list, and its last line. */
const FRAME_CHARACTERS = 450;

/** Why a lesson is not shown however relevant it is. The user's own are always shown. */
export function heldBack(entry: Entry, project: Project, settings: Settings): string | undefined {
	if (isUsersOwn(entry)) return undefined;
	if (entry.confidence < settings.minConfidence) return `confidence is below ${percent(settings.minConfidence)}`;
	const exists = (file: string): boolean => /[*?]/.test(file) || existsSync(resolve(project.root, shellPath(file)));
	return entry.files?.length && !entry.files.some(exists) ? "the files that it cites are gone" : undefined;
}

export function isArmed(entry: Entry): entry is Entry & { check: Check } {
	return entry.check !== undefined && !entry.disarmed;
}

/**
 * What the user pinned, stated or had to repeat comes first, then what they taught. Of the agent's own
 * lessons, those that will arrive in another way make room for those that have only this list.
 */
function tierOf(entry: Entry): number {
	if (entry.repeated || isStanding(entry)) return 0;
	if (isTaught(entry)) return 1;
	return isArmed(entry) || entry.error || entry.files?.length ? 3 : 2;
}

export interface StandingList {
	within: Entry[];
	/** The lessons whose line also gives the user's words. Summaries come first, so these take the room that is left. */
	quoted: ReadonlySet<Entry>;
	/** How many lessons did not fit. */
	beyond: number;
}

export function standingList(entries: readonly Entry[], project: Project, settings: Settings): StandingList {
	const budget = settings.alwaysShownChars - FRAME_CHARACTERS;
	const size = (entry: Entry): number =>
		entry.summary.length + (entry.newerQuote?.length ?? 0) + entry.id.length + LINE_OVERHEAD;
	// A preference that has no room to be shown in full still gets a line.
	const inFull = new Set(standingEntries(entries).within);
	// The file's order is reversed, so that of equals the newest comes first.
	const ranked = entries
		.filter((entry) => !inFull.has(entry) && !heldBack(entry, project, settings))
		.reverse()
		.sort((a, b) => tierOf(a) - tierOf(b) || b.confidence - a.confidence);
	const within = takeWithin(
		ranked.filter((entry) => size(entry) <= budget),
		budget,
		size,
	);
	const room = budget - sum(within.map(size));
	// While a lesson is in question, the user's sentence says more than its summary.
	const quoted = takeWithin(
		within
			.filter((entry) => entry.quote && !entry.unconfirmed)
			.sort((a, b) => Number(isQuestion(b)) - Number(isQuestion(a))),
		room,
		(entry) => (entry.quote?.length ?? 0) + QUOTE_OVERHEAD,
	);
	return { within, quoted: new Set(quoted), beyond: ranked.length - within.length };
}
