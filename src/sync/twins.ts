/** One lesson that was learned on two machines has two ids. As everywhere, only equal summaries count as one lesson. */

import { FORGOTTEN, isUnwanted } from "../learn/forgotten.ts";
import { canMerge, merged } from "../learn/merge.ts";
import { isVersionOf, traceOf } from "../learn/purge.ts";
import { purgeHash, purgeMatcher } from "../learn/purge-hash.ts";
import { type Entry, isQuestion, isReplaced, isTaught } from "../store/entry.ts";
import { canonical } from "../text/same-text.ts";
import { archived, patched } from "./merge-lesson.ts";

/** The merged entries that each side brought. */
export interface Arrivals {
	/** The lessons that the other side has never seen. */
	added: Entry[];
	/** The lessons that it moved to the archive, or purged. */
	removed: Entry[];
}

function subjectOf({ project, summary }: Entry): string {
	return `${project ?? ""}\n${canonical(summary)}`;
}

function isLive(entry: Entry): boolean {
	return entry.file !== "ARCHIVE.md";
}

function canJoin(a: Entry, b: Entry): boolean {
	return a.file === b.file && [a, b].every((entry) => !isQuestion(entry) && !entry.instruction) && canMerge(a, b);
}

/** The user may teach again what they once forgot. */
function isTaughtAfter(entry: Entry, removed: Entry): boolean {
	return isLive(entry) && isTaught(entry) && Date.parse(entry.created ?? "") > Date.parse(removed.archived ?? "");
}

/** Gives the archived or purged form of a lesson whose twin is among these, or undefined if it has none. */
function removalLike(removed: Entry[]): (entry: Entry) => Entry | undefined {
	const traces = removed.filter((entry) => entry.hash);
	const rejected = removed.filter((entry) => isUnwanted(entry) || isReplaced(entry));
	const rejectedBySubject = new Map(rejected.map((entry) => [subjectOf(entry), entry]));
	return (entry) => {
		if (entry.hash) return undefined;
		const barring = traces.filter(
			(trace) => (!trace.project || trace.project === entry.project) && !isTaughtAfter(entry, trace),
		);
		const hash = barring.length > 0 && purgeHash(entry.summary);
		const isPurged = barring.some((trace) => trace.hash === hash) || traces.some(({ id }) => isVersionOf(id, entry));
		if (isPurged) return traceOf(entry);
		if (!isLive(entry)) return undefined;
		// A hash also bars other words for the same subject. That is a guess, so such a lesson can still be restored.
		const isBarred = hash && barring.map((trace) => trace.hash ?? "").some(purgeMatcher(entry.summary));
		if (isBarred) return archived(entry, FORGOTTEN);
		const twin = rejectedBySubject.get(subjectOf(entry));
		return twin?.reason && !isTaughtAfter(entry, twin) ? archived(entry, twin.reason) : undefined;
	};
}

/** Maps each entry that has to change to its new form. Their id is the one that stays, as more machines may know it. */
export function settleTwins(ours: Arrivals, theirs: Arrivals): { changed: Map<Entry, Entry>; notices: string[] } {
	const changed = new Map<Entry, Entry>();
	const notices: string[] = [];
	const arrivals = Map.groupBy(theirs.added.filter(isLive), subjectOf);
	for (const twin of ours.added.filter(isLive)) {
		const kept = arrivals.get(subjectOf(twin))?.find((entry) => canJoin(changed.get(entry) ?? entry, twin));
		if (!kept) continue;
		const current = changed.get(kept) ?? kept;
		changed.set(kept, patched(current, merged(current, twin)));
		changed.set(twin, archived(twin, `merged into ${kept.id}`));
		notices.push(`Both sides learned this, so ${twin.id} was merged into ${kept.id}: ${kept.summary}`);
	}
	for (const [added, removed] of [
		[ours.added, theirs.removed],
		[theirs.added, ours.removed],
	] as const) {
		const removalOf = removalLike(removed);
		for (const entry of added.filter((candidate) => !changed.has(candidate))) {
			const removal = removalOf(entry);
			if (!removal) continue;
			changed.set(entry, removal);
			notices.push(
				`${entry.id} repeats a lesson that the other side ${removal.hash ? "purged" : "removed"}, and went too.`,
			);
		}
	}
	return { changed, notices };
}
