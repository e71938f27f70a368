/**
 * Text that is changed as a whole: the layout of a file of entries, or all of a file. Each such part is read as a file
 * with a single entry, so that the history, undo and recovery after a kill treat it as they treat lessons.
 */

import { readFileSync } from "node:fs";
import { Refusal } from "../base/errors.ts";
import { ConflictedFile, editText, fileVersion, lineEndOf, replaceFile } from "../base/files.ts";
import { readStoreText } from "../base/legacy-encodings.ts";
import { type Block, readBlocks } from "./document.ts";
import { type EntryFile, fileOf, type TextPart, textEntry } from "./entry.ts";
import type { EntryChange } from "./history.ts";
import { arrange, layoutOf, withLineFeeds } from "./layout.ts";

const BOM = /^\uFEFF/;

function isLayout(part: TextPart): boolean {
	return part.endsWith("(layout)");
}

/** Gives the file's text if it has conflict markers. Git writes none into UTF-16, which it takes for binary data. */
export function readConflicted(path: string): string | undefined {
	try {
		readStoreText(path);
		return undefined;
	} catch (error) {
		if (!(error instanceof ConflictedFile)) throw error;
		const text = readFileSync(path, "utf8");
		if (text.includes("\0")) throw error;
		return text;
	}
}

/** A file's text with its conflict markers, if it has any. A missing file is empty. */
export function readSource(path: string): string {
	return readConflicted(path)?.replace(BOM, "") ?? readStoreText(path) ?? "";
}

/** The form in which whole texts are compared and recorded. */
export function plainText(source: string): string {
	return withLineFeeds(source).trimEnd();
}

function blocksOf(source: string, layout: TextPart): Block[] {
	return readBlocks(source, fileOf(layout) as EntryFile);
}

export function readTextPart(path: string, part: TextPart): Block {
	const source = isLayout(part) ? (readStoreText(path) ?? "") : readSource(path);
	const text = isLayout(part) ? layoutOf(source, blocksOf(source, part)) : plainText(source);
	return { entry: textEntry(part, text), start: 0, end: source.length, usable: true, problems: [] };
}

export function textChange(part: TextPart, before: string, after: string): EntryChange {
	return { file: part, id: textEntry(part, after).id, before, after };
}

export function writeTextPart(path: string, part: TextPart, { before, after }: EntryChange): void {
	if (isLayout(part)) {
		editText(path, (source) => arrange(source, blocksOf(source, part), after ?? ""));
		return;
	}
	const edited = new Refusal(`${path} has been edited since. It was left as it is.`);
	const rewrite = (source: string): string => {
		if (plainText(source) !== before) throw edited;
		return after ? `${after}\n`.replaceAll("\n", lineEndOf(source)) : "";
	};
	const version = fileVersion(path);
	const conflicted = readConflicted(path);
	if (conflicted === undefined) {
		editText(path, rewrite);
		return;
	}
	const text = (BOM.exec(conflicted)?.[0] ?? "") + rewrite(conflicted.replace(BOM, ""));
	if (!replaceFile(path, text, version)) throw edited;
}
