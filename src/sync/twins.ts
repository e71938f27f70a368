/** One lesson that was learned on two machines has two ids. As everywhere, only equal summaries count as one lesson. */

import { isDeepStrictEqual } from "node:util";
import { FORGOTTEN } from "../learn/forgotten.ts";
import { isVersionOf, traceOf } from "../learn/purge.ts";
import { purgeHash, purgeMatcher } from "../learn/purge-hash.ts";
import { type Content, type Entry, isQuestion, isTaught } from "../store/entry.ts";
import { splitList } from "../store/fields.ts";
import { canonical } from "../text/same-text.ts";
import { archived, COUNT_KEYS, latest, patched } from "./merge-lesson.ts";

/** The merged entries that each side brought. */
export interface News {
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
	const checksDiffer = a.check && b.check && !isDeepStrictEqual(a.check, b.check);
	return a.file === b.file && !isQuestion(a) && !isQuestion(b) && !checksDiffer;
}

function joined(kept: Entry, twin: Entry): Entry {
	const union = (a: string[] = [], b: string[] = []): string[] => [...new Set([...a, ...b])];
	const tasks = (entry: Entry): string[] => splitList(entry.when ?? "", /,/);
	const changes: Partial<Content> = {
		...Object.fromEntries(COUNT_KEYS.map((key) => [key, (kept[key] ?? 0) + (twin[key] ?? 0) || undefined])),
		...(!isTaught(kept) && isTaught(twin) && { quote: twin.quote, unconfirmed: undefined }),
		...(!kept.check && { check: twin.check, disarmed: twin.disarmed }),
		detail: kept.detail || twin.detail,
		tags: union(kept.tags, twin.tags),
		when: union(tasks(kept), tasks(twin)).join(", ") || undefined,
		files: kept.files || twin.files ? union(kept.files, twin.files) : undefined,
		error: kept.error ?? twin.error,
		enforced: kept.enforced || twin.enforced,
		pinned: kept.pinned || twin.pinned,
		confidence: Math.max(kept.confidence, twin.confidence),
		applied: latest([kept.applied, twin.applied]),
	};
	return patched(kept, changes);
}

/** The user may teach again what they once forgot. */
function isTaughtAfter(entry: Entry, removed: Entry): boolean {
	return isLive(entry) && isTaught(entry) && Date.parse(entry.created ?? "") > Date.parse(removed.archived ?? "");
}

/** Gives what becomes of a lesson whose twin is among these, or undefined if it has none. */
function fateAfter(removed: Entry[]): (entry: Entry) => Entry | undefined {
	const traces = removed.filter((entry) => entry.hash);
	const rejected = removed.filter(({ reason = "" }) => reason === FORGOTTEN || reason.startsWith("replaced by "));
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
export function settleTwins(ours: News, theirs: News): { changed: Map<Entry, Entry>; notices: string[] } {
	const changed = new Map<Entry, Entry>();
	const notices: string[] = [];
	const arrivals = Map.groupBy(theirs.added.filter(isLive), subjectOf);
	for (const twin of ours.added.filter(isLive)) {
		const kept = arrivals.get(subjectOf(twin))?.find((entry) => canJoin(changed.get(entry) ?? entry, twin));
		if (!kept) continue;
		changed.set(kept, joined(changed.get(kept) ?? kept, twin));
		changed.set(twin, archived(twin, `merged into ${kept.id}`));
		notices.push(`Both sides learned this, so ${twin.id} was merged into ${kept.id}: ${kept.summary}`);
	}
	for (const [added, removed] of [
		[ours.added, theirs.removed],
		[theirs.added, ours.removed],
	] as const) {
		const fateOf = fateAfter(removed);
		for (const entry of added.filter((candidate) => !changed.has(candidate))) {
			const fate = fateOf(entry);
			if (!fate) continue;
			changed.set(entry, fate);
			notices.push(
				`${entry.id} repeats a lesson that the other side ${fate.hash ? "purged" : "removed"}, and went too.`,
			);
		}
	}
	return { changed, notices };
}
