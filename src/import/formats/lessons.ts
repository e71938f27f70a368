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
	/^(?:\w+ )?(?:rule|rules|regel|regla|règle|regra)(?! violated| broken)\b|规则|規則|ルール|규칙|правило/i,
	/^(?:prevention|lesson|takeaway|how to (?:apply|avoid)|next time)|教训|教訓|対策|교훈/i,
	/^(?:fix|solution|correction|correct approach)|解决|解決/i,
];
const STORY_LABEL =
	/^(?:what (?:happened|went wrong)|mistake|problem|context|(?:root )?cause|symptom|why|pattern|date)\b/i;
const GUIDE = /^(?:(?:entry|lesson) )?(?:template|format|schema)(?: for .*| \(.*)?$|^how to use|YYYY/i;
const DATE_OR_NUMBER = /[[(]?(?:date: )?\d{4}-\d\d-\d\d(?:[T ]\d\d:[\d:+Z]+)?[\])]?|^(?:lesson |L-?|#)\d+|^\d+[.):]/gi;

interface Piece {
	label: string;
	/** What follows the label. */
	text: string;
	whole: string;
	line: number;
}

function isUsual(label: string): boolean {
	return [...RULE_LABELS, STORY_LABEL].some((pattern) => pattern.test(label));
}

/** A part may have a heading of its own, such as "### Rule". */
function partHeading({ headings }: Note): Heading | undefined {
	const last = headings.at(-1);
	const isLabel = last && /^(?:what went wrong|[\p{L}]+(?: \p{L}+)?):?$/iu.test(last.title) && isUsual(last.title);
	return isLabel && (headings.at(-2)?.level ?? 0) > 1 ? last : undefined;
}

/** Each label begins a piece, which runs to the next. */
function piecesOf(notes: Note[]): Piece[] {
	const pieces: Piece[] = [];
	for (const [at, note] of notes.entries()) {
		const heading = note.headings === notes[at - 1]?.headings ? undefined : partHeading(note);
		const rows = [...(heading ? [`**${heading.title}**`] : []), ...liveText(note.text).split("\n")];
		for (const row of rows) {
			const [, bold, plain, text = row] = (note.kind !== "code" && LABELLED.exec(row)) || [];
			const [label, last] = [(bold ?? plain ?? "").trim().toLowerCase(), pieces.at(-1)];
			if (label || !last) pieces.push({ label, text, whole: row, line: note.line });
			else Object.assign(last, { text: `${last.text}\n${row}`, whole: `${last.whole}\n${row}` });
		}
	}
	return pieces;
}

/** One heading may stand over several lessons, each of which begins with the same label. */
function splitAtRepeats(pieces: Piece[]): Piece[][] {
	const first = pieces.find(({ label }) => label);
	const starts = pieces.flatMap((piece, at) =>
		at === 0 || (piece !== first && piece.label === first?.label) ? at : [],
	);
	return starts.map((start, at) => pieces.slice(start, starts[at + 1]));
}

function lessonOf(heading: Heading, pieces: Piece[], line: number): Part {
	const title = heading.title.replace(DATE_OR_NUMBER, "").replace(/^[\s:：|–—-]+|[\s:：.|–—-]+$/g, "");
	const filled = pieces.filter(({ text }) => /\p{L}/u.test(text) && !/YYYY/.test(text));
	const [rule = title ? undefined : filled.at(-1)] = RULE_LABELS.flatMap((kind) =>
		filled.filter(({ label }) => kind.test(label)),
	);
	const [opening = ""] = (rule?.text ?? "").trim().split(/\n(?=\s*(?:[-*+•]\s|\d+[.)]|```|$))/);
	const bare = wordingOf(
		opening
			.replace(/^> */gm, "")
			.replace(BULLET, "")
			.replace(/\s*\n\s*/g, " "),
	).summary;
	if (filled.length === 0) return { reason: "It is empty or struck out.", line, text: heading.title };
	return {
		summary: [title, !bare.startsWith("```") && bare].filter(Boolean).join(": "),
		detail: pieces.flatMap((piece) => (piece === rule && piece.text.trim() === bare ? [] : piece.whole)).join("\n"),
		type: "workflow",
		created: dayIn(heading.title) ?? dayIn(pieces.find(({ label }) => label === "date")?.text),
		line,
	};
}

/** Gives undefined for a file that neither has such lessons nor is named for them. Its plain lists are read as usual. */
export function readLessons(source: string, isNamed: boolean): Part[] | undefined {
	const { notes } = parseMarkdown(source);
	const byHeading = Map.groupBy(notes, (note) => note.headings.at(partHeading(note) ? -2 : -1));
	const sections = [...byHeading].flatMap(([heading, own]) => (heading ? { heading, own, pieces: piecesOf(own) } : []));
	const labels = sections.flatMap(({ pieces }) => [...new Set(pieces.map(({ label }) => label))]);
	const uses = Map.groupBy(labels.filter(Boolean), (label) => label);
	// A label that several sections have is part of the file's form, in whatever language.
	const isOfForm = ({ label }: Piece): boolean => isUsual(label) || (isNamed && (uses.get(label)?.length ?? 0) > 1);
	const isLabelled = (pieces: Piece[]): boolean => pieces.filter(isOfForm).length >= Math.min(pieces.length, 2);
	if (!isNamed && !sections.some(({ pieces }) => pieces.length > 1 && isLabelled(pieces))) return undefined;

	const taken = new Set<number | undefined>();
	const lessons = sections.flatMap(({ heading, own, pieces }): Part[] => {
		const isGuide = own[0]?.headings.some(({ title }) => GUIDE.test(title));
		// Prose under the file's title, in italics or in a quote is about the file.
		const isProse =
			heading.level > 1 && own.every(({ kind }) => kind !== "item") && !/^(?:[>(_]|\*[^*])/.test(own[0]?.text ?? "");
		if (!isGuide && !isLabelled(pieces) && !(isNamed && isProse)) return [];
		for (const { line } of own) taken.add(line);
		if (isGuide) return [{ reason: "It says how to keep the file.", line: heading.line, text: heading.title }];
		return splitAtRepeats(pieces).map((one, at) => lessonOf(heading, one, (at > 0 && one[0]?.line) || heading.line));
	});
	return [
		...lessons,
		...readNotes(source, { type: "workflow", takesParagraphs: false }).filter(({ line }) => !taken.has(line)),
	];
}
