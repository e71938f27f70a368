/**
 * A file's layout is its text with each entry cut down to `§ [<id>]`. It holds what merging by entry would miss:
 * the order of the entries, and what the user wrote around them.
 */

import { lineEndOf } from "../base/files.ts";
import { joinParagraphs } from "../base/strings.ts";
import { type EntryBlock, eachEntryText, withoutTrailer } from "./document.ts";

interface Passage {
	/** How it appears in the layout. */
	label: string;
	start: number;
	end: number;
}

export function withLineFeeds(text: string): string {
	return text.replace(/\r\n?/g, "\n");
}

export function reference(id: string): string {
	return `§ [${id}]`;
}

export function isEntryLabel(label: string): boolean {
	return /^§ \[[\w.-]+\]$/.test(label);
}

/** The introduction, which may be empty, and then each entry, heading, rule and comment. */
function passagesAround(source: string, entries: Passage[]): Passage[] {
	const introduction = withoutTrailer(source.slice(0, entries[0]?.start));
	const passages = [{ label: withLineFeeds(introduction), start: 0, end: introduction.length }];
	const addLinesUpTo = (end: number): void => {
		const from = passages.at(-1)?.end ?? 0;
		for (const line of source.slice(from, end).matchAll(/\S[^\r\n]*/g)) {
			const label = line[0].trimEnd();
			passages.push({ label, start: from + line.index, end: from + line.index + label.length });
		}
	};
	for (const entry of entries) {
		addLinesUpTo(entry.start);
		passages.push(entry);
	}
	addLinesUpTo(source.length);
	return passages;
}

/** An entry that cannot be used is no lesson, so it stands in the layout whole. */
function passagesOf(source: string, blocks: readonly EntryBlock[]): Passage[] {
	const labelOf = ({ entry, usable }: EntryBlock): string => (usable ? reference(entry.id) : withLineFeeds(entry.text));
	return passagesAround(
		source,
		blocks.map((block) => ({ label: labelOf(block), start: block.start, end: block.end })),
	);
}

export function layoutOf(source: string, blocks: readonly EntryBlock[]): string {
	return joinParagraphs(passagesOf(source, blocks).map((passage) => passage.label));
}

/** The first label is the introduction. */
export function splitLayout(layout: string): string[] {
	const entries = Array.from(eachEntryText(layout), ({ start, text }) => ({
		label: text,
		start,
		end: start + text.length,
	}));
	return passagesAround(layout, entries).map((passage) => passage.label);
}

/** The layout's labels for a file with these entries. An entry that the layout does not name goes to the end. */
export function labelsFor(layout: string, references: ReadonlySet<string>): string[] {
	const unplaced = new Set(references);
	const labels = splitLayout(layout).filter((label) => label && (!isEntryLabel(label) || unplaced.delete(label)));
	return [...labels, ...unplaced];
}

/** Gives the file in this layout. No entry is added or lost, and passages that stay neighbours keep their spacing. */
export function arrange(source: string, blocks: readonly EntryBlock[], layout: string): string {
	const eol = lineEndOf(source);
	const passages = passagesOf(source, blocks);
	const places = new Map(passages.map(({ label }, index) => [label, index]));
	const references = new Set(blocks.filter((block) => block.usable).map(({ entry }) => reference(entry.id)));
	const labels = labelsFor(layout, references);
	const pieces = labels.map((label, index) => {
		const place = places.get(label) ?? -1;
		const [passage, next] = [passages[place], passages[place + 1]];
		const text = passage ? source.slice(passage.start, passage.end) : label.replaceAll("\n", eol);
		if (index === labels.length - 1) return text + eol;
		const keepsNeighbour = passage && next && next.label === labels[index + 1];
		return text + (keepsNeighbour ? source.slice(passage.end, next.start) : eol + eol);
	});
	return pieces.join("");
}
