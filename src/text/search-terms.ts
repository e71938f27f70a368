/**
 * Terms as ranking sees them, and what each is worth. Ranking may be bolder than terms.ts: no entry is merged or refused
 * on its word.
 *
 * - A short form is its long one: `db` is `database`.
 * - In Japanese a lone kanji is a word, whose forms are in the hiragana after it: 消える and 消えて.
 */

import { memoize } from "../base/strings.ts";
import { isWeak, stem, type Terms, termsBy, termsOfToken } from "./terms.ts";
import { EVERYDAY_WORDS, FILLER_WORDS, SPELLINGS } from "./words.ts";

const GROUPS = SPELLINGS.map((group) => group.map((word) => stem(word)));
const GROUP_OF = new Map(GROUPS.flatMap((group) => group.map((term) => [term, group])));
const EVERYDAY_TERMS: ReadonlySet<string> = new Set(EVERYDAY_WORDS.map((word) => stem(word)));
const HIRAGANA = /[\u3041-\u3096]/;
const LONE_KANJI = /(?<![\u3400-\u9fff])[\u3400-\u9fff](?![\u3400-\u9fff])/g;
/** Two words that begin alike for fewer letters do so by chance. */
export const SHORTEST_ROOT = 4;

/** The terms that are one term in ranking. It goes by the first. */
export function spellingsOf(term: string): string[] {
	return GROUP_OF.get(term) ?? [term];
}

export const searchTermsOfToken: (token: string) => readonly string[] = memoize((token) => {
	if (FILLER_WORDS.has(token.toLowerCase())) return [];
	const found = termsOfToken(token).map((term) => GROUP_OF.get(term)?.[0] ?? term);
	return HIRAGANA.test(token) ? [...found, ...(token.match(LONE_KANJI) ?? [])] : found;
});

export const searchTerms: Terms = termsBy(searchTermsOfToken);

/** One term begins with the other, but for a last vowel. That finds what stems miss: compounds, and other languages. */
export function areKin(a: string, b: string): boolean {
	const [shorter, longer] = a.length <= b.length ? [a, b] : [b, a];
	const root = shorter.replace(/[aeiouyаеиоуыя]$/, "");
	return root.length >= SHORTEST_ROOT && longer.startsWith(root) && /^[a-zа-я]+$/.test(longer);
}

/** Half of these pairs straddle two words, and so occur nowhere else. */
export function isCharacterPair(term: string): boolean {
	return /^[\u3400-\u9fff\uac00-\ud7af]{2}$/.test(term);
}

export function isPlain(term: string): boolean {
	return isWeak(term) || EVERYDAY_TERMS.has(term);
}

/** How much a shared term says about a shared subject. An ordinary word is 1. */
export function termWorth(term: string): number {
	if (isPlain(term) || term.length === 1) return 0.6;
	if (/^\d\d$/.test(term)) return 0.15;
	if (/^[\u3400-\u9fff]/.test(term)) return 1.3;
	// An error code, a file name or a long identifier names one thing.
	if (/^[a-z]{1,4}\d{3,}$/.test(term)) return 2;
	return /[a-z]\.[a-z]|^[a-z]{11,}$/.test(term) ? 1.5 : 1;
}
