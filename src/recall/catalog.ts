import type { Project } from "../base/project.ts";
import { appliesTo, type Entry, isPending } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { type Fields, TermIndex } from "./term-index.ts";

const SLICE_MS = 4;

function entryFields(entry: Entry): Fields {
	const cues = [...entry.tags, entry.error, ...(entry.files ?? [])];
	return {
		title: entry.summary,
		when: entry.when ?? "",
		cues: cues.filter(Boolean).join("\n"),
		body: entry.detail,
		priority: entry.confidence,
	};
}

/** The entries in force in one project, and their index, kept in step with the files. */
export class Catalog {
	readonly project: Project;
	readonly #store: Store;
	readonly #index = new TermIndex(entryFields);
	#source: (readonly Entry[])[] = [];
	#entries: readonly Entry[] = [];
	#indexed: readonly Entry[] = [];

	constructor(store: Store, project: Project) {
		this.#store = store;
		this.project = project;
	}

	entries(): readonly Entry[] {
		const source = this.#store.readable();
		if (source.some((entries, at) => entries !== this.#source[at])) {
			this.#source = source;
			this.#entries = source.flat().filter((entry) => appliesTo(entry, this.project) && !isPending(entry));
		}
		return this.#entries;
	}

	find(id: string): Entry | undefined {
		return this.entries().find((entry) => entry.id === id);
	}

	index(): TermIndex<Entry> {
		this.#catchUp(Number.POSITIVE_INFINITY);
		return this.#index;
	}

	/** Does a few milliseconds of indexing. Gives true when none is left. */
	indexSome(): boolean {
		const deadline = performance.now() + SLICE_MS;
		return this.#store.readAhead(deadline) && this.#catchUp(deadline);
	}

	#catchUp(deadline: number): boolean {
		const entries = this.entries();
		if (entries !== this.#indexed && this.#index.update(entries, deadline)) this.#indexed = entries;
		return entries === this.#indexed;
	}
}
