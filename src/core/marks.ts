/** What we note in Pi's session file. Marks follow the session through resume and fork, and never reach the model. */

import type { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent";

export interface Marks {
	/** Comes just before a user message. `typed` is the part that the user typed, or true when they typed it all. */
	"hindsight-prompt": { typed: string | true };
	/**
	 * What became of these messages. `private` ones are never reviewed. `deferred` ones came while `autoReflect` was
	 * off, and are reviewed if the user asks.
	 */
	"hindsight-turns": { ids: string[]; outcome: "queued" | "trivial" | "private" | "deferred" };
	/** Our sections of the system prompt, kept so that they stay the same to the byte. */
	"hindsight-snapshot": { text: string; notes?: string; edition?: string };
	/** Holds for all turns after it. It is written before they begin, so that it survives a kill. */
	"hindsight-privacy": { private: boolean };
	"hindsight-pause": { paused: boolean };
	/**
	 * These two are drawn as lines in the TUI. `held` names the call that the block stopped. `overridden` names a call
	 * that ran against the lessons in `text`, which the model does not get again.
	 */
	"hindsight-shown": { text: string; held?: string; overridden?: string };
	"hindsight-notice": { text: string };
}

export function mark<Name extends keyof Marks>(pi: ExtensionAPI, name: Name, data: Marks[Name]): void {
	pi.appendEntry(name, data);
}

export function asMark<Name extends keyof Marks>(entry: SessionEntry, name: Name): Marks[Name] | undefined {
	return entry.type === "custom" && entry.customType === name ? (entry.data as Marks[Name]) : undefined;
}

export function lastMark<Name extends keyof Marks>(
	entries: readonly SessionEntry[],
	name: Name,
): Marks[Name] | undefined {
	const entry = entries.findLast((candidate) => asMark(candidate, name));
	return entry && asMark(entry, name);
}
