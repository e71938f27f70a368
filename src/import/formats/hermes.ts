/** The files of Hermes Agent and pi-hermes-memory: entries between `§` lines, and STANDING.md with one rule a line. */

import type { EntryType } from "../../store/fields.ts";
import { BULLET, liveText, splitComments } from "../../text/markdown.ts";
import { dayIn, type Fact, isFact, type Owner, type Part, splitTrailingComment, wordingOf } from "../fact.ts";
import { omitComments, readNotes } from "./notes.ts";

const SEPARATOR = /^[^\S\n]*§[^\S\n]*$/m;
const CATEGORY = /^\[(failure|correction|tool-quirk|insight|preference|convention)\] +/;
const MISTAKES = ["failure", "correction", "tool-quirk"];
const LABEL = / — (?=(?:Failed|Tool state|Corrected to|Project): )/;
const PROJECT_LABEL = "Project: ";

/** A file with one entry has no separator, but the entry still has its comment. */
export function hasHermesEntries(source: string): boolean {
	if (SEPARATOR.test(source)) return true;
	const { body, comment } = splitTrailingComment(source);
	return /created=.*last=/.test(comment) && !body.includes("<!--");
}

/** The comment holds the name of the project's folder, in base64url. */
function ownerIn(comment: string): Owner | undefined {
	const encoded = /\bproject64=([\w=+/-]+?)(?:[\s,]|-->)/.exec(comment)?.[1];
	return encoded ? { by: "name", values: [Buffer.from(encoded, "base64url").toString().trim()] } : undefined;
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

/** Lines are counted from the start of the entry. */
function readEntry(entry: string, type: EntryType): Part[] {
	const { body, comment } = splitTrailingComment(entry);
	const [heading = "", title] = /^\s*#{1,6} (.*)/.exec(body) ?? [];
	const text = body.slice(heading.length).trim();
	const line = body.slice(0, body.indexOf(text, heading.length)).split("\n").length;
	const parts: Part[] =
		!text || BULLET.test(text)
			? readNotes(body, { type, takesParagraphs: true })
			: [{ ...wordingOf(text), type, line, when: title, ...(type !== "preference" && failureOf(text)) }];
	return parts.map((part) =>
		isFact(part) ? { ...part, created: part.created ?? dayIn(comment), owner: ownerIn(comment) ?? part.owner } : part,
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
	const { text, comments } = splitComments(source);
	const rules = text.split("\n").flatMap((row, index): Part[] => {
		const line = index + 1;
		if (!/[\p{L}\p{N}]/u.test(row)) return [];
		if (row.trimStart().startsWith("#")) return omitComments([{ line, text: row }]);
		const summary = liveText(row).replace(BULLET, "").trim();
		if (!summary) return [{ reason: "It is empty or struck out.", line, text: row }];
		return [{ summary, detail: "", type: "preference", line }];
	});
	return [...rules, ...omitComments(comments)];
}
