import type { Project } from "../base/project.ts";
import { appliesTo, type Entry, isPending } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import type { TermIndex } from "../text/term-index.ts";

function withNewerQuotes(entries: Entry[]): Entry[] {
	const challengers = entries.filter((entry) => entry.asks?.includes("replacement") && !entry.unconfirmed);
	const quotes = new Map(challengers.map((entry) => [entry.replaces, entry.quote]));
	return entries.map((entry) => (quotes.has(entry.id) ? { ...entry, newerQuote: quotes.get(entry.id) } : entry));
}

/** A preference stays one when it is promoted. */
function asBeforePromotion(entry: Entry): Entry {
	return entry.from === "USER.md" ? { ...entry, file: "USER.md" } : entry;
}

/** The lessons that are ours to show in one project, kept in step with the files. */
export class Catalog {
	readonly store: Store;
	readonly project: Project;
	/** Made and kept up by entry-index.ts, which only a Pi that has something to rank loads. */
	index?: TermIndex<Entry>;
	/** The ids of the promoted lessons that Pi has not loaded from their new home. They are shown like any other. */
	unloaded: ReadonlySet<string> = new Set();
	#source: object[] = [];
	#entries: readonly Entry[] = [];
	#byId?: Map<string, Entry>;

	constructor(store: Store, project: Project) {
		this.store = store;
		this.project = project;
	}

	/** The same list until a file changes. */
	entries(): readonly Entry[] {
		const files = this.store.readable();
		const unloaded = this.unloaded.size > 0 ? this.promoted().filter(({ id }) => this.unloaded.has(id)) : [];
		const source = [...files, ...unloaded];
		if (source.length === this.#source.length && source.every((part, at) => part === this.#source[at]))
			return this.#entries;
		const live = withNewerQuotes(files.flat()).filter((entry) => appliesTo(entry, this.project) && !isPending(entry));
		// A crash in the middle of a move leaves an entry in both files.
		const moved = unloaded.filter(({ id }) => !live.some((entry) => entry.id === id));
		this.#source = source;
		this.#entries = [...live, ...moved.map(asBeforePromotion)];
		this.#byId = undefined;
		return this.#entries;
	}

	/** The lessons that moved into instructions or a skill, and that apply in this project. */
	promoted(): Entry[] {
		return this.store.promoted().filter((entry) => appliesTo(entry, this.project));
	}

	/** Where both files have the id, the entry in USER.md. */
	find(id: string): Entry | undefined {
		const entries = this.entries();
		this.#byId ??= new Map(entries.toReversed().map((entry) => [entry.id, entry]));
		return this.#byId.get(id);
	}
}
