/** A catalog's entries as documents of a `TermIndex`. */

import type { Entry } from "../store/entry.ts";
import { passagesOf } from "../text/passages.ts";
import { prefilterFor } from "../text/prefilter.ts";
import { type Fields, TermIndex } from "../text/term-index.ts";
import type { Catalog } from "./catalog.ts";

const SLICE_MS = 4;

function entryFields(entry: Entry): Fields {
	return {
		title: entry.summary,
		when: entry.when ?? "",
		cues: [...entry.tags, entry.error ?? "", ...(entry.files ?? [])].join("\n"),
		body: entry.detail,
		priority: entry.confidence,
	};
}

function keptIndex(catalog: Catalog): TermIndex<Entry> {
	catalog.index ??= new TermIndex(entryFields);
	return catalog.index;
}

/** Up to date with the files. */
export function indexOf(catalog: Catalog): TermIndex<Entry> {
	const index = keptIndex(catalog);
	index.update(catalog.entries());
	return index;
}

/** An index that is right about this prompt. A one-shot Pi asks once, so only a second question gets the whole index. */
export function indexFor(catalog: Catalog, prompt: string): TermIndex<Entry> {
	const prefilter = catalog.index ? undefined : prefilterFor(passagesOf(prompt)[0].terms);
	// Made even when it is left empty: that it exists tells the next question from the first.
	const kept = keptIndex(catalog);
	const index = prefilter ? new TermIndex(entryFields, prefilter) : kept;
	index.update(catalog.entries());
	return index;
}

/** Does a few milliseconds of reading and indexing. Gives true when none is left. */
export function indexSome(catalog: Catalog): boolean {
	const deadline = performance.now() + SLICE_MS;
	return catalog.store.readAhead(deadline) && keptIndex(catalog).update(catalog.entries(), deadline);
}
