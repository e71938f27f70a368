import type { Project } from "../base/project.ts";
import type { Check } from "../store/check.ts";
import type { Draft } from "../store/draft.ts";
import type { Content, Entry } from "../store/entry.ts";
import { scopeName } from "../store/entry.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import type { Evidence } from "./provenance.ts";
import type { Said } from "./quote.ts";

export interface CheckToTry {
	check: Check;
	lesson: Content;
	said?: Said;
	/** The mistaken call and the one that put it right, if the model named them. */
	mistake?: string;
	fix?: string;
}

/** What a model's tools need to know in order to change the store. */
export interface LearningContext {
	store: Store;
	project: Project;
	origin: Origin;
	/** For the entry's `source`. */
	source: string;
	evidence: Evidence;
	/** The ids of the lessons in the agent's context. */
	shown: ReadonlySet<string>;
	approval: boolean;
	/** Why a check may not be armed, if it fails on the recorded calls. */
	tryCheck?(candidate: CheckToTry): Promise<string | undefined>;
	/** The stored lessons that are near a summary. */
	near?(summary: string): Promise<Entry[]>;
}

/** A session counts each piece of evidence once, such as `helped hint_abc`. */
export function hasCounted({ store, origin }: LearningContext, evidence: string): boolean {
	return store.history
		.read()
		.some((change) => change.session === origin.session && change.evidence?.includes(evidence));
}

/** A line of the log and of the notice, such as "Learned: Use pnpm (this project, hint_abc)". */
export function noteOn(verb: string, entry: Entry): string {
	return `${verb}: ${entry.summary} (${entry.file === "USER.md" ? "preference for " : ""}${scopeName(entry)}, ${entry.id})`;
}

export function retire(old: Entry, successor: Entry, draft: Draft): void {
	draft.archive(old, `replaced by ${successor.id}`);
	draft.notes.push(noteOn("Replaced", old));
}
