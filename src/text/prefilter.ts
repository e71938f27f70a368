/**
 * Picks from a text the words that may hold one of a few terms. One regular expression does that many times faster than
 * every word can be stemmed. It may keep too much, and never too little.
 */

import { spellingsOf } from "./terms.ts";
import { SHORTEST_STEM } from "./word-forms.ts";

const MAX_TERMS = 80;
/** Where a stem can differ from its word: "query" is `queri`, "sizing" `size`, "dying" `die`, "usability" `usabl`. */
const RESPELLED_END = /(?<=.)(?:(?<=b)le?|ie|[eiy])$/;
/** Letters that may change on the way to a term, as in `café`. That is all but ASCII, CJK and CJK punctuation. */
const FOLDED = "[^\\s -~\\u3001\\u3002\\u3041-\\u3096\\u30a1-\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af，：；！？（）]";

export type Prefilter = (text: string) => string;

/** Allows separators between the letters, because `fullname` is also a term of `full_name`. */
function patternOf(term: string): string {
	return Array.from(term.replace(RESPELLED_END, ""), (letter) => letter.replace(/[.+]/, "\\$&")).join("[_'-]*");
}

/** Gives no prefilter when there are so many terms that most words would pass. `anyForm` keeps other endings too. */
export function prefilterFor(terms: ReadonlySet<string>, anyForm: boolean = false): Prefilter | undefined {
	if (terms.size > MAX_TERMS) return undefined;
	const starts = Array.from(terms, (term) => (anyForm ? term.slice(0, SHORTEST_STEM) : term));
	const roots = [...new Set([...starts, ...starts.flatMap(spellingsOf)])].map(patternOf);
	const word = new RegExp(`(?<!\\S)\\S*?(?:${[...roots, FOLDED].join("|")})\\S*`, "gi");
	return (text) => text.match(word)?.join(" ") ?? "";
}
