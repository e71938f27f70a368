/** An inverted index over whatever documents it is handed. Documents are told apart by identity. */

import type { Prefilter } from "./prefilter.ts";
import { searchTerms, searchTermsOfToken, termWorth } from "./search-terms.ts";
import { tokens } from "./terms.ts";

export interface Fields {
	/** What the document is about, in its author's few words. */
	title: string;
	/** The occasions that it is for, parted by commas. */
	when: string;
	/** Other words that it wants to be found by. */
	cues: string;
	body: string;
	/** From 0 to 1. It settles which of many equal documents become candidates. */
	priority?: number;
}

/** A term in the body counts for this share of one in the title or the cues. */
export const BODY_WEIGHT = 0.8;
/** Rarity is reckoned as if this many unrelated documents were there too, so it means something in a store of one. */
const IMAGINED_DOCUMENTS = 40;
/** A term in one of this many documents is as rare as can be. Beyond that, the store's size changes no score. */
const RARE = 500;
const LEAST_RARITY = 0.35;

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
	/** Each posting is a document's slot times two, plus one when the term is in the body alone. */
	readonly #postings = new Map<string, number[]>();
	readonly #listsOfToken = new Map<string, number[][]>();
	#complete?: readonly T[];

	/** With a `prefilter` it is right about that prefilter's terms only. */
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
		const { title, when, cues, body, priority = 1 } = this.fieldsOf(document);
		this.#priorities.push(priority);
		this.#post(`${title}\n${when}\n${cues}`, slot * 2);
		this.#post(body, slot * 2 + 1);
	}

	#listOf(term: string): number[] {
		if (!this.#postings.has(term)) this.#postings.set(term, []);
		return this.#postings.get(term) ?? [];
	}

	/** This runs for every word of the store before V8 has optimised it: hence one lookup a token, and no iterators. */
	#post(text: string, posting: number): void {
		const found = tokens(this.#prefilter(text));
		for (let at = 0; at < found.length; at++) {
			const token = found[at] as string;
			let lists = this.#listsOfToken.get(token);
			if (!lists) {
				lists = searchTermsOfToken(token).map((term) => this.#listOf(term));
				this.#listsOfToken.set(token, lists);
			}
			for (let next = 0; next < lists.length; next++) {
				const list = lists[next] as number[];
				if (list.length === 0 || (list[list.length - 1] as number) >> 1 !== posting >> 1) list.push(posting);
			}
		}
	}

	#remove(documents: T[]): void {
		const touched = new Set<string>();
		for (const document of documents) {
			this.#documents[this.#slots.get(document) ?? 0] = undefined;
			this.#slots.delete(document);
			const { title, when, cues, body } = this.fieldsOf(document);
			for (const term of searchTerms([title, when, cues, body].join("\n"))) touched.add(term);
		}
		if (touched.size > 0) this.#listsOfToken.clear();
		for (const term of touched) {
			const kept = this.#postings.get(term)?.filter((posting) => this.#documents[posting >> 1] !== undefined);
			if (kept?.length) this.#postings.set(term, kept);
			else this.#postings.delete(term);
		}
	}

	has(term: string): boolean {
		return this.#postings.has(term);
	}

	/** The term's worth in the language, less the more documents have it. */
	weight(term: string): number {
		const total = this.size + IMAGINED_DOCUMENTS;
		const holders = this.#postings.get(term)?.length ?? 1;
		const rarity = Math.log(total / holders) / Math.log(Math.min(total, RARE));
		return termWorth(term) * Math.min(Math.max(rarity, LEAST_RARITY), 1);
	}

	/** The `limit` documents that share the most weight with these terms, best first. */
	candidates(query: Iterable<string>, limit: number): T[] {
		const evidence = new Float64Array(this.#documents.length);
		for (const term of query) {
			const weight = this.weight(term);
			for (const posting of this.#postings.get(term) ?? []) {
				evidence[posting >> 1] = (evidence[posting >> 1] ?? 0) + (posting & 1 ? weight * BODY_WEIGHT : weight);
			}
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
