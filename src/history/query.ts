/**
 * Turns a question into a query for FTS5, which ranks passages by BM25.
 *
 * - Everyday words count half, and cannot make a match: "why did we choose Adyen" needs "Adyen".
 * - Neighbouring words of the question count again where they stand near each other.
 * - In a question that is not English, a word matches with any ending.
 */

import { isWithin, type Period } from "../base/period.ts";
import { isCommon, terms, tokens } from "../text/terms.ts";
import { areFormsOfOneWord, FOREIGN_LETTER, SHORTEST_STEM } from "../text/word-forms.ts";
import type { Cache } from "./cache.ts";
import type { Line } from "./passages.ts";

/** About two sentences. */
const NEAR_TERMS = 20;
const MAX_TERMS = 200;
/** FTS5 scores every passage that it matches, so a subject that more passages have is not enough at first. */
const FREQUENT = 1000;
/** A command or a path says less than a sentence with the same words. */
const CALL_WEIGHT = 0.7;
const LONE_HAN = /^[\u3400-\u9fff]$/;

export interface Query {
	/** Every term that counts as a match. */
	terms: string[];
	/** A passage needs one of these. */
	subjects: string[];
}

/** A lone Chinese character has no term of its own, so it stands for the pairs that begin with it. */
function formsOf(term: string, isForeign: boolean, cache: Cache): string[] {
	if (LONE_HAN.test(term)) return cache.termsFrom(term);
	if (!isForeign || term.length < SHORTEST_STEM) return [term];
	return cache.termsFrom(term.slice(0, SHORTEST_STEM)).filter((form) => form === term || areFormsOfOneWord(term, form));
}

export function queryFor(text: string, cache: Cache): Query {
	const asked = [...new Set([...terms(text), ...tokens(text).filter((token) => LONE_HAN.test(token))])];
	const isForeign = FOREIGN_LETTER.test(text);
	const found = asked.flatMap((term) => formsOf(term, isForeign, cache)).slice(0, MAX_TERMS);
	return { terms: found, subjects: asked.every(isCommon) ? found : found.filter((term) => !isCommon(term)) };
}

/**
 * The FTS5 queries to try: for the rare subjects, and then for all, in case the rare ones are in other projects. BM25
 * adds up all that a query names, so a subject, which is named twice, counts double.
 */
export function attemptsFor({ terms, subjects }: Query, cache: Cache): string[] {
	const quoted = (term: string): string => `"${term.replaceAll('"', '""')}"`;
	const rare = new Set(terms.filter((term) => cache.frequency(term) <= FREQUENT));
	const pairs = terms.slice(1).map((term, index) => [terms[index] ?? "", term]);
	const near = pairs
		.filter((pair) => pair.some((term) => rare.has(term)))
		.map((pair) => `NEAR(${pair.map(quoted).join(" ")}, ${NEAR_TERMS})`);
	return [subjects.filter((term) => rare.has(term)), subjects]
		.filter((needed) => needed.length > 0)
		.map((needed) => `(${needed.map(quoted).join(" OR ")}) AND (${[...terms.map(quoted), ...near].join(" OR ")})`);
}

/** The period's line that has most of the query. Undefined when none has a subject. */
export function bestLine(query: Query, lines: Line[], period?: Period): Line | undefined {
	const scored = lines.flatMap((line) => {
		const own = new Set(terms(line.text));
		const shared = (some: string[]): number => some.filter((term) => own.has(term)).length;
		const weight = line.who === "call" ? CALL_WEIGHT : 1;
		const isMatch = shared(query.subjects) > 0 && isWithin(line.at, period);
		return isMatch ? { line, score: (shared(query.subjects) + shared(query.terms)) * weight } : [];
	});
	return scored.sort((a, b) => b.score - a.score)[0]?.line;
}
