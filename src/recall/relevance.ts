/**
 * How well a document answers a prompt, on a scale where 1 is enough to show it unasked.
 *
 * - Shared terms are the evidence, and two that stand together in both texts count extra: "cursor pagination".
 * - A prompt that covers much of the title, or of one occasion, is about it: "npm install zod" and "Use pnpm, not npm".
 * - More evidence is asked of a longer prompt, which shares more by chance. So that the point of a long one is not
 *   drowned, its opening and its close are also scored alone.
 * - One shared word can be enough in a store of a few entries. In a big one something always shares a word.
 */

import { clipMiddle, sum } from "../base/text.ts";
import { BODY_WEIGHT, type Fields, type TermIndex } from "./term-index.ts";
import { isCharacterPair, isWeak, terms, termWorth } from "./terms.ts";

const CANDIDATES = 12;
const CANDIDATES_OF_PART = 3;
const MAX_PROMPT = 6000;
const BAR = 0.88;
const TITLE_WEIGHT = 1.15;
const LENGTH_POWER = 0.35;
const MAX_LENGTH = 35;
const PART_BAR = 1.1;
const PAIR_BONUS = 0.4;
const COVERAGE_BONUS = 0.6;
const MIN_PHRASE = 1.5;
const LONE_TERM_PER_DECADE = 0.2;
const UNSEEN_PAIR = 0.3;
/** Frames in libraries and runtimes name what every program uses. */
const FOREIGN_FRAME =
	/^[ \t].*(?:node_modules|node:internal|site-packages|\.cargo\/registry|\bat (?:java|jdk|sun)\.).*$/gm;

export interface Match<T> {
	document: T;
	relevance: number;
	/** The shared terms, the most telling first. */
	terms: string[];
	/** In meaning, where that is known. */
	similarity?: number;
}

type Weigh = (term: string) => number;

interface Passage {
	terms: Set<string>;
	pairs: Set<string>;
	/** The evidence that makes a relevance of 1. */
	bar: number;
}

interface Profile {
	/** Every term, and what its place in the document is worth. */
	places: Map<string, number>;
	sequences: string[][];
	phrases: string[][];
}

function passagesOf<T>(prompt: string, index: TermIndex<T>, weigh: Weigh): Passage[] {
	const text = clipMiddle(prompt, MAX_PROMPT).replace(FOREIGN_FRAME, "");
	const sentences = text.split(/(?<=[.?!])\s+|(?<=[。？！])|\n/).filter((sentence) => sentence.trim());
	const parts = sentences.length < 3 ? [] : [sentences.slice(0, 1), sentences.slice(-2), sentences.slice(-1)];
	return [[text], ...parts].map((part, at) => {
		const found = terms(part.join("\n"));
		const distinct = new Set(found);
		const length = sum(
			Array.from(distinct, (term) => (isCharacterPair(term) && !index.has(term) ? UNSEEN_PAIR : weigh(term))),
		);
		return {
			terms: distinct,
			pairs: new Set(found.slice(1).map((term, place) => `${found[place]} ${term}`)),
			bar: BAR * Math.min(Math.max(length, 1), MAX_LENGTH) ** LENGTH_POWER * (at === 0 ? 1 : PART_BAR),
		};
	});
}

function profileOf(fields: Fields): Profile {
	const title = terms(fields.title);
	const occasions = fields.when.split(/[,;，、；]| or /).map(terms);
	const cues = [...occasions.flat(), ...terms(fields.cues)];
	const body = terms(fields.body);
	const places = new Map<string, number>();
	for (const term of body) places.set(term, BODY_WEIGHT);
	for (const term of cues) places.set(term, 1);
	for (const term of title) places.set(term, TITLE_WEIGHT);
	return {
		places,
		sequences: [title, cues, body],
		phrases: [title, ...occasions].map((phrase) => [...new Set(phrase)]),
	};
}

function evidence(profile: Profile, passage: Passage, weigh: Weigh, loneTermWorth: number): number {
	const asked = (term: string): boolean => passage.terms.has(term);
	const shared = [...profile.places.keys()].filter(asked);
	const isLone = sum(shared.filter((term) => !isWeak(term)).map(termWorth)) <= 1;
	const pairs = new Map<string, number>();
	for (const sequence of profile.sequences) {
		sequence.forEach((term, place) => {
			const next = sequence[place + 1];
			if (next && asked(term) && passage.pairs.has(`${term} ${next}`)) {
				pairs.set(`${term} ${next}`, Math.min(weigh(term), weigh(next)));
			}
		});
	}
	const covered = (phrase: string[]): number =>
		sum(phrase.filter(asked).map(weigh)) / Math.max(sum(phrase.map(weigh)), MIN_PHRASE);
	const total =
		sum(shared.map((term) => weigh(term) * (profile.places.get(term) ?? 0))) + PAIR_BONUS * sum([...pairs.values()]);
	return total * (1 + COVERAGE_BONUS * Math.max(...profile.phrases.map(covered))) * (isLone ? loneTermWorth : 1);
}

/** The documents nearest to the prompt, best first, however far that is. `more` are scored in any case. */
export function matchPrompt<T>(
	index: TermIndex<T>,
	prompt: string,
	limit: number = CANDIDATES,
	more: T[] = [],
): Match<T>[] {
	const weights = new Map<string, number>();
	const weigh: Weigh = (term) => {
		if (!weights.has(term)) weights.set(term, index.weight(term));
		return weights.get(term) ?? 0;
	};
	const passages = passagesOf(prompt, index, weigh);
	const loneTermWorth = 1 / (1 + LONE_TERM_PER_DECADE * Math.log10(Math.min(index.size, 100)));
	const match = (document: T): Match<T> => {
		const profile = profileOf(index.fieldsOf(document));
		const scores = passages.map((passage) => evidence(profile, passage, weigh, loneTermWorth) / passage.bar);
		const shared = [...profile.places.keys()].filter((term) => passages[0]?.terms.has(term));
		return { document, relevance: Math.max(...scores), terms: shared.sort((a, b) => weigh(b) - weigh(a)) };
	};
	const wanted = Math.max(limit, CANDIDATES);
	const found = passages.flatMap((passage, at) =>
		index.candidates(passage.terms, at === 0 ? wanted : CANDIDATES_OF_PART),
	);
	return [...new Set([...found, ...more])].map(match).sort((a, b) => b.relevance - a.relevance);
}
