/**
 * How well a document answers a prompt, on a scale where 1 is enough to show it unasked.
 *
 * - Shared terms are the evidence, and two that stand together in both texts count extra: "cursor pagination".
 * - A word that is only kin to one of the title or the cues adds less, and cannot find a document: "celerybeat".
 * - A prompt that covers much of the title, or of one occasion, is about it: "npm install zod" and "Use pnpm, not npm".
 * - More evidence is asked of a longer passage, which shares more by chance.
 * - In a small store one word of a short occasion is enough: "install a package". In a big one too many would be met.
 *
 * The index is asked about the prompt's terms only, so it need not know any others.
 */

import { sum } from "../base/strings.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { areKin, isCharacterPair, isPlain, SHORTEST_ROOT, searchTerms, termWorth } from "./search-terms.ts";
import { BODY_WEIGHT, type Fields, type TermIndex } from "./term-index.ts";

const CANDIDATES = 12;
const CANDIDATES_OF_PART = 3;
const BAR_PER_LOG_LENGTH = 0.55;
const GROWN_STORE = 25;
const SHORT_OCCASION_BONUS = 0.3;
const TITLE_WEIGHT = 1.15;
const KIN_WEIGHT = 0.8;
const PAIR_BONUS = 0.4;
const COVERAGE_BONUS = 0.7;
const MIN_PHRASE = 1.5;
const UNSEEN_PAIR = 0.2;

export interface Match<T> {
	item: T;
	relevance: number;
	/** The shared terms, the most telling first. */
	terms: string[];
	/** In meaning, where that is known. */
	similarity?: number;
}

/** A passage, weighed against one index. */
interface Question {
	weights: Map<string, number>;
	pairs: Set<string>;
	/** The terms that can have kin, by their first letters. */
	families: Map<string, string[]>;
	/** The evidence that makes a relevance of 1. */
	bar: number;
}

interface Profile {
	/** Every term, and what its place in the document is worth. */
	places: Map<string, number>;
	/** The telling terms outside the body. */
	keywords: string[];
	sequences: string[][];
	/** The title and each occasion, with the worth of each term. */
	phrases: [term: string, worth: number][][];
}

function familyOf(term: string): string {
	return term.slice(0, SHORTEST_ROOT);
}

function questionOf<T>({ terms, pairs }: Passage, index: TermIndex<T>): Question {
	const weights = new Map(Array.from(terms, (term) => [term, index.weight(term)]));
	const lengths = Array.from(weights, ([term, weight]) =>
		isCharacterPair(term) && !index.has(term) ? UNSEEN_PAIR : weight,
	);
	const telling = [...terms].filter((term) => !isPlain(term));
	const bar = 1 + BAR_PER_LOG_LENGTH * Math.log(Math.max(sum(lengths), 1));
	return { weights, pairs, families: Map.groupBy(telling, familyOf), bar };
}

function profileOf(fields: Fields, storeSize: number): Profile {
	const title = searchTerms(fields.title);
	const occasions = fields.when.split(/[,;，、；]| or /).map(searchTerms);
	const tags = searchTerms(fields.cues);
	const cues = [...occasions.flat(), ...tags];
	const body = searchTerms(fields.body);
	const places = new Map<string, number>();
	for (const term of body) places.set(term, BODY_WEIGHT);
	for (const term of cues) places.set(term, 1);
	for (const term of [...title, ...tags]) places.set(term, TITLE_WEIGHT);
	const bonus = SHORT_OCCASION_BONUS * Math.max(1 - storeSize / GROWN_STORE, 0);
	for (const term of occasions.filter((occasion) => occasion.length <= 2).flat()) {
		if (!isPlain(term)) places.set(term, Math.max(1 + bonus, places.get(term) ?? 0));
	}
	return {
		places,
		keywords: [...title, ...cues].filter((term) => !isPlain(term)),
		sequences: [title, cues, body],
		phrases: [title, ...occasions].map((phrase) => Array.from(new Set(phrase), (term) => [term, termWorth(term)])),
	};
}

/** The keywords that the question has only a kin word for, and the weight of each. */
function kinOf({ places, keywords }: Profile, { weights, families }: Question): Map<string, number> {
	const kin = new Map<string, [keyword: string, weight: number]>();
	for (const keyword of keywords) {
		if (weights.has(keyword)) continue;
		const term = families.get(familyOf(keyword))?.find((other) => !places.has(other) && areKin(other, keyword));
		if (term && !kin.has(term))
			kin.set(term, [keyword, KIN_WEIGHT * Math.min(weights.get(term) ?? 0, termWorth(keyword))]);
	}
	return new Map(kin.values());
}

function pairEvidence({ sequences }: Profile, { weights, pairs }: Question): number {
	const shared = new Map<string, number>();
	for (const sequence of sequences) {
		sequence.forEach((term, place) => {
			const next = sequence[place + 1] ?? "";
			const weight = Math.min(weights.get(term) ?? 0, weights.get(next) ?? 0);
			if (weight > 0 && pairs.has(`${term} ${next}`)) shared.set(`${term} ${next}`, weight);
		});
	}
	return PAIR_BONUS * sum([...shared.values()]);
}

/** From 0 to 1: how much of its best-covered phrase the question has. */
function coverage({ phrases }: Profile, { weights }: Question, kin: Map<string, number>): number {
	const shares = phrases.map((phrase) => {
		const covered = sum(phrase.map(([term]) => weights.get(term) ?? kin.get(term) ?? 0));
		return covered / Math.max(sum(phrase.map(([term, worth]) => weights.get(term) ?? worth)), MIN_PHRASE);
	});
	return Math.max(...shares);
}

function sharedTerms({ places }: Profile, { weights }: Question): string[] {
	return [...places.keys()].filter((term) => weights.has(term));
}

function relevanceOf(profile: Profile, question: Question): number {
	const shared = sharedTerms(profile, question);
	if (shared.length === 0) return 0;
	const direct = sum(shared.map((term) => (question.weights.get(term) ?? 0) * (profile.places.get(term) ?? 0)));
	const kin = kinOf(profile, question);
	const evidence = direct + sum([...kin.values()]) + pairEvidence(profile, question);
	return (evidence * (1 + COVERAGE_BONUS * coverage(profile, question, kin))) / question.bar;
}

/** The documents nearest to the prompt, best first, however far that is. `more` are scored in any case. */
export function matchPrompt<T>(
	index: TermIndex<T>,
	prompt: string,
	limit: number = CANDIDATES,
	more: T[] = [],
): Match<T>[] {
	const [text, ...ends] = passagesOf(prompt);
	const whole = questionOf(text, index);
	const questions = [whole, ...ends.map((passage) => questionOf(passage, index))];
	const weightOf = (term: string): number => whole.weights.get(term) ?? 0;
	const match = (item: T): Match<T> => {
		const profile = profileOf(index.fieldsOf(item), index.size);
		return {
			item,
			relevance: Math.max(...questions.map((question) => relevanceOf(profile, question))),
			terms: sharedTerms(profile, whole).sort((a, b) => weightOf(b) - weightOf(a)),
		};
	};
	const found = [
		...index.candidates(text.terms, Math.max(limit, CANDIDATES)),
		...ends.flatMap((passage) => index.candidates(passage.terms, CANDIDATES_OF_PART)),
	];
	return [...new Set([...found, ...more])].map(match).sort((a, b) => b.relevance - a.relevance);
}
