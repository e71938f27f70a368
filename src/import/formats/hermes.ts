/** The files of Hermes Agent and pi-hermes-memory: entries between `§` lines, and STANDING.md with one rule a line. */

import { blocksOf } from "../../markdown/blocks.ts";
import { BULLET } from "../../markdown/lines.ts";
import { liveText } from "../../markdown/notes.ts";
import type { EntryType } from "../../store/fields.ts";
import { dayIn, type Fact, isFact, ownerIn, type Part, splitTrailingComment, wordingOf } from "../fact.ts";
import { COMMENT, omitAll, readNotes, STAMP } from "./notes.ts";

const SEPARATOR = /^[^\S\n]*§[^\S\n]*$/m;
const METADATA = /<!-- *created=[^<>,\n]*, *last=[^<>\n]*-->/g;
const CATEGORY = /^\[(failure|correction|tool-quirk|insight|preference|convention)\] +/;
const MISTAKES = ["failure", "correction", "tool-quirk"];
const LABEL = / — (?=(?:Failed|Tool state|Corrected to|Project): )/;
const PROJECT_LABEL = "Project: ";

/** A file with one entry has no separator, but the entry still has its comment. */
export function hasHermesEntries(source: string): boolean {
	if (SEPARATOR.test(source)) return true;
	return source.match(METADATA)?.length === 1 && !STAMP.test(source);
}

/** An entry of failures.md reads `[category] text — Failed: why — Corrected to: what`. */
function failureOf(text: string): Partial<Fact> {
	const [mark, category = ""] = CATEGORY.exec(text) ?? [];
	if (!mark) return {};
	const [lesson = "", ...labelled] = text.slice(mark.length).split(LABEL);
	const project = labelled.find((line) => line.startsWith(PROJECT_LABEL));
	return {
		...wordingOf([lesson, ...labelled.filter((line) => line !== project)].join("\n")),
		type: MISTAKES.includes(category) ? "common-error" : "workflow",
		tags: [category],
		formerly: wordingOf(text),
		owner: project ? { by: "name", values: [project.slice(PROJECT_LABEL.length).trim()] } : undefined,
	};
}

/** The tool's comment ends an entry, unless someone has typed on after it. */
function splitMetadata(entry: string): { body: string; comment: string } {
	const [comment, another] = entry.match(METADATA) ?? [];
	return comment && !another ? { body: entry.replace(comment, ""), comment } : splitTrailingComment(entry);
}

/** Lines are counted from the start of the entry. */
function readEntry(entry: string, type: EntryType): Part[] {
	const { body, comment } = splitMetadata(entry);
	const [heading = "", title] = /^\s*#{1,6} (.*)/.exec(body) ?? [];
	const text = body.slice(heading.length).trim();
	const line = body.slice(0, body.indexOf(text, heading.length)).split("\n").length;
	const parts: Part[] =
		!text || BULLET.test(text)
			? readNotes(body, { type, takesParagraphs: true })
			: [{ ...wordingOf(text), type, line, when: title, ...(type !== "preference" && failureOf(text)) }];
	return parts.map((part) =>
		isFact(part) ? { ...part, created: part.created ?? dayIn(comment), owner: part.owner ?? ownerIn(comment) } : part,
	);
}

export function readHermes(source: string, type: EntryType): Part[] {
	let linesBefore = 0;
	return source.split(SEPARATOR).flatMap((entry) => {
		const parts = readEntry(entry, type).map((part) => ({ ...part, line: linesBefore + (part.line ?? 1) }));
		linesBefore += entry.split("\n").length - 1;
		return parts;
	});
}

export function readStanding(source: string): Part[] {
	const comments = blocksOf(source).filter(({ kind }) => kind === "comment");
	// A comment's line ends stay, so that the rules below it keep their numbers.
	const text = comments.reduceRight(
		(rest, { start, end, text }) => rest.slice(0, start) + text.replace(/[^\n]+/g, "") + rest.slice(end),
		source,
	);
	const rules = text.split("\n").flatMap((row, index): Part[] => {
		const line = index + 1;
		if (!/[\p{L}\p{N}]/u.test(row)) return [];
		if (row.trimStart().startsWith("#")) return [{ reason: COMMENT, line, text: row }];
		const summary = liveText(row).replace(BULLET, "").trim();
		if (!summary) return [{ reason: "It is empty or struck out.", line, text: row }];
		return [{ summary, detail: "", type: "preference", line }];
	});
	return [...rules, ...omitAll(COMMENT, comments)];
}
