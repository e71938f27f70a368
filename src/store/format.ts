/**
 * One entry as text:
 *
 *     § hint_abc123
 *     type: workflow
 *     ---
 *     The summary, on one line
 *
 *     The detail
 *
 * The id and the header may be missing. A body line that would be read as something else (a `§`, a merge-conflict
 * marker, or a heading at the very end) is written with a backslash before it.
 */

import { createMask, type Mask } from "../base/secrets.ts";
import { hash } from "../base/strings.ts";
import {
	type Content,
	type Entry,
	idPrefix,
	isTextPart,
	START_CONFIDENCE,
	type StoreFile,
	textEntry,
} from "./entry.ts";
import { HEADER_KEYS, type Header } from "./fields.ts";
import { isKnownKey, keyOf, keySpans, type Problem, readHeader, writeHeaderLine } from "./header.ts";

const LINE_END = /\r\n?|\n/;
const RULE = /^\s*(?:-{3,}|—-?)\s*$/;
const MARKER = /^\s*§\s*(?:((?:hint|user)_[\w-]+).*|([\w.-]+)\s*|(.*))$/s;
const STRUCTURAL = /^\\*(?:\s*§|[<=>]{7})/;
/** Such a line after an entry's last paragraph belongs to the file, not to the entry. */
export const DIVIDER = /^\\*(?:#{1,6} |<!--.*-->\s*$|-{3,}\s*$)/;

const SESSION_LINE = /^session: (?=[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\r?$)/gm;
const SESSION_STAND_IN = "learned§in ";

/** The keys that change when a lesson is rated. */
export const RATING_KEYS = ["confidence", "helped", "misled", "ignored", "applied"] as const;

interface Parts {
	id?: string;
	lines: string[];
	/** The header is `lines[headerStart..headerEnd)`, and the body begins at `bodyStart`. */
	headerStart: number;
	headerEnd: number;
	bodyStart: number;
}

function split(text: string): Parts {
	const lines = text.split(LINE_END);
	const [, ownId, otherId, inlineBody] = MARKER.exec(lines[0] ?? "") ?? [];
	const id = ownId ?? otherId;
	if (inlineBody) return { lines: ["§", inlineBody, ...lines.slice(1)], headerStart: 1, headerEnd: 1, bodyStart: 1 };

	const findLine = (from: number, test: (line: string) => boolean): number => {
		const found = lines.findIndex((line, index) => index >= from && test(line));
		return found === -1 ? lines.length : found;
	};
	const first = findLine(1, (line) => line.trim() !== "");
	const opensWithRule = RULE.test(lines[first] ?? "");
	const frontMatter = opensWithRule && isKnownKey(keyOf(lines[first + 1] ?? ""));
	const headerStart = frontMatter ? first + 1 : first;
	const rule = findLine(headerStart, (line) => RULE.test(line));
	const aboveRule = lines.slice(headerStart, rule);
	const isKnown = (line: string): boolean => isKnownKey(keyOf(line));
	const isHeader = keyOf(aboveRule[0] ?? "")
		? aboveRule.some(isKnown)
		: aboveRule.filter(isKnown).length >= Math.min(aboveRule.length, 2);
	if (rule < lines.length && isHeader) {
		return { id, lines, headerStart, headerEnd: rule, bodyStart: rule + 1 };
	}
	// With no `---`, the header ends after its known keys. The last line is always body, even if it is "Error: …".
	const end = Math.min(
		findLine(first, (line) => !isKnown(line)),
		Math.max(first, lines.length - 1),
	);
	return { id, lines, headerStart: first, headerEnd: end, bodyStart: end };
}

function needsEscape(line: string, index: number, lines: string[]): boolean {
	return STRUCTURAL.test(line) || (index === lines.length - 1 && DIVIDER.test(line));
}

function bodyLines({ summary, detail }: Pick<Content, "summary" | "detail">): string[] {
	const lines = (detail.trim() ? `${summary}\n\n${detail.trimEnd()}` : summary).split(LINE_END);
	return lines.map((line, index) => (needsEscape(line, index, lines) ? `\\${line}` : line));
}

export function readEntry(text: string, file: StoreFile): { entry: Entry; problems: Problem[] } {
	if (isTextPart(file)) return { entry: textEntry(file, text), problems: [] };
	const { id, lines, headerStart, headerEnd, bodyStart } = split(text);
	const { header, problems } = readHeader(lines.slice(headerStart, headerEnd));
	const body = lines
		.slice(bodyStart)
		.map((line, index, all) => (line.startsWith("\\") && needsEscape(line, index, all) ? line.slice(1) : line));
	const summaryAt = body.findIndex((line) => line.trim() !== "");
	const detailAt = body.findIndex((line, index) => index > summaryAt && line.trim() !== "");
	const summary = body[summaryAt]?.trim() ?? "";
	const detail = detailAt === -1 ? "" : body.slice(detailAt).join("\n").trimEnd();
	const isFromUser = file === "USER.md";
	const entry: Entry = {
		type: isFromUser ? "preference" : "effective-strategy",
		tags: [],
		...header,
		confidence: isFromUser ? 1 : (header.confidence ?? START_CONFIDENCE),
		id: id ?? derivedId(file, `${summary}\n${detail}`),
		summary,
		detail,
		file,
		text,
	};
	return { entry, problems: problems.map((problem) => ({ ...problem, offset: problem.offset + headerStart })) };
}

export function derivedId(file: StoreFile, text: string): string {
	return idPrefix(file) + hash(text);
}

export function writeEntry(id: string, content: Content): string {
	const header = HEADER_KEYS.flatMap((key) => {
		const value = content[key];
		return value === undefined || value === "" ? [] : [writeHeaderLine(key, value)];
	});
	return [`§ ${id}`, ...header, "---", ...bodyLines(content)].join("\n");
}

/** Applies these changes to the entry's text and leaves the rest. A key that is given as undefined is removed. */
export function patchEntry(entry: Entry, changes: Partial<Content>): string {
	const { id, lines, headerStart, headerEnd, bodyStart } = split(entry.text);
	const header = lines.slice(headerStart, headerEnd);
	for (const key of HEADER_KEYS.filter((name) => name in changes)) {
		const value = changes[key as keyof Header];
		const line = value === undefined || value === "" ? [] : [writeHeaderLine(key, value)];
		const span = keySpans(header).findLast((candidate) => candidate.key === key);
		header.splice(span?.start ?? header.length, span ? span.end - span.start : 0, ...line);
	}
	const reworded = changes.summary !== undefined || changes.detail !== undefined;
	return [
		// A derived id is written down now, so that it outlives later changes to the text.
		id ? lines[0]?.replace(id, entry.id) : `§ ${entry.id}`,
		...lines.slice(1, headerStart),
		...header,
		bodyStart > headerEnd ? lines[headerEnd] : "---",
		...(reworded ? bodyLines({ ...entry, ...changes }) : lines.slice(bodyStart)),
	].join("\n");
}

/** For comparing two versions of an entry apart from these keys. */
export function textWithout(text: string, file: StoreFile, keys: readonly (keyof Header)[]): string {
	if (isTextPart(file)) return text;
	return patchEntry(readEntry(text, file).entry, Object.fromEntries(keys.map((key) => [key, undefined])));
}

/** All that follows the header, as it is written. */
export function bodyText(text: string): string {
	const { lines, bodyStart } = split(text);
	return lines.slice(bodyStart).join("\n");
}

/** A mask for the text of entries. It spares the id of Pi's session, which would pass for a login's by its key. */
export function createEntryMask(): Mask {
	const mask = createMask();
	return (text) => mask(text.replace(SESSION_LINE, SESSION_STAND_IN)).replaceAll(SESSION_STAND_IN, "session: ");
}
