/**
 * Scores how well a document answers a prompt. A relevance of 1 is enough to show it unasked.
 *
 *     relevance = evidence × (1 + COVERAGE_BONUS × coverage) / (1 + LENGTH_PENALTY × ln(weight of the prompt))
 *
 * - Each shared term adds its weight to the evidence: more in the title or the cues, and less in the body.
 * - A word that begins a word of the title, `when` or cues counts for most of it: "celery" matches "celerybeat".
 * - Where neither text is English, a word matches with any ending: "тёмную тему" finds "тёмная тема".
 * - Coverage is the largest share that the prompt has of the title or of one `when` phrase: "npm install zod" covers
 *   half of "Use pnpm, not npm".
 * - A long prompt needs more evidence, because it shares more terms by chance.
 * - In a small store one word of a short `when` phrase is enough: "install lodash" finds "installing packages".
 */

import { sum } from "../base/strings.ts";
import { passagesOf } from "./passages.ts";
import { baseWeight, type Fields, TermIndex } from "./term-index.ts";
import { isCommon, terms } from "./terms.ts";
import { closestForm, mayBeForeign } from "./word-forms.ts";

const CANDIDATES = 12;
const TITLE_WEIGHT = 1.15;
const BODY_WEIGHT = 0.8;
/** A word that only shares its root with the document's word counts for this much of it. */
const ROOT_WEIGHT = 0.8;
const COVERAGE_BONUS = 0.7;
const LENGTH_PENALTY = 0.52;
/** A phrase counts as at least this heavy, so that one ordinary word never covers all of it. */
const MIN_PHRASE_WEIGHT = 1.5;
/** The words of a short `when` phrase get this bonus in an empty store. It fades to nothing at `SMALL_STORE` documents. */
const SHORT_WHEN_BONUS = 0.3;
const SMALL_STORE = 25;
/** Two words that begin alike for fewer letters do so by chance. */
const SHORTEST_ROOT = 4;

export interface Match<T> {
	item: T;
	relevance: number;
	/** The shared terms, the heaviest first. */
	terms: string[];
	/** The similarity of the embeddings, where that is known. */
	similarity?: number;
}

type TermWeights = Map<string, number>;

interface DocumentTerms {
	/** Every term, with the weight of the field that it is in. */
	fieldWeights: TermWeights;
	/** The terms outside the body that are not common words. */
	keywords: string[];
	/** The title and each `when` phrase. */
	phrases: string[][];
}

function documentTerms(fields: Fields, storeSize: number): DocumentTerms {
	const title = terms(fields.title);
	const whenPhrases = fields.when.split(/[,;，、；]| or /).map(terms);
	const cues = terms(fields.cues);
	const fieldWeights: TermWeights = new Map();
	const raise = (found: string[], weight: number): void => {
		for (const term of found) fieldWeights.set(term, Math.max(weight, fieldWeights.get(term) ?? 0));
	};
	const uncommon = (found: string[]): string[] => found.filter((term) => !isCommon(term));
	const shortPhrases = whenPhrases.filter((phrase) => phrase.length <= 2);
	raise(terms(fields.body), BODY_WEIGHT);
	raise(whenPhrases.flat(), 1);
	raise([...title, ...cues], TITLE_WEIGHT);
	raise(uncommon(shortPhrases.flat()), 1 + SHORT_WHEN_BONUS * (1 - storeSize / SMALL_STORE));
	return {
		fieldWeights,
		keywords: uncommon([...title, ...whenPhrases.flat(), ...cues]),
		phrases: [title, ...whenPhrases].map((phrase) => [...new Set(phrase)]),
	};
}

/** Whether one term begins with the other, apart from a last vowel: `celeri` and `celerybeat`. */
function sharesRoot(a: string, b: string): boolean {
	if (a[0] !== b[0]) return false;
	const [shorter, longer] = a.length <= b.length ? [a, b] : [b, a];
	const root = shorter.replace(/[aeiouy]$/, "");
	return root.length >= SHORTEST_ROOT && longer.startsWith(root) && /^[a-z]+$/.test(longer);
}

