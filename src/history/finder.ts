/** Finds exchanges in the cache: by words, by date or by reference. */

import { isWithin, type Period } from "../base/period.ts";
import { hash } from "../base/strings.ts";
import { REFERENCE } from "../recall/question.ts";
import type { Cache, CachedFile, Place } from "./cache.ts";
import type { Line } from "./passages.ts";
import { attemptsFor, bestLine, queryFor } from "./query.ts";

/** A result with less than this share of the best one's score is noise beside it. */
const LEAST_SHARE = 0.2;
/** Passages on either side of a reference. */
const AROUND = 12;

export interface Hit {
	file: CachedFile;
	abandoned: boolean;
	/** The exchange, or for a reference all that is around it. */
	lines: Line[];
	/** The one among them that was found. */
	focus: Line;
}

export interface Found {
	kind: "words" | "latest" | "reference";
	hits: Hit[];
	/** The terms that count as a match. */
	terms: Set<string>;
}

export function referenceTo({ session }: CachedFile, { at }: Line): string {
	return `past_${at.toString(36)}_${hash(session, 4)}`;
}

export function isNamedIn(query: string, { session }: CachedFile): boolean {
	return REFERENCE.exec(query)?.[2] === hash(session, 4);
}

export class Finder {
	readonly #cache: Cache;
	readonly #files: Map<number, CachedFile>;
	/** The times of the turns that the model has before it, which are never results. */
	readonly #inContext: ReadonlySet<number>;

	constructor(cache: Cache, files: CachedFile[], inContext: ReadonlySet<number>) {
		this.#cache = cache;
		this.#files = new Map(files.map((file) => [file.id, file]));
		this.#inContext = inContext;
	}

	find(query: string, period: Period | undefined, limit: number): Found {
		if (REFERENCE.test(query)) return this.#around(query);
		return query ? this.#byWords(query, period, limit) : this.#latest(period, limit);
	}

	/** The first place of each exchange that is not in the context, so a fork's copy gives way to the original. */
	#onePerExchange<T extends Place>(places: T[]): T[] {
		const outside = places.filter(({ since, until }) => !this.#inContext.has(since) || !this.#inContext.has(until));
		return [...Map.groupBy(outside, (place) => place.exchange).values()].flatMap((same) => same.slice(0, 1));
	}

	/** The lines of the place's exchange, or with `reach` of that many passages on either side. */
	#hit(place: Place, focusOf: (lines: Line[]) => Line | undefined, reach: number = 0): Hit[] {
		const file = this.#files.get(place.file);
		const lines = this.#cache.linesAround(place, reach).filter(({ at }) => !this.#inContext.has(at));
		const focus = focusOf(lines.filter(({ at }) => place.since <= at && at <= place.until));
		return file && focus ? [{ file, abandoned: place.abandoned === 1, lines, focus }] : [];
	}

	#byWords(text: string, period: Period | undefined, limit: number): Found {
		const query = queryFor(text, this.#cache);
		const terms = new Set(query.terms);
		const focusOf = (lines: Line[]): Line | undefined => bestLine(query, lines, period);
		for (const attempt of attemptsFor(query, this.#cache)) {
			const hits = this.#onePerExchange(this.#cache.matching(attempt, [...this.#files.keys()], period))
				.values()
				.flatMap(({ score, ...place }) => this.#hit(place, focusOf).map((hit) => ({ ...hit, score })))
				.take(limit)
				.toArray();
			const [best] = hits;
			if (best) return { kind: "words", hits: hits.filter(({ score }) => score >= LEAST_SHARE * best.score), terms };
		}
		return { kind: "words", hits: [], terms };
	}

	/** Sessions take turns to give the exchange in which most was done, so that each has its say. Newest first. */
	#latest(period: Period | undefined, limit: number): Found {
		const exchanges = this.#onePerExchange(this.#cache.latest([...this.#files.keys()], period));
		const hits = [...Map.groupBy(exchanges, (place) => place.file).values()]
			.slice(0, period ? limit : Math.ceil(limit / 3))
			.flatMap((own) => own.sort((a, b) => b.size - a.size).map((place, round) => ({ place, round })))
			.sort((a, b) => a.round - b.round)
			.slice(0, limit)
			.flatMap(({ place }) => this.#hit(place, (lines) => lines.find(({ at }) => isWithin(at, period))))
			.sort((a, b) => b.focus.at - a.focus.at);
		return { kind: "latest", hits, terms: new Set() };
	}

	/** Words beside the reference choose the part of a long message that is shown. */
	#around(query: string): Found {
		const at = Number.parseInt(REFERENCE.exec(query)?.[1] ?? "", 36);
		const hits = this.#cache
			.placesAt([...this.#files.keys()], at)
			.flatMap((place) =>
				this.#hit(place, (lines) => lines.find((line) => line.at === at), place.abandoned ? 0 : AROUND),
			);
		const { terms } = queryFor(query.replace(REFERENCE, ""), this.#cache);
		return { kind: "reference", hits: hits.slice(0, 1), terms: new Set(terms) };
	}
}
