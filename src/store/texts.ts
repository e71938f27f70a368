/**
 * Text that is changed as a whole: the layout of a file of entries, or all of a file. Each such part is read as a file
 * with a single entry, so that the history, undo and recovery after a kill treat it as they treat lessons.
 */

import { Refusal } from "../base/errors.ts";
import { editText, lineEndOf } from "../base/files.ts";
import { readSource, readStoreText } from "../base/legacy-encodings.ts";
import { type EntryBlock, readBlocks } from "./document.ts";
import { type EntryFile, fileOf, type TextPart, textEntry } from "./entry.ts";
import type { EntryChange } from "./history.ts";
import { arrange, layoutOf, withLineFeeds } from "./layout.ts";

function isLayout(part: TextPart): boolean {
	return part.endsWith("(layout)");
}

/** The form in which whole texts are compared and recorded. */
export function plainText(source: string): string {
	return withLineFeeds(source).trimEnd();
}

function blocksOf(source: string, layout: TextPart): EntryBlock[] {
	return readBlocks(source, fileOf(layout) as EntryFile);
}

export function readTextPart(path: string, part: TextPart): EntryBlock {
	const source = (isLayout(part) ? readStoreText(path) : readSource(path)) ?? "";
	const text = isLayout(part) ? layoutOf(source, blocksOf(source, part)) : plainText(source);
	return { entry: textEntry(part, text), start: 0, end: source.length, usable: true, problems: [] };
}

export function textChange(part: TextPart, before: string, after: string): EntryChange {
	return { file: part, id: textEntry(part, after).id, before, after };
}

export function writeTextPart(path: string, part: TextPart, { before, after }: EntryChange): void {
	const rewrite = (source: string): string => {
		if (isLayout(part)) return arrange(source, blocksOf(source, part), after ?? "");
		if (plainText(source) !== before) throw new Refusal(`${path} has been edited since. It was left as it is.`);
		return after ? `${after}\n`.replaceAll("\n", lineEndOf(source)) : "";
	};
	editText(path, rewrite, { mayHaveConflicts: !isLayout(part) });
}