/** The passage with its words in the forms that the document has them in. A form outside the body is preferred. */
function inFormsOf<T>(
	{ fieldWeights, keywords }: DocumentTerms,
	passage: TermWeights,
	index: TermIndex<T>,
): TermWeights {
	return new Map(
		Array.from(passage, ([term, weight]) => {
			const form = closestForm(term, keywords) ?? closestForm(term, [...fieldWeights.keys()]);
			return form ? [form, Math.min(weight, index.weight(form))] : [term, weight];
		}),
	);
}

/** The document's terms that the passage has, with their weights. */
function sharedTerms({ fieldWeights, keywords }: DocumentTerms, passage: TermWeights): TermWeights {
	const shared = new Map([...passage].filter(([term]) => fieldWeights.has(term)));
	if (shared.size === 0) return shared;
	for (const [term, weight] of passage) {
		if (fieldWeights.has(term) || isCommon(term)) continue;
		const keyword = keywords.find((other) => !shared.has(other) && sharesRoot(term, other));
		if (keyword) shared.set(keyword, ROOT_WEIGHT * Math.min(weight, baseWeight(keyword)));
	}
	return shared;
}

function coverageOf(phrase: string[], shared: TermWeights): number {
	const covered = sum(phrase.map((term) => shared.get(term) ?? 0));
	const whole = sum(phrase.map((term) => shared.get(term) ?? baseWeight(term)));
	return covered / Math.max(whole, MIN_PHRASE_WEIGHT);
}

function relevanceOf(document: DocumentTerms, passage: TermWeights): number {
	const shared = sharedTerms(document, passage);
	const evidence = sum(Array.from(shared, ([term, weight]) => weight * (document.fieldWeights.get(term) ?? 0)));
	const coverage = Math.max(...document.phrases.map((phrase) => coverageOf(phrase, shared)));
	const length = Math.max(sum([...passage.values()]), 1);
	return (evidence * (1 + COVERAGE_BONUS * coverage)) / (1 + LENGTH_PENALTY * Math.log(length));
}

/** The documents nearest to the prompt, best first, however far that is. Those in `more` are scored in any case. */
export function matchPrompt<T>(
	index: TermIndex<T>,
	prompt: string,
	limit: number = CANDIDATES,
	more: T[] = [],
): Match<T>[] {
	const weigh = (found: Set<string>): TermWeights => new Map(Array.from(found, (term) => [term, index.weight(term)]));
	const [promptTerms, ...ends] = passagesOf(prompt);
	const weighed = [promptTerms, ...ends].map(weigh);
	const isForeign = mayBeForeign(prompt);
	const match = (item: T): Match<T> => {
		const fields = index.fieldsOf(item);
		const document = documentTerms(fields, index.size);
		const anyForm = isForeign && mayBeForeign(`${fields.title}\n${fields.when}`);
		const passages = anyForm ? weighed.map((passage) => inFormsOf(document, passage, index)) : weighed;
		const shared = sharedTerms(document, passages[0] ?? new Map());
		return {
			item,
			relevance: Math.max(...passages.map((passage) => relevanceOf(document, passage))),
			terms: [...shared].sort((a, b) => b[1] - a[1]).map(([term]) => term),
		};
	};
	const queries = isForeign ? [promptTerms, index.formsOf(promptTerms)] : [promptTerms];
	const candidates = queries.flatMap((query) => index.candidates(query, Math.max(limit, CANDIDATES)));
	return [...new Set([...candidates, ...more])].map(match).sort((a, b) => b.relevance - a.relevance);
}

/** The documents that are at least this relevant to one of the subjects, best first. Each subject brings `each` at most. */
export function nearestTo<T>(
	subjects: string[],
	documents: readonly T[],
	fieldsOf: (document: T) => Partial<Fields>,
	{ least, each }: { least: number; each?: number },
): T[] {
	const index = new TermIndex<T>((document) => ({ title: "", when: "", cues: "", body: "", ...fieldsOf(document) }));
	index.update(documents);
	const matches = subjects.flatMap((subject) => matchPrompt(index, subject).slice(0, each));
	return bestOf(matches, least);
}

export function bestOf<T>(matches: Match<T>[], least: number): T[] {
	const ranked = matches.filter(({ relevance }) => relevance >= least).sort((a, b) => b.relevance - a.relevance);
	return [...new Set(ranked.map(({ item }) => item))];
}
