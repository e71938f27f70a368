import type { Project } from "../base/project.ts";
import { appliesTo, type Entry, isPending } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import type { TermIndex } from "../text/term-index.ts";

function withNewerQuotes(entries: Entry[]): Entry[] {
	const challengers = entries.filter((entry) => entry.asks?.includes("replacement") && !entry.unconfirmed);
	const quotes = new Map(challengers.map((entry) => [entry.replaces, entry.quote]));
	return entries.map((entry) => (quotes.has(entry.id) ? { ...entry, newerQuote: quotes.get(entry.id) } : entry));
}

/** The lessons in force in one project, kept in step with the files. */
export class Catalog {
	readonly store: Store;
	readonly project: Project;
	/** Made and kept up by entry-index.ts, which only a Pi that has something to rank loads. */
	index?: TermIndex<Entry>;
	#source: (readonly Entry[])[] = [];
	#entries: readonly Entry[] = [];
	#byId?: Map<string, Entry>;

	constructor(store: Store, project: Project) {
		this.store = store;
		this.project = project;
	}

	/** The same list until a file changes. */
	entries(): readonly Entry[] {
		const source = this.store.readable();
		if (source.some((entries, at) => entries !== this.#source[at])) {
			this.#source = source;
			this.#entries = withNewerQuotes(source.flat()).filter(
				(entry) => appliesTo(entry, this.project) && !isPending(entry),
			);
			this.#byId = undefined;
		}
		return this.#entries;
	}

	/** Where both files have the id, the entry in USER.md. */
	find(id: string): Entry | undefined {
		const entries = this.entries();
		this.#byId ??= new Map(entries.toReversed().map((entry) => [entry.id, entry]));
		return this.#byId.get(id);
	}
}
