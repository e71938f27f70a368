/**
 * Which turns have been reviewed. A session marks the turns that it hands over, but what becomes of them is settled
 * elsewhere and often after it has ended, so this record overrules its marks.
 */

import { RecordLog } from "../base/record-log.ts";
import type { Store } from "../store/store.ts";
import { timeOfKey } from "../transcript/turns.ts";

const LOG_BYTES = 32 * 1024 * 1024;

export type TurnState = "reviewed" | "given up";

interface Note {
	/** The latest note on a turn holds. A review counts from when it was asked for, so no part of it hides a lost one. */
	at: number;
	state: TurnState;
	/** The `turnKey` of each. */
	turns: string[];
}

export class TurnRecord {
	/** Earlier releases wrote bare lists of reviewed turns here, and the turns that were given up in a second file. */
	readonly #log: RecordLog<Note | string[]>;
	readonly #oldGivenUp: RecordLog<Pick<Note, "turns">>;

	constructor(store: Store) {
		this.#log = new RecordLog(store.statePath("past-turns.jsonl"), LOG_BYTES);
		this.#oldGivenUp = new RecordLog(store.statePath("given-up.jsonl"), LOG_BYTES);
	}

	note(state: TurnState, at: number, turns: string[]): void {
		if (turns.length > 0) this.#log.append({ at, state, turns });
	}

	/** By the time of each turn. */
	states(): Map<number, TurnState> {
		const notes = [
			...this.#oldGivenUp.read().map(({ turns }): Note => ({ at: 0, state: "given up", turns })),
			...this.#log.read().map((note): Note => (Array.isArray(note) ? { at: 0, state: "reviewed", turns: note } : note)),
		].sort((a, b) => a.at - b.at);
		return new Map(notes.flatMap(({ state, turns }) => turns.map((key) => [timeOfKey(key), state])));
	}
}
