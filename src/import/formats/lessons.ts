/** A log such as `tasks/lessons.md`: a heading for each lesson, over labelled parts such as "What happened" and "Rule". */

import { BULLET } from "../../markdown/lines.ts";
import { type Heading, liveText, type Note, parseMarkdown } from "../../markdown/notes.ts";
import { dayIn, type Part, wordingOf } from "../fact.ts";
import { readNotes } from "./notes.ts";

/** `**Rule:** text`, `- **Rule**: text`, `Rule: text`, or `**Rule**` alone. */
const LABELLED =
	/^(?:[-*+•]\s+)?(?:\*\*([^*\n]{1,40}?)(?:\s?[:：]\*\*|\*\*\s?(?:[:：]|$))|([\p{L}/ ]{1,30})(?::(?!\S)|：))\s*(.*)/su;
/** The labels of the part that says what to do, the surest first. */
const RULE_LABELS = [
	/^(?:\w+ )?(?:rules?|regel|regla|règle|regra)\b(?! violated| broken)|^.{0,4}(?:规则|規則|ルール|규칙|правило)$/i,
	/^(?:prevention|lesson(?: learned)?$|takeaway|how to (?:apply|avoid)|next time|教训|教訓|対策|교훈)/i,
	/^(?:fix|solution|correction|correct approach|解决.{0,2}|解決.?)$/i,
];
const STORY_LABEL =
	/^(?:what happened|what went wrong|mistake|problem|context|(?:root )?cause|symptom|why|pattern|date)(?: pattern| it \w+)?$/i;
