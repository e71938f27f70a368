/**
 * Who may change a lesson. Every change that the user does not make themselves is put to `decide`, and
 * docs/trust.md gives the same table.
 */

import type { Owner } from "../store/entry.ts";

export type Decision = "apply" | "ask" | "refuse";

/** How far the user's typed words back a change. They are `doubtful` if something else may be its source. */
export type Word = "none" | "doubtful" | "clear";

const RULES = {
	free: { none: "apply", doubtful: "apply", clear: "apply" },
	onWord: { none: "ask", doubtful: "ask", clear: "apply" },
	withQuote: { none: "refuse", doubtful: "ask", clear: "apply" },
	onRequest: { none: "refuse", doubtful: "refuse", clear: "apply" },
	asked: { none: "ask", doubtful: "ask", clear: "ask" },
	never: { none: "refuse", doubtful: "refuse", clear: "refuse" },
} satisfies Record<string, Record<Word, Decision>>;

const POLICY = {
	/** A new lesson for this project. */
	save: { model: "free", everywhere: "free", user: "free", enforced: "free" },
	/** Making it a preference, or a lesson for every project. */
	spread: { model: "withQuote", everywhere: "withQuote", user: "withQuote", enforced: "withQuote" },
	/** Further words, files or errors that bring it up. */
	cue: { model: "free", everywhere: "free", user: "free", enforced: "free" },
	/** A first check, or one that holds all that the old one did. */
	arm: { model: "free", everywhere: "free", user: "free", enforced: "asked" },
	/** A check with a condition that would have cost the user a wait in many of the recorded runs. */
	burden: { model: "asked", everywhere: "asked", user: "asked", enforced: "asked" },
	/** Another summary, detail or check. */
	reword: { model: "free", everywhere: "onWord", user: "onWord", enforced: "asked" },
	replace: { model: "free", everywhere: "onWord", user: "withQuote", enforced: "asked" },
	retire: { model: "free", everywhere: "onWord", user: "onWord", enforced: "asked" },
	/** Unlike retiring, this keeps it from being learned again. */
	forget: { model: "onRequest", everywhere: "onRequest", user: "onRequest", enforced: "never" },
	/** Hiding or archiving it for its verdicts. */
	discredit: { model: "free", everywhere: "free", user: "asked", enforced: "asked" },
	/** Archiving it because the project has too many. */
	evict: { model: "free", everywhere: "never", user: "never", enforced: "never" },
	/** Switching off a check that keeps being overridden. */
	disarm: { model: "free", everywhere: "free", user: "asked", enforced: "never" },
	/** A merge or a retirement by `/hindsight tidy`. */
	tidy: { model: "asked", everywhere: "asked", user: "asked", enforced: "never" },
} satisfies Record<string, Record<Owner, keyof typeof RULES>>;

export type Operation = keyof typeof POLICY;
export const OPERATIONS = Object.keys(POLICY) as Operation[];

/** `approval` holds what a model writes. The rest is upkeep by code, or the user's own request. */
const HELD_FOR_APPROVAL: Operation[] = ["save", "spread", "cue", "arm", "reword", "replace", "retire"];

export interface Grounds {
	word?: Word;
	approval?: boolean;
	/** The user has said no to this, and has not asked for it since. */
	isDeclined?: boolean;
}

export function decide(operation: Operation, owner: Owner, grounds: Grounds = {}): Decision {
	if (grounds.isDeclined) return "refuse";
	const decision = RULES[POLICY[operation][owner]][grounds.word ?? "none"];
	return decision === "apply" && grounds.approval && HELD_FOR_APPROVAL.includes(operation) ? "ask" : decision;
}
