import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Check } from "../store/check.ts";
import { appliesTo, type Content, type Entry, scopeName } from "../store/entry.ts";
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
	/** Gets the rate of a check that would step in so often that it takes the user's yes. Without this, such a check fails. */
	onBurden?(doubt: string): void;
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
	/** The sentence of the instruction files in which a quote stands, and the folder where that file's globs start. */
	findInstruction?(quote: string): { sentence: string; root: string } | undefined;
	/** The project of a repository below this folder. Undefined if the user has switched it off. */
	projectAt?(folder: string): Project | undefined;
	/** The stored lessons that are near a summary. */
	near?(summary: string): Promise<Entry[]>;
}

/** A session counts each piece of evidence once, such as `helped hint_abc`. */
export function hasCounted({ store, origin }: LearningContext, evidence: string): boolean {
	return store.history
		.read()
		.some((change) => change.session === origin.session && change.evidence?.includes(evidence));
}

/** A line of the log, such as "Learned: Use pnpm (this project, hint_abc)". */
export function noteOn(verb: string, entry: Entry): string {
	return `${verb}: ${entry.summary} (${entry.file === "USER.md" ? "preference for " : ""}${scopeName(entry)}, ${entry.id})`;
}

/** A model's reason for a change, as the end of such a line. */
export function inItsWords(reason?: string): string {
	return reason ? `. The reviewer said: "${clip(oneLine(reason), 200)}"` : "";
}

/** The changes that would really change the entry. */
export function differing(entry: Entry, changes: Partial<Content>): Partial<Content> {
	return Object.fromEntries(
		Object.entries(changes).filter(([key, value]) => !isDeepStrictEqual(value, entry[key as keyof Content])),
	);
}

export function entryHere({ store, project }: LearningContext, id: string): Entry {
	const entry = store
		.live()
		.find((candidate) => candidate.id === id && !candidate.amends && appliesTo(candidate, project));
	if (entry) return entry;
	throw new Refusal(`This project has no lesson ${clip(oneLine(id), 40)}. Find its id with recall.`);
}
