/**
 * Whether the user really said it. A model can be talked into calling a tool by any file that it reads, so what
 * reaches USER.md or every project is checked, by code, against what the user typed.
 */

import { oneLine } from "../base/strings.ts";
import { subjectTerms, terms } from "../text/terms.ts";
import { contradicts, endsNegated } from "./stance.ts";

export interface Said {
	text: string;
	at: number;
}

export interface Evidence {
	/** What the user typed. */
	typed: Said[];
	/** What came in from elsewhere: tool output, piped text, files, templates, other extensions. */
	outside: string;
}

const FRAMING: ReadonlySet<string> = new Set(
	terms("user prefers preference wants likes dislikes please 用户 喜欢 偏好 总是 始终"),
);
const STATES_A_RULE =
	/\b(?:always|never|prefer|from now on|in future|going forward|remember|every time|all my|don['’]?t|do not|stop)\b|^no\b|以后|总是|一律|永远|记住|不要|不对|别|いつも|今後|常に|항상|앞으로|всегда|никогда|immer|siempre|toujours/i;

function plain(text: string): string {
	return oneLine(text.normalize("NFKC")).toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
}

/** The latest message that holds the quote, and does not negate it: "use tabs" is no quote from "never use tabs". */
function findQuote(quote: string, typed: readonly Said[]): Said | undefined {
	const words = plain(quote).replace(/^["'「]+|["'」.。!]+$/g, "");
	return typed.findLast(({ text }) => {
		const message = plain(text);
		const at = words ? message.indexOf(words) : -1;
		return at !== -1 && !endsNegated(message.slice(0, at));
	});
}

function contentTerms(text: string): Set<string> {
	const subject = subjectTerms(text).difference(FRAMING);
	return subject.size > 0 ? subject : new Set(terms(text)).difference(FRAMING);
}

/** Whether the text has words that the user did not type and that a tool or a file did. */
export function borrowsFromOutside(text: string, said: Said, evidence: Evidence): boolean {
	const foreign = new Set(terms(text)).difference(FRAMING).difference(new Set(terms(said.text)));
	return foreign.size > 0 && terms(evidence.outside).some((term) => foreign.has(term));
}

export function sharesSubject(text: string, quote: string): boolean {
	return !contentTerms(text).isDisjointFrom(new Set(terms(quote)));
}

export type QuoteCheck = { said: Said; summary: string } | { said?: undefined; doubt: string };

/** When it holds, the summary to store: the model's, or the quote itself where the model's has outside words. */
export function verifyQuote(summary: string, quote: string | undefined, evidence: Evidence): QuoteCheck {
	if (!quote) return { doubt: "no quote was given" };
	const said = findQuote(quote, evidence.typed);
	if (!said) return { doubt: "the quote is not in what the user typed" };
	const subject = contentTerms(summary);
	const supported = subject.intersection(new Set(terms(said.text))).size;
	if (!sharesSubject(summary, quote) || supported < subject.size / 3 || contradicts(summary, quote)) {
		return { doubt: "the quote does not say what the summary says" };
	}
	if (!borrowsFromOutside(summary, said, evidence)) return { said, summary };
	if (STATES_A_RULE.test(quote)) return { said, summary: quote };
	return { doubt: "the summary has words from a file or a tool that the user did not say" };
}
