/** The three-way merge of two stores, entry by entry. It reads and writes nothing. */

import { versionId } from "../learn/purge.ts";
import type { Entry } from "../store/entry.ts";
import { copiedAs, mergeLesson } from "./merge-lesson.ts";
import { eachSide, mergeLayout, mergeText, type Versions } from "./merge-text.ts";
import { eachFile, holdsEntries, keyOf, type Snapshot, settled } from "./snapshot.ts";
import { type Arrivals, settleTwins } from "./twins.ts";

export interface Merge {
	snapshot: Snapshot;
	/** A line about each decision that the user may want to reverse. */
	notices: string[];
}

/**
 * A lesson is known by its id, whichever file it is in. An id can be in two files, as when a forgotten lesson is typed
 * in again. The live entry is then the lesson, and the other is merged on its own.
 */
export function lessonsOf({ entries }: Snapshot): Map<string, Entry> {
	const lessons = new Map<string, Entry>();
	for (const entry of entries) lessons.set(lessons.has(entry.id) ? keyOf(entry) : entry.id, entry);
	return lessons;
}

/** Where the two entries with one id end up in one file, the second is dropped if it says the same. */
function withUniqueIds(entries: Entry[]): Entry[] {
	const unique = new Map<string, Entry>();
	for (const entry of entries) {
		const first = unique.get(keyOf(entry));
		if (first && (first.hash || (first.summary === entry.summary && first.detail === entry.detail))) continue;
		const kept = first ? copiedAs(versionId(entry), entry) : entry;
		unique.set(keyOf(kept), kept);
	}
	return [...unique.values()];
}

export function mergeSnapshots(versions: Versions<Snapshot>): Merge {
	const { isAncestor } = versions;
	const { base, ours, theirs } = eachSide(isAncestor, (side) => lessonsOf(versions[side]));
	const results = [...new Set([...theirs.keys(), ...ours.keys()])].map((key) =>
		mergeLesson({ base: base.get(key), ours: ours.get(key), theirs: theirs.get(key), isAncestor }),
	);
	const entries = withUniqueIds(results.flatMap((result) => result.entries));

	const newsOf = (side: Map<string, Entry>, other: Map<string, Entry>): Arrivals => {
		const isRemoval = ({ id, file, reason, hash }: Entry): boolean =>
			file === "ARCHIVE.md" &&
			side.get(id)?.file === file &&
			(other.get(id)?.reason !== reason || other.get(id)?.hash !== hash);
		return {
			added: entries.filter(({ id }) => side.has(id) && !other.has(id)),
			removed: entries.filter(isRemoval),
		};
	};
	const twins = settleTwins(newsOf(ours, theirs), newsOf(theirs, ours));

	const texts = eachFile((file) => {
		const merge = holdsEntries(file) ? mergeLayout : mergeText;
		return merge(eachSide(isAncestor, (side) => versions[side].texts[file] ?? ""));
	});
	return {
		snapshot: settled({ entries: withUniqueIds(entries.map((entry) => twins.changed.get(entry) ?? entry)), texts }),
		notices: [...results.flatMap((result) => result.notices), ...twins.notices],
	};
}
