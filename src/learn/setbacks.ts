/** What was not stored as a model proposed it. The model is told how to mend that, and the user what it means. */

import { Refusal } from "../base/errors.ts";
import type { Content } from "../store/entry.ts";

export interface Caveat {
	forModel: string;
	/** What the lesson lacks, and why. A question has none, since it gives its own reason in `pending`. */
	forUser?: string;
}

/** A refusal whose reason the user is told. It follows "because". Any other is a slip of the model's. */
export class Unsaved extends Refusal {
	readonly forUser: string;

	constructor(forModel: string, forUser: string) {
		super(forModel);
		this.forUser = forUser;
	}
}

/** Whoever reports this refusal must not write down the lesson's text. */
export class PurgedLesson extends Unsaved {}

const PARTS: Partial<Record<keyof Content, string>> = {
	summary: "wording",
	detail: "explanation",
	check: "check",
	disarmed: "check",
	quote: "quote",
	unconfirmed: "quote",
};

/** The user's names for some keys of a lesson. */
export function partNames(keys: readonly (keyof Content)[]): string {
	return new Intl.ListFormat("en").format(new Set(keys.map((key) => PARTS[key] ?? "triggers")));
}
