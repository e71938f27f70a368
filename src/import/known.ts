/** Tells which facts the store has seen before, so that an import adds nothing twice and nothing that was forgotten. */

import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { createMask } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import { FORGOTTEN, forgottenLike } from "../learn/forgotten.ts";
import { appliesTo, type Content, type Entry, type StoreFile } from "../store/entry.ts";
import { derivedId } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { canonical } from "../text/same-text.ts";
import type { Fact, Wording } from "./fact.ts";
import { indexForgotten } from "./forgotten-index.ts";

const LIVE_FILES = ["USER.md", "MEMORY.md"] as const;
const ANY_DETAIL = "*";

/** Made from the text, so a second import knows the lesson even after the user has reworded it. */
export function importedId(file: StoreFile, { summary, detail }: Wording, project: string | undefined): string {
	return derivedId(file, [summary, detail, project].join("\n"));
}

function isImported(entry: Entry): boolean {
	return entry.source?.startsWith("import") ?? false;
}

function keyOf(summary: string, detail: string): string {
	return `${canonical(summary)}\n${oneLine(detail)}`;
}

/** Equal summaries make one lesson, except that a file can hold two which only their details tell apart. */
function keysOf(entry: Entry): string[] {
	const bare = keyOf(entry.summary, "");
	return [bare, bare + (isImported(entry) ? oneLine(entry.detail) : ANY_DETAIL)];
}

/** An imported ordinary lesson gives way when the same words turn out to be the user's rule. */
function givesWay(entry: Entry, content: Content): boolean {
	const isPlain = entry.file === "MEMORY.md" && isImported(entry) && !entry.check && !entry.quote && !entry.pinned;
	const isSame =
		entry.project === content.project && (!content.detail || oneLine(content.detail) === oneLine(entry.detail));
	return content.type === "preference" && isPlain && isSame;
}

export class KnownLessons {
	readonly #mask = createMask();
	readonly #live: Map<string, Entry>;
	readonly #retiredIds: Set<string>;
	readonly #byWording: Map<string, { entry: Entry }[]>;
	readonly #forgottenNear: (summary: string) => Entry[];
	readonly #admitted = new Set<string>();

	constructor(store: Store) {
		const retired = store.entries("ARCHIVE.md").filter((entry) => entry.reason !== "cleared");
		this.#live = new Map(store.live().map((entry) => [entry.id, entry]));
		this.#retiredIds = new Set(retired.map((entry) => entry.id));
		this.#byWording = Map.groupBy(
			store.live().flatMap((entry) => keysOf(entry).map((key) => ({ key, entry }))),
			({ key }) => key,
		);
		this.#forgottenNear = indexForgotten(retired.filter((entry) => entry.reason === FORGOTTEN));
	}

	/** Throws a `Refusal` for a lesson that the user forgot. */
	admit(fact: Fact, content: Content, project: Project): { isNew: boolean; replaces?: Entry } {
		const { summary, detail } = content;
		const key = keyOf(summary, detail);
		const keyIn = (scope: string = ""): string => `${scope}\n${key}`;
		if (this.#admitted.has(keyIn(project.name)) || this.#admitted.has(keyIn())) return { isNew: false };

		const former = fact.formerly && {
			summary: oneLine(this.#mask(fact.formerly.summary)),
			detail: this.#mask(fact.formerly.detail),
		};
		const ids = [content, ...(former ? [former] : [])].flatMap((wording) =>
			[undefined, ...(content.project ? project.names : [])].flatMap((scope) =>
				LIVE_FILES.map((file) => importedId(file, wording, scope)),
			),
		);
		const summaries = [...new Set([summary, fact.bare ?? summary, former?.summary ?? summary])];
		const twins = summaries
			.flatMap((wording) => (detail ? [keyOf(wording, detail), keyOf(wording, ANY_DETAIL)] : keyOf(wording, "")))
			.flatMap((wanted) => this.#byWording.get(wanted) ?? [])
			.flatMap(({ entry }) => (appliesTo(entry, project) ? entry : []));
		const stored = [...twins, ...ids.flatMap((id) => this.#live.get(id) ?? [])];
		if (!stored.every((entry) => entry.summary === summary && givesWay(entry, content))) return { isNew: false };

		const forgottenHere = (wording: string): Entry[] =>
			this.#forgottenNear(wording).filter((entry) => appliesTo(entry, project));
		if (summaries.some((wording) => forgottenLike(wording, forgottenHere(wording))))
			throw new Refusal("You told Pi to forget this.");
		if (ids.some((id) => this.#retiredIds.has(id))) return { isNew: false };
		this.#admitted.add(keyIn(content.project));
		return { isNew: true, replaces: stored[0] };
	}
}
