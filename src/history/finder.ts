/** Finds exchanges in the cache: by words, by date or by reference. */

import { isWithin, type Period } from "../base/period.ts";
import { hash } from "../base/strings.ts";
import { REFERENCE } from "../recall/question.ts";
import { terms, tokens } from "../text/terms.ts";
import type { Cache, CachedFile, PassagePlace } from "./cache.ts";
import type { Line } from "./passages.ts";
import { attemptsFor, bestLine, type Query, queryFor } from "./query.ts";

/** A result with less than this share of the best one's score is noise beside it, unless it has as many of the subjects. */
const LEAST_SHARE = 0.2;
/** A search looks at many passages, because some are copies or still in the context, and at more if repeats fill those. */
const BEST_PASSAGES = [200, 5000];
const DATE_OR_TIME = /\d+(?:[-/:T]\d+)+/g;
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

function subjectsIn({ subjects }: Query, line: Line | undefined): string[] {
	const own = new Set(terms(line?.text ?? ""));
	return subjects.filter((term) => own.has(term));
}

/**
 * The same for the repeats of one prompt that match in the same way. A prompt such as "go on" says nothing of the
 * subject, so after it only the same line is a repeat.
 */
function repeatKey({ lines, focus }: Hit, query: Query): string {
	const prompt = lines.find(({ who }) => who === "user" || who === "attached");
	const said = subjectsIn(query, prompt).length > 0 ? prompt?.text : `${prompt?.text} ${focus.text}`;
	return `${tokens(said?.replace(DATE_OR_TIME, "").toLowerCase() ?? "")} ${subjectsIn(query, focus)}`;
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
	#onePerExchange<T extends PassagePlace>(places: T[]): T[] {
		const outside = places.filter(({ since, until }) => !this.#inContext.has(since) || !this.#inContext.has(until));
		return [...Map.groupBy(outside, (place) => place.exchange).values()].flatMap((same) => same.slice(0, 1));
	}

	/** The lines of the place's exchange, or with `reach` of that many passages on either side. */
	#hit(place: PassagePlace, focusOf: (lines: Line[]) => Line | undefined, reach: number = 0): Hit[] {
		const file = this.#files.get(place.file);
		const lines = this.#cache.linesAround(place, reach).filter(({ at }) => !this.#inContext.has(at));
		const focus = focusOf(lines.filter(({ at }) => place.since <= at && at <= place.until));
		return file && focus ? [{ file, abandoned: place.abandoned === 1, lines, focus }] : [];
	}

	/** The best hit of each kind, since repeats count once. */
	#distinct(attempt: string, query: Query, period: Period | undefined, limit: number): (Hit & { score: number })[] {
		const hits = new Map<string, Hit & { score: number }>();
		for (const size of BEST_PASSAGES) {
			const places = this.#cache.matching(attempt, [...this.#files.keys()], period, size);
			for (const place of this.#onePerExchange(places)) {
				if (hits.size >= limit) break;
				for (const hit of this.#hit(place, (lines) => bestLine(query, lines, period))) {
					const key = repeatKey(hit, query);
					if (!hits.has(key)) hits.set(key, { ...hit, score: place.score });
				}
			}
			if (hits.size >= limit || places.length < size) break;
		}
		return [...hits.values()];
	}

	#byWords(text: string, period: Period | undefined, limit: number): Found {
		const query = queryFor(text, this.#cache);
		const found = { kind: "words", terms: new Set(query.terms) } as const;
		const breadth = ({ focus }: Hit): number => subjectsIn(query, focus).length;
		for (const attempt of attemptsFor(query, this.#cache)) {
			const [best, ...others] = this.#distinct(attempt, query, period, limit);
			if (!best) continue;
			const near = others.filter((hit) => hit.score >= LEAST_SHARE * best.score || breadth(hit) >= breadth(best));
			return { ...found, hits: [best, ...near] };
		}
		return { ...found, hits: [] };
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
				this.#hit(
					place,
					(lines) => lines.find((line) => line.at === at && line.who !== "name"),
					place.abandoned ? 0 : AROUND,
				),
			);
		const words = queryFor(query.replace(REFERENCE, ""), this.#cache);
		return { kind: "reference", hits: hits.slice(0, 1), terms: new Set(words.terms) };
	}
}
