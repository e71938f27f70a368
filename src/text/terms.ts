/**
 * Splits text into the terms that prompts, lessons and errors are compared by.
 *
 * - Word forms share a stem: "migrations" and "migrating" are `migrat`.
 * - A short form becomes its long one: `db` is `database`.
 * - An identifier is its parts and its whole: `apiClient.ts` is `api`, `client`, `ts` and `apiclient.ts`.
 * - Punctuation that names something stays: `C++`, `C#`.
 * - Accents and the Arabic article are dropped: "café" is `cafe`, and "тёмная" is `темная`.
 * - Thai, Lao, Khmer and Burmese have no spaces, and are split by the dictionaries of `Intl.Segmenter`.
 * - Chinese, Japanese and Korean become overlapping pairs of characters: 数据库 is 数据 and 据库.
 * - In Japanese a lone kanji is a term too, because its endings are in hiragana: 消える and 消えて share 消.
 */

import { library } from "../base/package.ts";
import { memoize } from "../base/strings.ts";
import { EVERYDAY_WORDS, HAN_PARTICLES, SPELLINGS, STOP_WORDS, WEAK_WORDS } from "./words.ts";

const { stem } = library("porter2");

const CJK = "\\u3040-\\u30fa\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af";
const ASCII_TOKEN = /\w+(?:[.-]\w+)*(?:\+\+|#(?!\w))?/g;
const LETTER = `[[\\p{L}\\p{N}\\p{M}_]--[${CJK}]]`;
const ANY_TOKEN = `[${CJK}]+|${LETTER}+(?:[.\\-]${LETTER}+)*(?:\\+\\+|#(?!\\w))?`;
const IS_CJK = new RegExp(`^[${CJK}]`);
const NOT_ASCII = /[^ -~\t\r\n]/;
const PART_BOUNDARY = /[._-]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const APOSTROPHE = /['’](?<=[a-z].)(?=(?:t|s|m|ve)\b)/gi;
const HIRAGANA = /[\u3041-\u3096]/;
const LONE_KANJI = /(?<![\u3400-\u9fff])[\u3400-\u9fff](?![\u3400-\u9fff])/g;
/** A run is cut at 500 characters, because the segmenter's time grows with the square of the length. */
const UNSPACED_RUN = /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,500}/g;
const ACCENT = /[\u0300-\u036f]|[\u064b-\u0655]/g;
const ARABIC_ARTICLE = /^(?:[وفبك]?ال|لل)(?=...)/;
const MAX_TOKEN = 80;

const stems = (words: readonly string[]): string[] => words.map((word) => stem(word));
const WEAK_TERMS: ReadonlySet<string> = new Set(stems(WEAK_WORDS));
const EVERYDAY_TERMS: ReadonlySet<string> = new Set(stems(EVERYDAY_WORDS));
const LONG_FORMS = new Map(SPELLINGS.map(stems).flatMap((group) => group.map((term) => [term, group[0] ?? term])));
/** Both are made on first use, because they cost milliseconds that an English store need not pay. */
let anyToken: RegExp | undefined;
let segmenter: Intl.Segmenter | undefined;

function withSpaces(run: string): string {
	segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
	return ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(" ")} `;
}

function pairsOf(run: string): string[] {
	return Array.from(run.slice(1), (second, index) => run[index] + second);
}

function cjkTerms(token: string): string[] {
	// Hiragana is grammar, and a katakana run is one borrowed word.
	const runs = token.match(/[\u30a1-\u30fc]+|[\u3400-\u9fff]+|[\uac00-\ud7af]+/g) ?? [];
	const found = runs.flatMap((run) =>
		/^[\u30a1-\u30fc]/.test(run) ? [run.replace(/ー$/, "")] : run.split(HAN_PARTICLES).flatMap(pairsOf),
	);
	return HIRAGANA.test(token) ? [...found, ...(token.match(LONE_KANJI) ?? [])] : found;
}

function wordTerms(word: string): string[] {
	const lower = word.toLowerCase();
	if (lower.length < 2 || STOP_WORDS.has(lower)) return [];
	if (/^[a-z]+$/.test(lower)) return [stem(lower)];
	if (!NOT_ASCII.test(lower)) return [lower];
	const bare = lower.normalize("NFD").replace(ACCENT, "");
	return [NOT_ASCII.test(bare) ? bare.normalize().replace(ARABIC_ARTICLE, "") : stem(bare)];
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
	// Spaces come first, because NFKC takes apart Thai vowels that the dictionary needs whole.
	return text.replace(UNSPACED_RUN, withSpaces).normalize("NFKC").replace(APOSTROPHE, "").match(anyToken) ?? [];
}

/** Every listed spelling of the terms that begin with `start`: `db` for "data". */
export function spellingsOf(start: string): string[] {
	return [...LONG_FORMS].filter(([, long]) => long.startsWith(start)).map(([spelling]) => spelling);
}

export const termsOfToken: (token: string) => readonly string[] = memoize((token) =>
	tokenTerms(token).map((term) => LONG_FORMS.get(term) ?? term),
);

/** A text's terms, in its order and with repeats. */
export function terms(text: string): string[] {
	const found: string[] = [];
	for (const token of tokens(text)) found.push(...termsOfToken(token));
	return found;
}

/** Whether the term occurs in any programming task, as "fix" and "file" do. */
export function isWeak(term: string): boolean {
	return WEAK_TERMS.has(term);
}

/** Whether the term is weak or is everyday speech, as "continue" and "morning" are. */
export function isCommon(term: string): boolean {
	return isWeak(term) || EVERYDAY_TERMS.has(term);
}

/** The terms that say what a text is about. */
export function subjectTerms(text: string): Set<string> {
	return new Set(terms(text).filter((term) => !isWeak(term)));
}
