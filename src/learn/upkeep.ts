/** Retires lessons to ARCHIVE.md, a few at a time, as a change of its own that can be undone. */

import type { Project } from "../base/project.ts";
import { DEFAULTS } from "../base/settings.ts";
import { DAY } from "../base/time.ts";
import { confirmedAt, type Entry, isStanding, strength } from "../store/entry.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";

const PROJECT_CAPACITY = 1000;
const STEP = 20;
const HOPELESS = 0.2;
/** A discredited lesson stays in the list this long, where the user can see it and set it right. */
const GRACE_DAYS = 14;

function isDiscredited(entry: Entry, minConfidence: number): boolean {
	if ((entry.misled ?? 0) < 2 || entry.confidence >= Math.min(minConfidence, DEFAULTS.minConfidence)) return false;
	return entry.confidence < HOPELESS || Date.now() - (confirmedAt(entry) ?? 0) > GRACE_DAYS * DAY;
}

export function runUpkeep(store: Store, project: Project, minConfidence: number, origin: Origin): Promise<void> {
	return store.change(origin, (draft) => {
		const lessons = store.entries("MEMORY.md").filter((entry) => !isStanding(entry) && !entry.enforced);
		const discredited = new Set(lessons.filter((entry) => isDiscredited(entry, minConfidence)));
		const own = lessons.filter((entry) => project.names.includes(entry.project ?? "") && !discredited.has(entry));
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
