/**
 * Text as the terms that lessons, quotes and errors are compared by. The hashes of purged entries are made of these, so
 * what a text yields here is part of the stored format.
 *
 * - Word forms share a stem: "migrations" and "migrating" are `migrat`.
 * - An identifier is its parts and its whole: `apiClient.ts` is `api`, `client`, `ts` and `apiclient.ts`.
 * - Punctuation that names something stays: `C++`, `C#`.
 * - Chinese, Japanese and Korean become overlapping pairs of characters: 数据库 is 数据 and 据库.
 */

import { library } from "../base/package.ts";
import { memoize } from "../base/strings.ts";
import { HAN_PARTICLES, STOP_WORDS, WEAK_WORDS } from "./words.ts";

export const { stem } = library("porter2");

const CJK = "\\u3040-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af";
const ASCII_TOKEN = /\w+(?:[.-]\w+)*(?:\+\+|#(?!\w))?/g;
const LETTER = `[[\\p{L}\\p{N}\\p{M}_]--[${CJK}]]`;
const ANY_TOKEN = `[${CJK}]+|${LETTER}+(?:[.\\-]${LETTER}+)*(?:\\+\\+|#(?!\\w))?`;
const IS_CJK = new RegExp(`^[${CJK}]`);
const NOT_ASCII = /[^ -~\t\r\n]/;
const PART_BOUNDARY = /[._-]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const APOSTROPHE = /['’](?<=[a-z].)(?=(?:t|s|m|ve)\b)/gi;
const MAX_TOKEN = 80;

const WEAK_TERMS: ReadonlySet<string> = new Set(WEAK_WORDS.map((word) => stem(word)));
/** Compiled on first use: Unicode classes cost milliseconds that an English store need not pay. */
let anyToken: RegExp | undefined;

function pairsOf(run: string): string[] {
	if (run.length < 2) return [];
	return Array.from({ length: run.length - 1 }, (_, index) => run.slice(index, index + 2));
}

function cjkTerms(token: string): string[] {
	// Hiragana is grammar, and a katakana run is one borrowed word.
	const runs = token.match(/[\u30a1-\u30fc]+|[\u3400-\u9fff]+|[\uac00-\ud7af]+/g) ?? [];
	return runs.flatMap((run) =>
		/^[\u30a1-\u30fc]/.test(run) ? [run.replace(/ー$/, "")] : run.split(HAN_PARTICLES).flatMap(pairsOf),
	);
}

function wordTerms(word: string): string[] {
	const lower = word.toLowerCase();
	if (lower.length < 2 || STOP_WORDS.has(lower)) return [];
	if (/^[a-z]+$/.test(lower)) return [stem(lower)];
	if (!NOT_ASCII.test(lower)) return [lower];
	const bare = lower.normalize("NFD").replace(/(?<=[a-z])[\u0300-\u036f]+/g, "");
	// With no stemmer for other languages, a word's first letters stand for its forms.
	return [NOT_ASCII.test(bare) ? bare.normalize().slice(0, 6) : stem(bare)];
}

function tokenTerms(token: string): string[] {
	if (IS_CJK.test(token)) return cjkTerms(token);
	if (token.length > MAX_TOKEN) return [];
	if (/^[A-Z]?[a-z]+$/.test(token)) return wordTerms(token);
	const parts = token.split(PART_BOUNDARY).filter(Boolean);
	if (parts.length < 2) return wordTerms(parts[0] ?? "");
	const names = token.split(".").filter((name) => PART_BOUNDARY.test(name));
	const wholes = token.includes(".") ? [...names, token] : names;
	return [...parts.flatMap(wordTerms), ...wholes.flatMap((whole) => wordTerms(whole.replace(/[_-]/g, "")))];
}

export function tokens(text: string): string[] {
	if (!NOT_ASCII.test(text)) return text.replace(APOSTROPHE, "").match(ASCII_TOKEN) ?? [];
	anyToken ??= new RegExp(ANY_TOKEN, "gv");
	return text.normalize("NFKC").replace(APOSTROPHE, "").match(anyToken) ?? [];
}

export const termsOfToken: (token: string) => readonly string[] = memoize(tokenTerms);

/** A text's terms, in its order and with repeats. */
export type Terms = (text: string) => string[];

export function termsBy(ofToken: (token: string) => readonly string[]): Terms {
	return (text) => {
		const found: string[] = [];
		for (const token of tokens(text)) found.push(...ofToken(token));
		return found;
	};
}

export const terms: Terms = termsBy(termsOfToken);

export function isWeak(term: string): boolean {
	return WEAK_TERMS.has(term);
}

/** The terms that say what a text is about. */
export function subjectTerms(text: string): Set<string> {
	return new Set(terms(text).filter((term) => !isWeak(term)));
}
