/** Keeps a catalog's lessons in a `TermIndex`. */

import type { Entry } from "../store/entry.ts";
import { passagesOf } from "../text/passages.ts";
import { prefilterFor } from "../text/prefilter.ts";
import { type Fields, TermIndex } from "../text/term-index.ts";
import { mayBeForeign } from "../text/word-forms.ts";
import type { Catalog } from "./catalog.ts";

const SLICE_MS = 4;

export function entryFields(entry: Entry): Fields {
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

/** The whole index, up to date with the files. */
export function indexOf(catalog: Catalog): TermIndex<Entry> {
	const index = keptIndex(catalog);
	index.update(catalog.entries());
	return index;
}

/** `pi -p` has only one prompt, so the first prompt indexes just its own terms. Later ones get the whole index. */
export function indexFor(catalog: Catalog, prompt: string): TermIndex<Entry> {
	const prefilter = catalog.index ? undefined : prefilterFor(passagesOf(prompt)[0], mayBeForeign(prompt));
	// The kept index is created even if it stays empty, because its presence marks the first prompt as past.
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
