/**
 * What each change did to which entries, so that it can be shown and undone.
 *
 * A change is noted as unfinished before any file is written, and moves into the log afterwards. If its writer is
 * killed in between, the files tell how much of it happened, and that much is history.
 */

import { rmSync } from "node:fs";
import { RecordLog } from "../base/record-log.ts";
import { createMask } from "../base/secrets.ts";
import type { Entry, StoreFile } from "./entry.ts";
import { RATING_KEYS, textWithout } from "./format.ts";
import type { LinkChange } from "./links.ts";

export interface EntryChange {
	file: StoreFile;
	id: string;
	/** The entry's text, or null where there was none. */
	before: string | null;
	after: string | null;
	/** For a removed entry, this is the id of the next one that stayed. Undo puts it back above that one. */
	above?: string;
}

/** Who makes a change. */
export interface Origin {
	session?: string;
	/** The review jobs that it came from. */
	jobs?: string[];
	/** The project in which the user asked for it. */
	project?: string;
	/** Marks a change that came from another machine. Each sync has a mark of its own. */
	sync?: string;
}

export interface Change extends Origin {
	id: string;
	at: number;
	/** A line for the user about each thing done, such as "Learned: …". */
	notes: string[];
	steps: EntryChange[];
	/** What it did to PROJECTS.md. */
	links?: LinkChange;
	/** Each rating that the change counted, as `<verdict> <entry id>`, so that a session counts none twice. */
	evidence?: string[];
	/** The id of the change that this one reverts. */
	undoes?: string;
	/** The id of the undo that this one reverts. */
	redoes?: string;
}

/** It counted a verdict, and changed nothing else. */
export function isRating({ evidence, steps }: Change): boolean {
	const changesRatingOnly = ({ before, after, file }: EntryChange): boolean =>
		before !== null &&
		after !== null &&
		textWithout(before, file, RATING_KEYS) === textWithout(after, file, RATING_KEYS);
	return Boolean(evidence?.length) && steps.every(changesRatingOnly);
}

const HISTORY_BYTES = 8 * 1024 * 1024;

/** Gives a file's entries, or undefined when it cannot be read. */
type EntriesOf = (file: StoreFile) => readonly Entry[] | undefined;

export class History extends RecordLog<Change> {
	readonly #unfinished: RecordLog<Change>;
	readonly #entriesOf: EntriesOf;

	constructor(path: string, unfinishedPath: string, entriesOf: EntriesOf) {
		super(path, HISTORY_BYTES);
		this.#unfinished = new RecordLog(unfinishedPath, Number.POSITIVE_INFINITY);
		this.#entriesOf = entriesOf;
	}

	override read(isRecent: (change: Change) => boolean = () => true): readonly Change[] {
		// This is read first, so that a change that finishes meanwhile is not missed.
		const unfinished = this.#unfinished.read().filter(isRecent);
		const logged = super.read(isRecent);
		const unlogged = unfinished.filter(({ id }) => !logged.some((change) => change.id === id));
		return [...logged, ...unlogged.flatMap((change) => this.#partDone(change) ?? [])];
	}

	/** Runs `write` and logs the change, or the part of it that was written. The caller holds the store's lock. */
	record(change: Change, write: () => void): void {
		this.#unfinished.append(change);
		try {
			write();
		} catch (error) {
			this.recover();
			throw error;
		}
		this.append(change);
		rmSync(this.#unfinished.path);
	}

	/** Logs what an interrupted writer did. The caller holds the store's lock. */
	recover(): void {
		for (const change of this.#unfinished.read()) {
			const isLogged = super.read(({ at }) => at >= change.at).some(({ id }) => id === change.id);
			const done = isLogged ? undefined : this.#partDone(change);
			if (done) this.append(done);
		}
		rmSync(this.#unfinished.path, { force: true });
	}

	#partDone(change: Change): Change | undefined {
		const mask = createMask();
		const stepsDone = ([file, steps]: [StoreFile, EntryChange[]]): EntryChange[] => {
			const entries = this.#entriesOf(file);
			if (!entries) return [];
			const texts = new Map(entries.map(({ id, text }) => [id, text]));
			return steps.filter(({ id, after }) =>
				after === null ? !texts.has(id) : mask(texts.get(id) ?? "") === mask(after.trimEnd()),
			);
		};
		const steps = [...Map.groupBy(change.steps, (step) => step.file)].flatMap(stepsDone);
		if (steps.length === change.steps.length) return change;
		// Removals are written last, so an entry that is gone before anything else was written was deleted by hand.
		const isBegun = steps.some((step) => step.after !== null) || change.steps.every((step) => step.after === null);
		if (steps.length === 0 || !isBegun) return undefined;
		const notes = change.notes.map((note) => `Interrupted, and only partly done: ${note}`);
		return { ...change, steps, notes, undoes: undefined, redoes: undefined };
	}
}
