/** Free-form Markdown, in which each list item is a fact. In a file that is known to be memory, so is each paragraph. */

import type { Block } from "../../markdown/blocks.ts";
import { BULLET } from "../../markdown/lines.ts";
import { type Heading, liveText, type Note, type ParsedMarkdown, parseMarkdown } from "../../markdown/notes.ts";
import type { EntryType } from "../../store/fields.ts";
import { dayIn, type Fact, ownerIn, type Part, splitTrailingComment, wordingOf } from "../fact.ts";

/** pi-memory puts this above each thing that it saves. */
export const STAMP = /^<!-- *(?:last updated: |HANDOFF )?\d{4}-\d\d-\d\d[ T][\d:]+ \[[^\]\n]*\] *-->/m;
/** A title such as "# Memory" says nothing about the bullets under it. */
const VAGUE_HEADING =
	/^(?:(?:my|project|user|long-term) )?(?:memory|memories|notes|lessons)(?:\.md| block| profile)?$/i;
const CODE_OR_TABLE = /^\s*(?:```|~~~|\|)/;
/** A line such as "Before a release:" or "**Releases**" introduces what follows it. */
const LEAD_IN = /^(?:\*\*([^*\n]{1,80}?)[:：]?\*\*[:：]?|([^\n]{1,80})[:：])\s*$/;
/** A line of Claude Code's index. */
const POINTER = /^\[[^\]]*\]\([^):]+\.md\)/;

export const COMMENT = "It is a comment.";

interface NoteOptions {
	type: EntryType;
	takesParagraphs: boolean;
	isIndex?: boolean;
}

function titlesOf(headings: Heading[]): string[] {
	return headings.map(({ title }) => title).filter((title) => title && !VAGUE_HEADING.test(title));
}

/** The note as a fact that is named after the last of these titles. */
export function factOfNote(note: Note, type: EntryType, titles: string[] = titlesOf(note.headings)): Fact {
	const { body, comment } = splitTrailingComment(liveText(note.text).replace(BULLET, ""));
	const fact = { ...wordingOf(body), type, line: note.line, created: dayIn(comment), owner: ownerIn(comment) };
	if (!fact.summary || titles.length === 0) return fact;
	return { ...fact, summary: `${titles.at(-1)}: ${fact.summary}`, bare: fact.summary, when: titles.join(", ") };
}

/** A note with the code and tables that belong to it, and what stands above it. */
interface Passage {
	note: Note;
	stamp?: Block;
	leadIn?: string;
	attached: string[];
}

function passagesOf(notes: Note[], stamps: Block[], takesParagraphs: boolean): Passage[] {
	const passages: Passage[] = [];
	let passed = 0;
	for (const note of notes) {
		while ((stamps[passed]?.line ?? Infinity) <= note.line) passed++;
		const stamp = stamps[passed - 1];
		const last = passages.at(-1);
		const before = takesParagraphs && last?.stamp === stamp && last?.note.headings === note.headings ? last : undefined;
		const isText = before && !CODE_OR_TABLE.test(before.note.text);
		if (isText && CODE_OR_TABLE.test(note.text)) {
			before.attached.push(note.text);
			continue;
		}
		const passage: Passage = { note, stamp, attached: [] };
		if (before && BULLET.test(note.text)) {
			const isItem = BULLET.test(before.note.text);
			const lead = !isItem && before.attached.length === 0 && LEAD_IN.exec(before.note.text);
			if (lead) passages.pop();
			if (lead || isItem) passage.leadIn = lead ? (lead[1] ?? lead[2]) : before.leadIn;
		}
		passages.push(passage);
	}
	return passages;
}

function partOf({ note, stamp, leadIn, attached }: Passage, options: NoteOptions): Part {
	const omit = (reason: string): Part => ({ reason, line: note.line, text: note.text });
	if (CODE_OR_TABLE.test(note.text)) return omit("Code or a table is no lesson by itself.");
	if (!options.takesParagraphs && !BULLET.test(note.text)) return omit("It is not a list item.");
	// A heading that was saved under an earlier stamp does not reach past the next one.
	const titles = titlesOf(note.headings.filter(({ line }) => line >= (stamp?.line ?? 0)));
	const fact = factOfNote(note, options.type, leadIn ? [...titles, leadIn] : titles);
	if (!fact.summary) return omit("It is empty or struck out.");
	if (options.isIndex && POINTER.test(fact.bare ?? fact.summary))
		return { reason: "It only points to another file.", line: note.line };
	const plain = factOfNote(note, options.type);
	const detail = [fact.detail, ...attached].filter(Boolean).join("\n\n");
	return {
		...fact,
		detail,
		created: fact.created ?? dayIn(stamp?.text),
		formerly: plain.summary === fact.summary && plain.detail === detail ? undefined : plain,
	};
}

export function omitAll(reason: string, blocks: Pick<Block, "line" | "text">[] = []): Part[] {
	return blocks.map(({ line, text }) => ({ reason, line, text }));
}

/** For a format that has a heading over each record. `noun` is its word for one. */
export function readRecords(
	{ notes, comments }: ParsedMarkdown,
	records: Set<Heading>,
	noun: string,
	read: (record: Heading, notes: Note[]) => Part | Part[],
): Part[] {
	const byRecord = Map.groupBy(notes, (note) => note.headings.findLast((heading) => records.has(heading)));
	return [
		...[...records].flatMap((record) => read(record, byRecord.get(record) ?? [])),
		...omitAll(`It is in no ${noun}.`, byRecord.get(undefined)),
		...omitAll(COMMENT, comments),
	];
}

export function readNotes(source: string, options: NoteOptions): Part[] {
	const { notes, headings, comments } = parseMarkdown(source);
	const { stamps = [], others = [] } = Object.groupBy(comments, ({ text }) => (STAMP.test(text) ? "stamps" : "others"));
	const used = new Set(notes.flatMap((note) => note.headings));
	return [
		...passagesOf(notes, stamps, options.takesParagraphs).map((passage) => partOf(passage, options)),
		...omitAll(COMMENT, others),
		...headings
			.filter((heading) => !used.has(heading))
			.map(({ line, title }) => ({ reason: "It is a heading with nothing under it.", line, text: title })),
	];
}
