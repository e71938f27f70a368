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

/** Narrows the forgotten lessons to the few that a summary could say again, so that an import need not try every pair. */
export function indexForgotten(forgotten: readonly Entry[]): (summary: string) => Entry[] {
	const byKey = Map.groupBy(
		forgotten.flatMap((entry) =>
			(entry.hash ? hashKeys(entry.hash) : [canonical(entry.summary)]).map((key) => ({ key, entry })),
		),
		({ key }) => key,
	);
	const byTerm = Map.groupBy(
		forgotten.flatMap((entry) => {
			const terms = entry.hash ? [] : [...subjectTerms(entry.summary)];
			const lesson = { entry, size: terms.length };
			return terms.map((term) => ({ term, lesson }));
		}),
		({ term }) => term,
	);
	const hasPurged = forgotten.some((entry) => entry.hash);

	return (summary) => {
		if (forgotten.length === 0) return [];
		const keys = [canonical(summary), ...(hasPurged ? [fingerprint(summary), ...hashKeys(purgeHash(summary))] : [])];
		const found = keys.flatMap((key) => byKey.get(key) ?? []).map(({ entry }) => entry);
		const terms = subjectTerms(summary);
		const shared = new Map<object, number>();
		for (const term of terms) {
			for (const { lesson } of byTerm.get(term) ?? []) {
				const total = (shared.get(lesson) ?? 0) + 1;
				shared.set(lesson, total);
				if (total === Math.ceil(LEAST_SHARED * Math.min(terms.size, lesson.size))) found.push(lesson.entry);
			}
		}
		return found;
	};
}
