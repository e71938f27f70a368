/**
 * An entry's header: YAML, one key a line. Plain lines are read directly, which is many times faster than a YAML
 * parser and forgives what people type (`80%`, `tags: a, b`, a colon in `source`). The rest goes to the parser.
 */

import { describe } from "../base/errors.ts";
import { library } from "../base/package.ts";
import { unicodeEscape } from "../base/strings.ts";
import { writeCheck } from "./check.ts";
import { FIELDS, type Header, type RawValue, splitList } from "./fields.ts";

const KEY = /^\s*([a-z_][\w-]*)\s*[:：]/i;

export function keyOf(line: string): string | undefined {
	return KEY.exec(line)?.[1]?.toLowerCase();
}

export function isKnownKey(key: string | undefined): key is keyof Header {
	return key !== undefined && Object.hasOwn(FIELDS, key);
}

function indentOf(line: string): number {
	return line.length - line.trimStart().length;
}

interface Span {
	key: string;
	start: number;
	end: number;
}

/** Each key with the lines of its value: its own, and the indented ones or list items below it. */
export function keySpans(lines: string[]): Span[] {
	const spans: Span[] = [];
	lines.forEach((line, index) => {
		const last = spans.at(-1);
		const above = lines[last?.start ?? index] ?? "";
		const key = keyOf(line);
		const deeper = indentOf(line) > indentOf(above);
		// A stray space before a known key does not make it part of a finished value above.
		const continues = last && deeper && !(isKnownKey(key) && !/:\s*([|>][+-]?)?\s*$/.test(above));
		if (key && !continues) spans.push({ key, start: index, end: index + 1 });
		else if (last && line.trim() && (deeper || /^\s*[-\]}]/.test(line))) last.end = index + 1;
	});
	return spans;
}

/** Aliases are not resolved: `*glob` is text to whoever typed it. */
function plainValue(node: unknown): string | unknown[] | undefined {
	const { isScalar, isSeq } = library("yaml");
	if (isSeq(node)) return node.items.map((item) => (isScalar(item) ? item.value : undefined));
	return typeof node === "string" ? node : undefined;
}

function readValue(lines: string[], freeText: boolean): RawValue {
	const first = (lines[0] ?? "").replace(KEY, "").trim();
	const value =
		freeText || !first.includes("#") || /["']/.test(first) ? first : first.replace(/(?:^|\s)#\s.*/, "").trim();
	if (lines.length === 1) {
		if (!/^["'[]/.test(value)) return /^(null|~)$/.test(value) ? "" : value;
		if (/^\[[^"']*\]$/.test(value)) return freeText ? value : splitList(value.slice(1, -1), /[,，、]/);
		try {
			const json: RawValue = JSON.parse(value);
			return Array.isArray(json) ? json.map(String) : json;
		} catch {
			// What we write is JSON as well as YAML. This is somebody else's YAML.
		}
	}
	const rest = lines.slice(1);
	const source = [`key: ${value}`, ...rest.map((line) => ` ${line}`)].join("\n");
	const document = library("yaml").parseDocument(source, { schema: "failsafe" });
	const parsed = document.errors.length === 0 ? plainValue(document.get("key")) : undefined;
	if (typeof parsed === "string") return parsed.trim();
	if (parsed?.every((item) => typeof item === "string")) return parsed;
	return [value, ...rest.map((line) => line.trim())].join(" ").trim();
}

export interface Problem {
	/** Lines below the first line of the text that was read. */
	offset: number;
	message: string;
}

export function readHeader(lines: string[]): { header: Partial<Header>; problems: Problem[] } {
	const header: Record<string, unknown> = {};
	const problems: Problem[] = [];
	for (const { key, start, end } of keySpans(lines)) {
		if (!isKnownKey(key)) continue;
		const field = FIELDS[key];
		const own = lines.slice(start, end);
		const value = field.isRaw ? own.join("\n").replace(KEY, "").trimEnd() : readValue(own, field.freeText ?? false);
		if (value === "") continue;
		try {
			const read = field.read(value);
			if (read !== undefined) header[key] = read;
			else
				problems.push({ offset: start, message: `${key} "${value}" is not ${field.expected}, so the default applies` });
		} catch (error) {
			problems.push({ offset: start, message: `the ${key} is not used, and the lesson still is. ${describe(error)}` });
		}
	}
	return { header, problems };
}

function isPlain(text: string): boolean {
	return (
		/^[\p{L}\p{N}/][\p{L}\p{N}\p{M}\p{P}\p{S} ]*$/u.test(text) &&
		!/: | #|[: ]$|^(null|true|false|[\d.eE+-]+|0[xo]\w+)$/i.test(text)
	);
}

function quoted(text: string): string {
	return JSON.stringify(text).replace(/[\u007f-\u009f\u2028\u2029\uFEFF]/g, unicodeEscape);
}

/** A value is plain or it is JSON, so that reading it back needs no YAML parser. */
export function writeHeaderLine(key: keyof Header, value: NonNullable<Header[keyof Header]>): string {
	if (typeof value === "object" && !Array.isArray(value)) return `${key}: ${writeCheck(value)}`;
	if (!Array.isArray(value)) return `${key}: ${typeof value !== "string" || isPlain(value) ? value : quoted(value)}`;
	const plain = value.every((item) => isPlain(item) && !/[,，、[\]{}"']/.test(item));
	return `${key}: [${(plain ? value : value.map(quoted)).join(", ")}]`;
}
