/**
 * What this machine remembers between syncs. Above all that is the base: a snapshot that both the store and the
 * repository have grown out of. Counts add up exactly once only if the base is right, wherever a sync was killed.
 */

import { rmSync } from "node:fs";
import { hostname } from "node:os";
import { nanoid } from "nanoid";
import { fileVersion, readJson, realTarget, replaceFile } from "../base/files.ts";
import { hash } from "../base/strings.ts";
import { COUNTS } from "../learn/merge.ts";
import { type Entry, fileOf, isTextPart, type StoreFile } from "../store/entry.ts";
import { readEntry } from "../store/format.ts";
import type { Change, EntryChange } from "../store/history.ts";
import { withLineFeeds } from "../store/layout.ts";
import type { Store } from "../store/store.ts";
import { patched } from "./merge-lesson.ts";
import type { Clock } from "./remote.ts";
import { keyOf, type Snapshot, type Sources, settled } from "./snapshot.ts";

export interface Base {
	/** A purge finds its lessons in this list by their ids. */
	lessons: { id: string; file: StoreFile; record: string }[];
	texts: Sources;
	/** A repository whose clock has reached this one holds all of the base. */
	clock: Clock;
	/** The ids of the history's syncs, and of their undos, that the base includes. */
	included: string[];
}

/** A push that may have arrived without our hearing of it. If it did, its base applies. */
export interface PushAttempt {
	writer: string;
	base: Base;
}

export interface State {
	url?: string;
	base?: Base;
	/** When the repository last had all of the store. */
	synced?: number;
	attempts: PushAttempt[];
	seed: string;
	pushes: number;
}

export function statePath(store: Store): string {
	return store.statePath("sync", "state.json");
}

export function readState(store: Store): State {
	return readJson<State>(statePath(store)) ?? { attempts: [], seed: nanoid(), pushes: 0 };
}

export function saveState(store: Store, state: State): void {
	// With a version, the file is flushed to disk before the push that relies on it.
	if (!replaceFile(statePath(store), JSON.stringify(state), fileVersion(statePath(store)))) saveState(store, state);
}

export function deleteState(store: Store): void {
	rmSync(statePath(store), { force: true });
}

/** This machine's name in the clock. A copy of the store's folder gets another. */
export function writerName(store: Store, state: State): string {
	return hash(`${state.seed} ${hostname()} ${realTarget(store.folder)}`, 12);
}

export function toBase({ entries, texts }: Snapshot, clock: Clock, included: string[]): Base {
	return { lessons: entries.map(({ id, file, text }) => ({ id, file, record: text })), texts, clock, included };
}

export function hasReached(clock: Clock, earlier: Clock): boolean {
	const pushes = Object.entries(earlier);
	return pushes.length > 0 && pushes.every(([writer, number]) => (clock[writer] ?? 0) >= number);
}

/** The changes that a sync made, and those that undid or redid them. */
export function syncChanges(history: readonly Change[]): Change[] {
	const found = new Map<string, Change>();
	for (const change of history) {
		if (change.sync || found.has(change.undoes ?? change.redoes ?? "")) found.set(change.id, change);
	}
	return [...found.values()];
}

function parse(text: string, file: StoreFile): Entry {
	return readEntry(withLineFeeds(text), file).entry;
}

/** The step's entry may have ratings that are not sent yet. The base takes only the difference that the step made. */
function afterStep({ file, before, after }: EntryChange & { after: string }, old: Entry | undefined): Entry {
	const entry = parse(after, file);
	if (!before || !old) return entry;
	const was = parse(before, file);
	const counts = COUNTS.map((key) => [
		key,
		Math.max(0, (old[key] ?? 0) + (entry[key] ?? 0) - (was[key] ?? 0)) || undefined,
	]);
	return patched(entry, Object.fromEntries(counts));
}

/**
 * The base, after the changes that it does not include yet. What a killed sync had written thus counts as received, and
 * what the user undid as never received, so that neither is sent as a change of this machine's.
 */
export function baseSnapshot(base: Base | undefined, changes: Change[]): Snapshot {
	if (!base) return { entries: [], texts: {} };
	const entries = new Map(base.lessons.map((lesson) => [keyOf(lesson), parse(lesson.record, lesson.file)]));
	const texts: Record<string, string> = { ...base.texts };
	const included = new Set(base.included);
	const steps = changes.filter(({ id }) => !included.has(id)).flatMap((change) => change.steps);
	if (steps.length === 0) return { entries: [...entries.values()], texts };
	for (const step of steps) {
		const { file, after } = step;
		if (isTextPart(file)) texts[fileOf(file)] = after ?? "";
		else if (after === null) entries.delete(keyOf(step));
		else entries.set(keyOf(step), afterStep({ ...step, after }, entries.get(keyOf(step))));
	}
	return settled({ entries: [...entries.values()], texts });
}