const GUIDE = /^(?:(?:entry|lesson) )?(?:template|format|schema)(?: for new .*| \(.*)?$|^how to use this|YYYY/i;
const DATE_OR_NUMBER =
	/[[(]?(?:date: |session )?\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:+Z]+)?[\])]?|^(?:lesson |L-?|#)\d+|^\d+[.):]/gi;
const VAGUE_TITLE = /^(?:lessons?|entries|log)(?: learned| log| \(.*)?$/i;
/** In a longer list, one item that begins with "Fix:" is just an item. */
const SHORT_LIST = 4;

interface Piece {
	label: string;
	/** What follows the label. */
	text: string;
	whole: string;
	line: number;
}

interface Section {
	heading: Heading;
	notes: Note[];
	pieces: Piece[];
}

function isRule(label: string): boolean {
	return RULE_LABELS.some((pattern) => pattern.test(label));
}

function isUsual(label: string): boolean {
	return isRule(label) || STORY_LABEL.test(label);
}

/** A part may have a heading of its own, such as "### Rule". */
function partHeading({ headings }: Note): Heading | undefined {
	const [outer, own] = [headings.at(-2), headings.at(-1)];
	const isLabel = own && isUsual(own.title.replace(/[:：]$/, "")) && own.title.split(" ").length <= 3;
	return isLabel && outer && outer.level > 1 ? own : undefined;
}

/** Each label begins a piece, which runs to the next. Of the indented ones, only a rule's counts. */
function piecesOf(notes: Note[]): Piece[] {
	const pieces: Piece[] = [];
	for (const [at, note] of notes.entries()) {
		const heading = note.headings === notes[at - 1]?.headings ? undefined : partHeading(note);
		for (const row of [...(heading ? [`**${heading.title}**`] : []), ...liveText(note.text).split("\n")]) {
			const [, bold, plain, text = row] = (note.kind !== "code" && LABELLED.exec(row.trim())) || [];
			const [label, last] = [(bold ?? plain ?? "").trim().toLowerCase(), pieces.at(-1)];
			if (!last || (/^\s/.test(row) ? isRule(label) : label)) pieces.push({ label, text, whole: row, line: note.line });
			else Object.assign(last, { text: `${last.text}\n${row}`, whole: `${last.whole}\n${row}` });
		}
	}
	return pieces;
}

/** One heading may stand over several lessons, each of which begins with the same label. */
function splitAtRepeats(pieces: Piece[]): Piece[][] {
	const first = pieces.find(({ label }) => label);
	const isStart = (piece: Piece, at: number): boolean => at === 0 || (piece !== first && piece.label === first?.label);
	const starts = pieces.flatMap((piece, at) => (isStart(piece, at) ? at : []));
	return starts.map((start, at) => pieces.slice(start, starts[at + 1]));
}

/** The first paragraph or list item, as one line. */
function openingOf(text: string): string {
	const [opening = ""] = text.trim().split(/(?:^|\n)\s*```|\n(?=\s*(?:[-*+•]\s|\d+[.)]|\n))/);
	const lines = opening.replace(BULLET, "").split("\n");
	return wordingOf(lines.map((line) => line.replace(/^>/, "").trim()).join(" ")).summary;
}

function lessonOf(heading: Heading, pieces: Piece[], line: number): Part {
	const title = heading.title
		.replace(DATE_OR_NUMBER, "")
		.replace(/^[\s:：.|–—-]+|[\s:：.|–—-]+$/g, "")
		.replace(VAGUE_TITLE, "");
	const filled = pieces.filter(({ text }) => /\p{L}/u.test(text) && !text.includes("YYYY"));
	if (filled.length === 0) return { reason: "It is empty or struck out.", line, text: heading.title };
	const rules = RULE_LABELS.flatMap((kind) => filled.filter(({ label }) => kind.test(label)));
	const rule = rules[0] ?? filled.at(-1);
	const opening = openingOf(rule?.text ?? "");
	return {
		summary: [title, opening].filter(Boolean).join(": "),
		detail: pieces.flatMap((piece) => (piece === rule && piece.text.trim() === opening ? [] : piece.whole)).join("\n"),
		type: "workflow",
		created: dayIn(heading.title) ?? dayIn(pieces.find(({ label }) => label === "date")?.text),
		line,
	};
}

/** In a file that is named for lessons, prose is a lesson too, and so is a story that ends in a rule. */
function isStory({ heading, notes, pieces }: Section): boolean {
	// What stands under the file's title, in italics or in a quote is about the file.
	if (heading.level === 1 || /^(?:[>(_]|\*[^*\s])/.test(notes[0]?.text ?? "")) return false;
	const items = notes.filter(({ kind }) => kind === "item");
	const hasRule = pieces.some(({ label }) => isRule(label));
	return items.length === 0 || (hasRule && (notes[0] !== items[0] || items.length <= SHORT_LIST));
}

/** Gives undefined for a file that neither has such lessons nor is named for them. Its plain lists are read as usual. */
export function readLessons(source: string, isNamed: boolean): Part[] | undefined {
	const byHeading = Map.groupBy(parseMarkdown(source).notes, (note) => note.headings.at(partHeading(note) ? -2 : -1));
	const sections = [...byHeading].flatMap(([heading, notes]) =>
		heading ? { heading, notes, pieces: piecesOf(notes) } : [],
	);
	const labels = sections.flatMap(({ pieces }) => [...new Set(pieces.map(({ label }) => label))]);
	const uses = Map.groupBy(labels.filter(Boolean), (label) => label);
	// A label that several sections have is part of the file's form, in whatever language.
	const isOfForm = ({ label }: Piece): boolean => isUsual(label) || (isNamed && (uses.get(label)?.length ?? 0) > 1);
	const isLabelled = ({ pieces }: Section): boolean => pieces.filter(isOfForm).length >= 2;
	if (!isNamed && !sections.some(isLabelled)) return undefined;

	const isGuide = ({ notes }: Section): boolean => notes[0]?.headings.some(({ title }) => GUIDE.test(title)) ?? false;
	const records = sections.filter((one) => isGuide(one) || isLabelled(one) || (isNamed && isStory(one)));
	const lessons = records.flatMap((section): Part[] => {
		const { heading, pieces } = section;
		if (isGuide(section)) return [{ reason: "It says how to keep the file.", line: heading.line, text: heading.title }];
		return splitAtRepeats(pieces).map((one, at) => lessonOf(heading, one, (at > 0 && one[0]?.line) || heading.line));
	});
	const taken = new Set(records.flatMap(({ notes }) => notes.map(({ line }) => line)));
	const listed = readNotes(source, { type: "workflow", takesParagraphs: false });
	return [...lessons, ...listed.filter(({ line = 0 }) => !taken.has(line))];
}
