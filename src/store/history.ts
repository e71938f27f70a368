/** What each change did to which entries, so that it can be shown and undone. */

import type { StoreFile } from "./entry.ts";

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
}

export interface Change extends Origin {
	id: string;
	at: number;
	/** A line for the user about each thing done, such as "Learned: …". */
	notes: string[];
	steps: EntryChange[];
	/** Each rating that the change counted, as `<verdict> <entry id>`, so that a session counts none twice. */
	evidence?: string[];
	/** The id of the change that this one reverts. */
	undoes?: string;
}

export const HISTORY_BYTES = 8 * 1024 * 1024;

export function lastUndoable(history: readonly Change[]): Change | undefined {
	const undone = new Set(history.map((change) => change.undoes));
	return history.findLast((change) => !change.undoes && !undone.has(change.id));
}
