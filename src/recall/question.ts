/** Tells a question that has a subject from one that asks for a list, such as "what did we do yesterday?". */

import { type Period, parsePeriod, periodIn } from "../base/period.ts";
import { terms } from "../text/terms.ts";

const MAX_QUESTION = 20_000;
const ASKS_FOR_A_LIST = /^\s*(?:what|show|list|tell|summari[sz]e|recent|last|latest)\s+\S|^\s*\*\s*$|什么|何を/i;
/** Words that speak of the record itself, and not of anything in it. */
const ABOUT_THE_RECORD: ReadonlySet<string> = new Set(
	terms(`learn learnt know remember lesson repo project codebase session conversation work happen discuss talk
	recent lately last latest time far list show tell summary summarize 什么 做了什么 何をした`),
);

/** Names a turn of a past session, by its time and a hash of the session's id. */
export const REFERENCE: RegExp = /\bpast_([a-z\d]{1,10})_([a-f\d]{4})\b/;

export function isReference(query: string): boolean {
	return REFERENCE.test(query);
}

export interface SearchQuestion {
	/** Empty when it has no subject. */
	query: string;
	period?: Period;
}

/** Beside a subject, a day that the question names limits nothing, because people misremember when things happened. */
export function readQuestion(text: string, when?: string): SearchQuestion {
	if (text.length > MAX_QUESTION) throw new Error("A search takes 20,000 characters at most. Give the telling words.");
	const given = when ? parsePeriod(when) : undefined;
	const { period, rest } = periodIn(text);
	const isQuestion = period !== undefined || !text.trim() || ASKS_FOR_A_LIST.test(text);
	const isList = isQuestion && terms(rest).every((term) => ABOUT_THE_RECORD.has(term));
	return isList ? { query: "", period: given ?? period } : { query: text, period: given };
}
