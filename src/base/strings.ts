import { createHash } from "node:crypto";
import { stripVTControlCharacters } from "node:util";
import { cached } from "./objects.ts";

/** Matches controls, direction overrides, byte-order marks and tag characters. A flag emoji's tags are kept. */
const INVISIBLE =
	/(\u{1F3F4}[\u{E0061}-\u{E007A}]{4,6}\u{E007F})|[^\P{Cc}\n\t]|[\uFEFF\u202A-\u202E\u2066-\u2069\u{E0000}-\u{E007F}]/gu;

/** Makes text safe for a terminal and a prompt, with `\n` as its only line end. */
export function printable(text: string): string {
	return stripVTControlCharacters(text.replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n"))
		.replace(INVISIBLE, "$1")
		.toWellFormed();
}

export function oneLine(text: string): string {
	return printable(text).replace(/\s+/g, " ").trim();
}

export function clip(text: string, limit: number): string {
	return text.length <= limit ? text : `${text.slice(0, Math.max(0, limit - 1)).toWellFormed()}…`;
}

/** Keeps both ends, because the question in a paste and the cause of a failure are usually at one of them. */
export function clipMiddle(text: string, limit: number): string {
	if (text.length <= limit) return text;
	const half = Math.max(1, Math.floor(limit / 2));
	return `${text.slice(0, half)} […${text.length - 2 * half} characters cut…] ${text.slice(-half)}`.toWellFormed();
}

/** Indents all lines but the first, so that none of them can pass for a heading of ours. */
export function indentContinuation(text: string): string {
	return text.replaceAll("\n", "\n  ");
}

/** Pieces of a message, in lists of any depth. One that does not apply is written as `condition && text`. */
export type Pieces = string | false | 0 | null | undefined | readonly Pieces[];

/** The pieces that apply and are not empty. */
export function present(...pieces: Pieces[]): string[] {
	return (pieces as unknown[]).flat(Infinity).filter(Boolean) as string[];
}

export function joinLines(...pieces: Pieces[]): string {
	return present(pieces).join("\n");
}

export function joinParagraphs(...pieces: Pieces[]): string {
	return present(pieces).join("\n\n");
}

/** A character as JSON and YAML escape it. */
export function unicodeEscape(character: string): string {
	return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

export function hash(text: string, length: number = 10): string {
	return createHash("sha256").update(text).digest("hex").slice(0, length);
}

export function count(amount: number, singular: string, plural: string = `${singular}s`): string {
	return `${amount.toLocaleString("en-US")} ${amount === 1 ? singular : plural}`;
}

export function percent(share: number): string {
	return `${Math.round(share * 100)}%`;
}

export function sum(numbers: number[]): number {
	return numbers.reduce((total, value) => total + value, 0);
}

/** The leading items whose sizes add up to `budget` at most. */
export function takeWithin<T>(items: readonly T[], budget: number, size: (item: T) => number): T[] {
	let left = budget;
	const overflow = items.findIndex((item) => {
		left -= size(item);
		return left < 0;
	});
	return items.slice(0, overflow === -1 ? undefined : overflow);
}

const MEMO_SIZE = 50_000;

/** Caches the results of a pure function. The cache is emptied when it is full. */
export function memoize<T>(compute: (text: string) => T): (text: string) => T {
	const cache = new Map<string, T>();
	return (text) => {
		if (cache.size >= MEMO_SIZE) cache.clear();
		return cached(cache, text, () => compute(text));
	};
}

/** Tries a sticky pattern at one place in the text. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
	pattern.lastIndex = at;
	return pattern.exec(text);
}
