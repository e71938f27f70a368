/** All of a store that travels, apart from encodings, line ends and the spacing between entries. */

import { readStoreText } from "../base/legacy-encodings.ts";
import { applyEdits, readBlocks } from "../store/document.ts";
import { type Entry, type EntryFile, FILES, PLAIN_FILES } from "../store/entry.ts";
import { patchEntry } from "../store/format.ts";
import type { EntryChange } from "../store/history.ts";
import { labelsFor, layoutOf, reference, withLineFeeds } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { plainText, textChange } from "../store/texts.ts";

export const SYNCED_FILES = [...FILES, ...PLAIN_FILES] as const;
export type SyncedFile = (typeof SYNCED_FILES)[number];
/** The text of each file. One that is missing is empty. */
export type Sources = Partial<Record<SyncedFile, string>>;

export interface Snapshot {
	/** In the order of `FILES`, and within a file from top to bottom. */
	entries: Entry[];
	/** The layout of each file of entries, and the text of each other file. */
	texts: Sources;
}

export function eachFile(textOf: (file: SyncedFile) => string | undefined): Sources {
	return Object.fromEntries(SYNCED_FILES.map((file) => [file, textOf(file) ?? ""]));
}

export function holdsEntries(file: string): file is EntryFile {
	return FILES.some((name) => name === file);
}

export function readSources(store: Store): Sources {
	return eachFile((file) => readStoreText(store.path(file)));
}

export function toSnapshot(sources: Sources): Snapshot {
	const entries: Entry[] = [];
	const texts = eachFile((file) => {
		const source = sources[file] ?? "";
		if (!holdsEntries(file)) return plainText(source);
		const blocks = readBlocks(source, file);
		for (const { entry, sharedId } of blocks.filter((block) => block.usable)) {
			// An entry that has another's id in its text travels under the one that it goes by.
			entries.push({ ...entry, text: sharedId ? patchEntry(entry, {}) : withLineFeeds(entry.text) });
		}
		return layoutOf(source, blocks);
	});
	return { entries, texts };
}

export function toSources({ entries, texts }: Snapshot): Sources {
	return eachFile((file) => {
		const own = new Map(entries.filter((entry) => entry.file === file).map(({ id, text }) => [reference(id), text]));
		const passages = holdsEntries(file)
			? labelsFor(texts[file] ?? "", new Set(own.keys())).map((label) => own.get(label) ?? label)
			: [texts[file]];
		const text = passages.join("\n\n");
		return text && `${text}\n`;
	});
}

/** Makes the layouts agree with the entries, as they would after being written and read again. */
export function settled(snapshot: Snapshot): Snapshot {
	return toSnapshot(toSources(snapshot));
}

export function keyOf({ file, id }: Pick<Entry, "file" | "id">): string {
	return `${file} ${id}`;
}

export function differingFiles(a: Snapshot, b: Snapshot): SyncedFile[] {
	const [first, second] = [toSources(a), toSources(b)];
	return SYNCED_FILES.filter((file) => first[file] !== second[file]);
}

function entrySteps(file: EntryFile, source: string, from: Snapshot, to: Snapshot): EntryChange[] {
	const inFile = ({ entries }: Snapshot): Map<string, string> =>
		new Map(entries.filter((entry) => entry.file === file).map(({ id, text }) => [id, text]));
	const [old, wanted] = [inFile(from), inFile(to)];
	const blocks = readBlocks(source, file);
	const written = new Map(blocks.filter((block) => block.usable).map(({ entry }) => [entry.id, entry.text]));
	const steps: EntryChange[] = [];
	let above: string | undefined;
	for (const [id, after] of [...wanted].reverse()) {
		if (old.get(id) !== after) steps.push({ file, id, before: written.get(id) ?? null, after, above });
		if (old.has(id)) above = id;
	}
	steps.reverse();
	for (const [id, before] of written) if (!wanted.has(id)) steps.push({ file, id, before, after: null });

	const edits = steps.map((step) => ({ ...step, text: step.after }));
	const edited = applyEdits(source, blocks, edits);
	const layout = to.texts[file] ?? "";
	if (layoutOf(edited, readBlocks(edited, file, blocks)) === layout) return steps;
	return [...steps, textChange(`${file} (layout)`, from.texts[file] ?? "", layout)];
}

/** The steps that turn the files in `sources` into `to`. `from` is their snapshot. */
export function stepsTo(sources: Sources, from: Snapshot, to: Snapshot): EntryChange[] {
	return differingFiles(from, to).flatMap((file) =>
		holdsEntries(file)
			? entrySteps(file, sources[file] ?? "", from, to)
			: textChange(`${file} (text)`, from.texts[file] ?? "", to.texts[file] ?? ""),
	);
}
