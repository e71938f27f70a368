/** Splits a store file into entries and edits them. The text that the user wrote between them is never changed. */

import { lineEndOf } from "../base/files.ts";
import { type Entry, MAX_ENTRY_BYTES, type StoreFile } from "./entry.ts";
import { DIVIDER, derivedId, readEntry } from "./format.ts";
import type { Problem } from "./header.ts";

/** A `§` that begins a line, with its indentation, unless it cites a paragraph ("§ 5 of the licence"). */
const ENTRY_START = /§(?<=(?<![^\r\n])([^\S\r\n]*)§)(?![^\S\r\n]*\d[\w.]*[^\S\r\n]+\S)/g;
/** An entry at the size limit must stay usable after we add header keys to it. */
const HEADER_ALLOWANCE = 1024;

export interface EntryBlock {
	entry: Entry;
	start: number;
	end: number;
	/** False for an entry that is empty or too large. It stays in the file and is never shown. */
	usable: boolean;
	problems: Problem[];
	/** The id in its text, where an earlier entry has that too. */
	sharedId?: string;
}

/** Drops the blank lines, headings and comments that stand between this entry and the next. */
export function withoutTrailer(chunk: string): string {
	let text = chunk.trimEnd();
	for (;;) {
		const lastLine = text.lastIndexOf("\n") + 1;
		if (text[lastLine] === "\\" || !DIVIDER.test(text.slice(lastLine))) return text;
		const above = text.slice(0, lastLine).trimEnd();
		const afterBlankLine = /\n.*\n/s.test(text.slice(above.length, lastLine));
		if (!afterBlankLine) return text;
		text = above;
	}
}

function readBlock(text: string, file: StoreFile): Omit<EntryBlock, "start" | "end"> {
	const limit = MAX_ENTRY_BYTES + HEADER_ALLOWANCE;
	if (text.length * 3 > limit && Buffer.byteLength(text) > limit) {
		const entry = { ...readEntry(text.slice(0, limit), file).entry, text };
		return { entry, usable: false, problems: [{ offset: 0, message: "over 8 KB, so it is not used. Shorten it" }] };
	}
	const { entry, problems } = readEntry(text, file);
	return { entry, problems, usable: entry.summary !== "" };
}

/** Where each entry begins, and its text. Nothing is parsed. */
export function* eachEntryText(source: string): Generator<{ start: number; text: string }> {
	const starts = Array.from(source.matchAll(ENTRY_START), (match) => match.index - (match[1]?.length ?? 0));
	for (const [index, start] of starts.entries()) {
		yield { start, text: withoutTrailer(source.slice(start, starts[index + 1])) };
	}
}

/** `previous` are the blocks of an earlier reading: an entry whose text is unchanged stays the same object. */
export function* eachBlock(
	source: string,
	file: StoreFile,
	previous: readonly EntryBlock[] = [],
): Generator<EntryBlock> {
	const previousByText = new Map(previous.map((block) => [block.entry.text, block]));
	// A slice keeps its whole source in memory. Without a copy, each change would leak one version of the file.
	const copyOf = (text: string): string => (previousByText.size > 0 ? structuredClone(text) : text);
	const ids = new Set<string>();
	for (const { start, text } of eachEntryText(source)) {
		const cached = previousByText.get(text);
		const { entry, usable, problems } = cached?.problems.length === 0 ? cached : readBlock(copyOf(text), file);
		const block: EntryBlock = { entry, usable, problems, start, end: start + text.length };
		if (usable && ids.has(entry.id)) {
			const id = derivedId(file, text);
			block.problems = [{ offset: 0, message: `the id ${entry.id} is used twice, so this one goes by ${id}` }];
			block.entry = { ...entry, id };
			block.sharedId = entry.id;
			block.usable = !ids.has(id);
		}
		if (block.usable) ids.add(block.entry.id);
		yield block;
	}
}

export function readBlocks(source: string, file: StoreFile, previous?: readonly EntryBlock[]): EntryBlock[] {
	return [...eachBlock(source, file, previous)];
}

export interface Edit {
	id: string;
	/** The entry's new text, or null to remove it. An id that the file lacks is added. */
	text: string | null;
	/** A restored entry is put above the entry with this id, where it stood before. */
	above?: string;
}

/** In a file with mixed line ends, each line that stays keeps its own. */
function keepLineEnds(before: string, after: string, eol: string): string {
	const line = /([^\r\n]*)(\r\n?|\n)/g;
	const ends = Map.groupBy(before.matchAll(line), (match) => match[1]);
	return after.replace(line, (_, text: string) => text + (ends.get(text)?.shift()?.[2] ?? eol));
}

export function applyEdits(source: string, blocks: readonly EntryBlock[], edits: readonly Edit[]): string {
	const eol = lineEndOf(source);
	const withEol = (text: string): string => text.replace(/\r\n?|\n/g, eol);
	const usable = blocks.filter((block) => block.usable);
	const present = new Set(usable.map((block) => block.entry.id));
	const byId = new Map(edits.map((edit) => [edit.id, edit]));
	const added = [...byId.values()].filter((edit) => edit.text !== null && !present.has(edit.id));
	const additions = Map.groupBy(added, (edit) => (edit.above && present.has(edit.above) ? edit.above : undefined));
	const textsAbove = (id?: string): string[] => (additions.get(id) ?? []).map((edit) => withEol(edit.text ?? ""));

	const pieces: string[] = [];
	let copiedUpTo = 0;
	for (const { entry, start, end } of usable) {
		const edit = byId.get(entry.id);
		pieces.push(source.slice(copiedUpTo, start), ...textsAbove(entry.id).map((text) => text + eol + eol));
		copiedUpTo = edit ? end : start;
		if (edit?.text) pieces.push(keepLineEnds(entry.text, edit.text, eol));
		else if (edit) copiedUpTo += /^[ \t]*(?:\r\n?|\n){0,2}/.exec(source.slice(end, end + 80))?.[0].length ?? 0;
	}
	let result = pieces.join("") + source.slice(copiedUpTo);
	// Removing the last entry also removes the blank line that was added above it.
	if (copiedUpTo >= source.length && result.endsWith(eol + eol)) result = result.slice(0, -eol.length);

	const appended = textsAbove(undefined);
	if (appended.length === 0) return result;
	const gap = result === "" || result.endsWith(eol + eol) ? "" : result.endsWith(eol) ? eol : eol + eol;
	return result + gap + appended.join(eol + eol) + eol;
}
