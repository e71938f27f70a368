/** Retires lessons to ARCHIVE.md, a few at a time, as a change of its own that can be undone. */

import type { Project } from "../base/project.ts";
import { DEFAULTS } from "../base/settings.ts";
import { DAY } from "../base/time.ts";
import type { Draft } from "../store/draft.ts";
import { confirmedAt, type Entry, ownerOf, START_CONFIDENCE, strength } from "../store/entry.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { type Decision, decide } from "./policy.ts";
import { askToRemove, wasDeclined } from "./questions.ts";

const PROJECT_CAPACITY = 1000;
const STEP = 20;
const HOPELESS = 0.2;
/** A discredited lesson stays in the list this long, where the user can see it and set it right. */
const GRACE_DAYS = 14;

function isDiscredited(entry: Entry, minConfidence: number): boolean {
	if ((entry.misled ?? 0) < 2 || entry.confidence >= Math.min(minConfidence, DEFAULTS.minConfidence)) return false;
	return entry.confidence < HOPELESS || Date.now() - (confirmedAt(entry) ?? 0) > GRACE_DAYS * DAY;
}

function onDiscredit(entry: Entry): Decision {
	return decide("discredit", ownerOf(entry), { isDeclined: wasDeclined(entry, "retirement") });
}

/** Verdicts never hide a lesson of the user's. Where they speak against it, the user is asked. */
export function askIfMisleading(entry: Entry, draft: Draft): void {
	const { misled = 0, confidence } = entry;
	if (misled < 2 || confidence >= START_CONFIDENCE || onDiscredit(entry) !== "ask") return;
	askToRemove(entry, "retirement", `it has misled the agent ${misled} times`, draft);
}

export function runUpkeep(store: Store, project: Project, minConfidence: number, origin: Origin): Promise<void> {
	return store.change(origin, (draft) => {
		const lessons = store.entries("MEMORY.md");
		const discredited = new Set(
			lessons.filter((entry) => isDiscredited(entry, minConfidence) && onDiscredit(entry) === "apply"),
		);
		const own = lessons
			.filter((entry) => project.names.includes(entry.project ?? "") && !discredited.has(entry))
			.filter((entry) => decide("evict", ownerOf(entry)) === "apply");
		// Of equals the oldest go first, so the sort starts from the end of the file.
		const surplus = own
			.reverse()
			.sort((a, b) => strength(b) - strength(a))
			.slice(PROJECT_CAPACITY)
			.reverse();
		for (const entry of [...discredited, ...surplus].slice(0, STEP)) {
			const reason = discredited.has(entry) ? "discredited" : "over capacity";
			draft.archive(entry, reason);
			draft.notes.push(`Archived ${entry.id} (${reason}): ${entry.summary}`);
		}
	});
}
