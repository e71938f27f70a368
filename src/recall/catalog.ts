import { cached } from "../base/objects.ts";
import type { Project } from "../base/project.ts";
import { appliesTo, type Entry, isPending, isTaught } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import type { TermIndex } from "../text/term-index.ts";
import { absolutePath, mapCites, rootOf } from "./cited.ts";

/** While a change to a lesson is in question, the sentence behind it stands beside that lesson. */
function withNewerQuotes(entries: Entry[]): Entry[] {
	const questions = entries.filter((entry) => (entry.amends || entry.replaces) && isTaught(entry));
	const quotes = new Map(questions.map((entry) => [entry.replaces ?? entry.amends, entry.quote]));
	return entries.map((entry) => {
		const newerQuote = quotes.get(entry.id);
		return newerQuote && !entry.quote?.includes(newerQuote) ? { ...entry, newerQuote } : entry;
	});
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
	/** The repositories below a plain folder that the agent has worked in. Their checks and lessons on files apply too. */
	readonly visited: Project[] = [];
	readonly #anchored = new WeakMap<Entry, Entry>();
	#source: object[] = [];
	#entries: readonly Entry[] = [];
	#byId?: Map<string, Entry>;

	constructor(store: Store, project: Project) {
		this.store = store;
		this.project = project;
	}

	/** The root of the project that the lesson belongs to: this one, or a visited one. */
	rootOf(entry: Entry): string | undefined {
		if (entry.location) return entry.location.root;
		if (appliesTo(entry, this.project)) return rootOf(entry, this.project);
		return this.visited.find((other) => appliesTo(entry, other))?.root;
	}

	/** Undefined if the lesson does not apply. Paths that start from another root than ours are made absolute. */
	#asSeenHere(entry: Entry): Entry | undefined {
		if (!entry.files?.length && !entry.check) return appliesTo(entry, this.project) ? entry : undefined;
		const root = this.rootOf(entry);
		if (!root) return undefined;
		if (root === this.project.root) return entry;
		return cached(this.#anchored, entry, () => ({ ...entry, ...mapCites(entry, (path) => absolutePath(path, root)) }));
	}

	/** The same list until a file changes. */
	entries(): readonly Entry[] {
		const files = this.store.readable();
		const unloaded = this.unloaded.size > 0 ? this.promoted().filter(({ id }) => this.unloaded.has(id)) : [];
		const source = [...files, ...unloaded, ...this.visited];
		if (source.length === this.#source.length && source.every((part, at) => part === this.#source[at]))
			return this.#entries;
		const live = withNewerQuotes(files.flat()).flatMap((entry) =>
			isPending(entry) || entry.amends || entry.instruction ? [] : (this.#asSeenHere(entry) ?? []),
		);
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

	/** The entries that apply only while their sentence is in an instruction file. The agent has that, so they are not shown. */
	tied(): Entry[] {
		return this.store
			.readable()
			.flatMap((file) => file.filter((entry) => entry.instruction && appliesTo(entry, this.project)));
	}

	/** Where both files have the id, the entry in USER.md. */
	find(id: string): Entry | undefined {
		const entries = this.entries();
		this.#byId ??= new Map(entries.toReversed().map((entry) => [entry.id, entry]));
		return this.#byId.get(id);
	}
}
