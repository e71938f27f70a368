/** The part of a conversation that a job holds. What came before it is read from the session's file. */

import type { Said } from "../learn/quote.ts";
import type { Step } from "../transcript/turns.ts";

export interface Conversation {
	steps: Step[];
	/** The `turnKey` of each turn. Release 1.0 gave them for old sessions only. */
	turns?: string[];
	sessionFile?: string;
	/** The folder that the calls were made in. */
	cwd?: string;
	/** False only if the whole conversation is known to hold nothing but the words of the user and the agent. */
	hasOutside?: boolean;
	/** The ids of the lessons in the agent's context. */
	shown: string[];
	/** Those of them that it had only as a line of the standing list. */
	listed?: string[];
	/** The run is over, so its outcome is known and lessons can be rated. */
	final: boolean;
	/** The instruction files. The reviewer is shown the rules in them that bear on the steps. */
	instructions?: string;
	/** What the user asked this review to look at. */
	focus?: string;
	/** From release 1.0: what came before `steps`, as an outline or in full, and what the user typed in it. */
	earlier?: string | Step[];
	typedEarlier?: Said[];
}
