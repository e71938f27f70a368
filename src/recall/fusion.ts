/** Combines shared words and embedding similarity into one relevance, as a weighted sum. */

import type { Entry } from "../store/entry.ts";
import { type Match, matchPrompt } from "../text/relevance.ts";
import type { Catalog } from "./catalog.ts";
import { indexFor } from "./entry-index.ts";

export type Similarities = ReadonlyMap<Entry, number>;

const NEAREST = 8;
const WORD_WEIGHT = 0.25;
/** The sum that makes a relevance of 1. */
const THRESHOLD = 0.55;

/** Without similarities, and for a lesson that has none yet, words decide alone. */
export function matchEntries(
	catalog: Catalog,
	prompt: string,
	limit: number,
	similarities?: Similarities,
): Match<Entry>[] {
	const nearest = [...(similarities ?? [])].sort((a, b) => b[1] - a[1]).slice(0, Math.max(limit, NEAREST));
	const entries = catalog.entries();
	const current = nearest.map(([entry]) => entry).filter((entry) => entries.includes(entry));
	const fused = matchPrompt(indexFor(catalog, prompt), prompt, limit, current).map((match) => {
		const similarity = similarities?.get(match.item);
		return similarity === undefined
			? match
			: { ...match, similarity, relevance: (similarity + WORD_WEIGHT * match.relevance) / THRESHOLD };
	});
	return fused.sort((a, b) => b.relevance - a.relevance);
}
