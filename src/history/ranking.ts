/**
 * Orders passages for a question. FTS5 proposes them, and here they are scored with what it does not know.
 *
 * - The base is BM25, with the length of a passage counting for half.
 * - What the user said counts double, and a command or a path counts half.
 * - Everyday words count half, and cannot make a match: "why did we choose Adyen" needs "Adyen".
 * - Words that stand near each other count again, and once more in the question's order.
 * - In a question that is not English, a word matches with any ending.
 */

import { sum } from "../base/strings.ts";
import { isCommon, terms, tokens } from "../text/terms.ts";
import { areFormsOfOneWord, SHORTEST_STEM } from "../text/word-forms.ts";
import type { Cache } from "./cache.ts";
import type { Line } from "./passages.ts";

const K1 = 1.2;
const B = 0.5;
const TYPICAL_TERMS = 100;
const SPEAKER_WEIGHTS: Record<Line["who"], number> = { user: 2, agent: 1, error: 1, attached: 0.5, call: 0.5 };
const COMMON_WEIGHT = 0.5;
/** About two sentences. */
const NEAR_TERMS = 20;
const NEAR_BONUS = 0.8;
const ORDER_BONUS = 0.3;
const MAX_WORDS = 24;
/** FTS5 scores every passage that it matches, so the most frequent words are left to the scoring here. */
const MAX_MATCHES = 3000;
const FOREIGN_LETTER = /[\u00c0-\u1fff]/;
const LONE_HAN = /^[\u3400-\u9fff]$/;

interface Word {
	/** Its place in the question. */
	place: number;
	forms: string[];
	passages: number;
	weight: number;
	isCommon: boolean;
}

/** A lone Chinese character has no term of its own, so it stands for the pairs that begin with it. */
function formsOf(term: string, isForeign: boolean, cache: Cache): string[] {
	if (LONE_HAN.test(term)) return cache.termsFrom(term);
	if (!isForeign || term.length < SHORTEST_STEM) return [term];
	return cache.termsFrom(term.slice(0, SHORTEST_STEM)).filter((form) => form === term || areFormsOfOneWord(term, form));
}

export class Query {
	/** The rarest first. Words that no session has are left out. */
	readonly #words: Word[];
	readonly #byForm: Map<string, Word>;
	readonly #needsSubject: boolean;

	constructor(text: string, cache: Cache) {
		const asked = [...new Set([...terms(text), ...tokens(text).filter((token) => LONE_HAN.test(token))])];
		const total = cache.size;
		const words = asked.map((term, place) => {
			const forms = formsOf(term, FOREIGN_LETTER.test(text), cache);
			const passages = Math.min(sum(forms.map((form) => cache.frequency(form))), total);
			const rarity = Math.log(1 + (total - passages + 0.5) / (passages + 0.5));
			return {
				place,
				forms,
				passages,
				isCommon: isCommon(term),
				weight: rarity * (isCommon(term) ? COMMON_WEIGHT : 1),
			};
		});
		this.#needsSubject = words.some((word) => !word.isCommon);
		this.#words = words
			.filter((word) => word.passages > 0)
			.sort((a, b) => b.weight - a.weight)
			.slice(0, MAX_WORDS);
		this.#byForm = new Map(this.#words.flatMap((word) => word.forms.map((form) => [form, word])));
	}

	/** Every term that counts as a match. */
	get terms(): Set<string> {
		return new Set(this.#byForm.keys());
	}

	/** The terms to find candidates by: the rare ones, and then all, in case the rare ones are in other projects. */
	get attempts(): string[][] {
		if (this.#needsSubject && this.#words.every((word) => word.isCommon)) return [];
		let matches = 0;
		const rare = this.#words.filter((word, index) => {
			matches += word.passages;
			return index === 0 || matches <= MAX_MATCHES;
		});
		const choices = rare.length < this.#words.length ? [rare, this.#words] : [rare];
		return choices.map((words) => words.flatMap((word) => word.forms)).filter((forms) => forms.length > 0);
	}

	/** The most weight that any stretch of `NEAR_TERMS` terms has. */
	#nearness(found: (Word | undefined)[]): number {
		let best = 0;
		for (const [start, first] of found.entries()) {
			if (!first) continue;
			const stretch = found.slice(start, start + NEAR_TERMS);
			const follows = stretch.filter((word, index) => word && stretch[index - 1]?.place === word.place - 1);
			const weightOf = (words: (Word | undefined)[]): number =>
				sum([...new Set(words)].map((word) => word?.weight ?? 0));
			best = Math.max(best, weightOf(stretch) + ORDER_BONUS * weightOf(follows));
		}
		return best;
	}

	/** The passage's score and its best line. Undefined when it does not match. */
	score(lines: Line[]): { score: number; best: Line } | undefined {
		const counts = new Map<Word, number>();
		let length = 0;
		let best: { line: Line; nearness: number } | undefined;
		for (const line of lines) {
			const found = terms(line.text).map((term) => this.#byForm.get(term));
			const weight = SPEAKER_WEIGHTS[line.who];
			for (const word of found) if (word) counts.set(word, (counts.get(word) ?? 0) + weight);
			length += found.length * Math.min(weight, 1);
			const nearness = this.#nearness(found) * Math.sqrt(Math.min(weight, 1));
			if (nearness > (best?.nearness ?? 0)) best = { line, nearness };
		}
		if (!best || (this.#needsSubject && counts.keys().every((word) => word.isCommon))) return undefined;
		const damping = K1 * (1 - B + (B * length) / TYPICAL_TERMS);
		const bm25 = sum(Array.from(counts, ([word, times]) => (word.weight * times * (K1 + 1)) / (times + damping)));
		return { score: bm25 + NEAR_BONUS * best.nearness, best: best.line };
	}
}
