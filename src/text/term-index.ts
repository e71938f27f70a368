/** An inverted index over whatever documents it is handed. Documents are told apart by identity. */

import type { Prefilter } from "./prefilter.ts";
import { isCommon, terms } from "./terms.ts";
import { areFormsOfOneWord, SHORTEST_STEM } from "./word-forms.ts";

export interface Fields {
	/** What the document is about, in its author's few words. */
	title: string;
	/** The situations that it is for, separated by commas. */
	when: string;
	/** Other words to find it by, such as tags and file names. */
	cues: string;
	body: string;
	/** From 0 to 1. It settles which of many equal documents become candidates. */
	priority?: number;
}

const COMMON_WEIGHT = 0.5;
const SPECIFIC_WEIGHT = 1.5;
/** A file name, a long identifier or a Chinese word names one thing: `schema.prisma`, `getuserprofil`. */
const SPECIFIC = /[a-z]\.[a-z]|^[a-z]{11,}$|^[\u3400-\u9fff]{2}/;
const ERROR_CODE_WEIGHT = 2;
const ERROR_CODE = /^[a-z]{1,4}\d{3,}$/;
/** Half of the pairs in Chinese or Korean straddle two words, so one that no document has adds little length. */
const CHARACTER_PAIR = /^[\u3400-\u9fff\uac00-\ud7af]{2}$/;
const UNKNOWN_PAIR_WEIGHT = 0.2;
/** Rarity is computed as if this many unrelated documents were there too, so that it works in a store of one. */
const IMAGINED_DOCUMENTS = 40;
/** A term in one of this many documents is as rare as can be, so scores do not sink as a large store grows. */
const RAREST = 500;
/** A term that every document has still counts for this much, so that many lessons on one subject can be found. */
const LEAST_RARITY = 0.35;

/** How much a term says about a subject in any store. An ordinary word is 1. */
export function baseWeight(term: string): number {
	if (isCommon(term)) return COMMON_WEIGHT;
	if (ERROR_CODE.test(term)) return ERROR_CODE_WEIGHT;
	return SPECIFIC.test(term) ? SPECIFIC_WEIGHT : 1;
}

function textOf({ title, when, cues, body }: Fields): string {
	return `${title}\n${when}\n${cues}\n${body}`;
}

interface Candidate<T> {
	document: T;
	evidence: number;
}

export class TermIndex<T> {
	readonly fieldsOf: (document: T) => Fields;
	readonly #prefilter: Prefilter;
	readonly #slots = new Map<T, number>();
	readonly #documents: (T | undefined)[] = [];
	readonly #priorities: number[] = [];
	/** For each term, the slots of the documents that have it. */
	readonly #postings = new Map<string, number[]>();
	#complete?: readonly T[];

	/** With a `prefilter`, only the terms that the prefilter was made for are indexed in full. */
	constructor(fieldsOf: (document: T) => Fields, prefilter: Prefilter = (text) => text) {
		this.fieldsOf = fieldsOf;
		this.#prefilter = prefilter;
	}

	get size(): number {
		return this.#slots.size;
	}

	/** Brings the index to these documents, touching only those that differ. Gives false if `deadline` came first. */
	update(documents: readonly T[], deadline: number = Number.POSITIVE_INFINITY): boolean {
		if (documents === this.#complete) return true;
		this.#complete = undefined;
		const wanted = new Set(documents);
		this.#remove([...this.#slots.keys()].filter((document) => !wanted.has(document)));
		for (const document of documents) {
			if (this.#slots.has(document)) continue;
			if (performance.now() > deadline) return false;
			this.#add(document);
		}
		this.#complete = documents;
		return true;
	}

	#add(document: T): void {
		const slot = this.#documents.push(document) - 1;
		this.#slots.set(document, slot);
		const fields = this.fieldsOf(document);
		this.#priorities.push(fields.priority ?? 1);
		for (const term of terms(this.#prefilter(textOf(fields)))) {
			const slots = this.#postings.get(term);
			if (!slots) this.#postings.set(term, [slot]);
			else if (slots.at(-1) !== slot) slots.push(slot);
		}
	}

	#remove(documents: T[]): void {
		const touched = new Set<string>();
		for (const document of documents) {
			this.#documents[this.#slots.get(document) ?? 0] = undefined;
			this.#slots.delete(document);
			for (const term of terms(textOf(this.fieldsOf(document)))) touched.add(term);
		}
		for (const term of touched) {
			const kept = this.#postings.get(term)?.filter((slot) => this.#documents[slot] !== undefined);
			if (kept?.length) this.#postings.set(term, kept);
			else this.#postings.delete(term);
		}
	}

	has(term: string): boolean {
		return this.#postings.has(term);
	}

	/** The indexed terms that are one of these words with any ending. */
	formsOf(words: Iterable<string>): string[] {
		const byStem = Map.groupBy(words, (word) => word.slice(0, SHORTEST_STEM));
		return [...this.#postings.keys()].filter((term) =>
			byStem.get(term.slice(0, SHORTEST_STEM))?.some((word) => areFormsOfOneWord(word, term)),
		);
	}

	/** The term's base weight times its inverse document frequency, which is scaled to at most 1. */
	weight(term: string): number {
		if (CHARACTER_PAIR.test(term) && !this.has(term)) return UNKNOWN_PAIR_WEIGHT;
		const total = this.size + IMAGINED_DOCUMENTS;
		const holders = this.#postings.get(term)?.length ?? 1;
		const rarity = Math.log(total / holders) / Math.log(Math.min(total, RAREST));
		return baseWeight(term) * Math.min(Math.max(rarity, LEAST_RARITY), 1);
	}

	/** The `limit` documents that share the most weight with these terms, best first. */
	candidates(query: Iterable<string>, limit: number): T[] {
		const evidence = new Float64Array(this.#documents.length);
		for (const term of query) {
			const weight = this.weight(term);
			for (const slot of this.#postings.get(term) ?? []) evidence[slot] = (evidence[slot] ?? 0) + weight;
		}
		const best: Candidate<T>[] = [];
		evidence.forEach((shared, slot) => {
			const value = shared * (1 + 0.1 * (this.#priorities[slot] ?? 0));
			const document = this.#documents[slot];
			if (value <= (best[limit - 1]?.evidence ?? 0) || document === undefined) return;
			const place = best.findIndex((candidate) => candidate.evidence < value);
			best.splice(place === -1 ? best.length : place, 0, { document, evidence: value });
			best.length = Math.min(best.length, limit);
		});
		return best.map((candidate) => candidate.document);
	}
}
