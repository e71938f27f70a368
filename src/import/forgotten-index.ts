import { fingerprint, purgeHash } from "../learn/purge-hash.ts";
import type { Entry } from "../store/entry.ts";
import { canonical } from "../text/same-text.ts";
import { subjectTerms } from "../text/terms.ts";

/** A rewording never shares less than this of the shorter summary's subject terms. */
const LEAST_SHARED = 0.5;

/** The parts of a purge hash, without the number of words that ends it. */
function hashKeys(hash: string): string[] {
	return hash.split("-").slice(0, 2);
}

/** `size` is the number of keys like this one that the lesson has. A key that matches by itself has 1. */
function keysOf(entry: Entry): { key: string; size: number; entry: Entry }[] {
	const exact = entry.hash ? hashKeys(entry.hash) : [canonical(entry.summary)];
	const terms = entry.hash ? [] : [...subjectTerms(entry.summary)];
	return [
		...exact.map((key) => ({ key, size: 1, entry })),
		...terms.map((key) => ({ key, size: terms.length, entry })),
	];
}

/** Narrows the forgotten lessons to the few that a summary could say again, so that an import need not try every pair. */
export function indexForgotten(forgotten: readonly Entry[]): (summary: string) => Entry[] {
	const index = Map.groupBy(forgotten.flatMap(keysOf), ({ key }) => key);
	const hasPurged = forgotten.some((entry) => entry.hash);
	return (summary) => {
		const terms = subjectTerms(summary);
		const hashes = hasPurged ? [fingerprint(summary), ...hashKeys(purgeHash(summary))] : [];
		const shared = new Map<Entry, number>();
		const found = new Set<Entry>();
		for (const key of [canonical(summary), ...hashes, ...terms]) {
			for (const { entry, size } of index.get(key) ?? []) {
				const total = (shared.get(entry) ?? 0) + 1;
				shared.set(entry, total);
				if (total >= LEAST_SHARED * Math.min(terms.size, size)) found.add(entry);
			}
		}
		return [...found];
	};
}
