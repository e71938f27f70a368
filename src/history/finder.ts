/** Finds exchanges in the cache: by words, by date or by reference. */

import { isWithin, type Period } from "../base/period.ts";
import { hash, sum } from "../base/strings.ts";
import { REFERENCE } from "../recall/question.ts";
import type { Cache, CachedFile, Place } from "./cache.ts";
import type { Line } from "./passages.ts";
import { Query } from "./ranking.ts";

/** FTS5 proposes many, because forks repeat passages and some are still in the context. */
const PROPOSED = 200;
/** This many more than were asked for are unpacked and scored. */
const SCORED = 12;
const SCORED_PER_EXCHANGE = 3;
/** A result with less than this share of the best one's score is noise beside it. */
const LEAST_SHARE = 0.3;
const ABANDONED_WEIGHT = 0.8;
const LATEST_PASSAGES = 2000;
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
	/** The terms that matched. */
	terms: Set<string>;
}

export function referenceTo({ session }: CachedFile, { at }: Line): string {
	return `past_${at.toString(36)}_${hash(session, 4)}`;
}

export function isNamedIn(query: string, { session }: CachedFile): boolean {
	return REFERENCE.exec(query)?.[2] === hash(session, 4);
}

/** Keeps the order of the items. */
function atMostPerExchange<T extends { exchange: string }>(most: number, items: T[]): T[] {
	const groups = Map.groupBy(items, (item) => item.exchange);
	return items.filter((item) => groups.get(item.exchange)?.slice(0, most).includes(item));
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

	#lines(place: Place, period?: Period): Line[] {
		return this.#cache.linesAt(place).filter(({ at }) => !this.#inContext.has(at) && isWithin(at, period));
	}

	/** A fork's copy gives way to the original, unless the original went on another way. */
	#withoutCopies<T extends Place>(places: T[]): T[] {
		const began = (place: Place): number => this.#files.get(place.file)?.began ?? 0;
		const copies = Map.groupBy(places, ({ exchange, since, until }) => `${exchange} ${since} ${until}`);
		return [...copies.values()]
			.flatMap((same) => same.sort((a, b) => a.abandoned - b.abandoned || began(a) - began(b)).slice(0, 1))
			.filter(({ since, until }) => !this.#inContext.has(since) || !this.#inContext.has(until));
	}

	#hit(place: Place, places: Place[], isFocus: (line: Line) => boolean): Hit[] {
		const file = this.#files.get(place.file);
		const lines = places.flatMap((other) => this.#lines(other));
		const focus = lines.find(isFocus);
		return file && focus ? [{ file, abandoned: place.abandoned === 1, lines, focus }] : [];
	}

	#exchangeOf(place: Place): Place[] {
		return this.#cache.placesIn(place.file).filter(({ exchange }) => exchange === place.exchange);
	}

	#byWords(text: string, period: Period | undefined, limit: number): Found {
		const query = new Query(text, this.#cache);
		for (const anyOf of query.attempts) {
			const proposed = this.#cache.matching(anyOf, [...this.#files.keys()], period, PROPOSED);
			const scored = atMostPerExchange(SCORED_PER_EXCHANGE, this.#withoutCopies(proposed))
				.slice(0, SCORED + limit)
				.flatMap((place) => {
					const match = query.score(this.#lines(place, period));
					return match ? { ...place, ...match, score: match.score * (place.abandoned ? ABANDONED_WEIGHT : 1) } : [];
				})
				.sort((a, b) => b.score - a.score || b.until - a.until);
			const hits = atMostPerExchange(1, scored)
				.filter(({ score }) => score >= LEAST_SHARE * (scored[0]?.score ?? 0))
				.slice(0, limit)
				.flatMap(({ best, ...place }) =>
					this.#hit(place, this.#exchangeOf(place), ({ at, text }) => at === best.at && text === best.text),
				);
			if (hits.length > 0) return { kind: "words", hits, terms: query.terms };
		}
		return { kind: "words", hits: [], terms: new Set() };
	}

	/** Sessions take turns to give the exchange in which most was done, so that each has its say. Newest first. */
	#latest(period: Period | undefined, limit: number): Found {
		const places = this.#withoutCopies(this.#cache.latest([...this.#files.keys()], period, LATEST_PASSAGES));
		const exchanges = [...Map.groupBy(places, (place) => place.exchange).values()].flatMap((parts) =>
			parts.slice(0, 1).map((place) => ({ ...place, size: sum(parts.map((part) => part.size)) })),
		);
		const kept = exchanges.filter((place) => !place.abandoned);
		const sessions = [...Map.groupBy(kept, (place) => place.file).values()].slice(
			0,
			period ? limit : Math.ceil(limit / 3),
		);
		const hits = sessions
			.flatMap((own) => own.sort((a, b) => b.size - a.size).map((place, round) => ({ place, round })))
			.sort((a, b) => a.round - b.round)
			.slice(0, limit)
			.flatMap(({ place }) => this.#hit(place, this.#exchangeOf(place), ({ at }) => isWithin(at, period)))
			.sort((a, b) => b.focus.at - a.focus.at);
		return { kind: "latest", hits, terms: new Set() };
	}

	/** Words beside the reference choose the part of a long message that is shown. */
	#around(query: string): Found {
		const at = Number.parseInt(REFERENCE.exec(query)?.[1] ?? "", 36);
		const hits = [...this.#files.keys()].flatMap((file) => {
			const places = this.#cache.placesIn(file);
			const place = places.find(
				(one) => one.since <= at && at <= one.until && this.#lines(one).some((line) => line.at === at),
			);
			if (!place) return [];
			const isNear = (other: Place): boolean =>
				place.abandoned
					? other.exchange === place.exchange
					: !other.abandoned && Math.abs(other.id - place.id) <= AROUND;
			return this.#hit(place, places.filter(isNear), (line) => line.at === at);
		});
		return {
			kind: "reference",
			hits: hits.slice(0, 1),
			terms: new Query(query.replace(REFERENCE, ""), this.#cache).terms,
		};
	}
}
