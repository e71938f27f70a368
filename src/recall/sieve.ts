/**
 * Picks from a text the words that may hold one of a few terms. One regular expression does that many times faster than
 * every word can be stemmed. It may keep too much, and never too little.
 */

import { spellingsOf } from "./search-terms.ts";

/** Where a stem can differ from its word: "query" is `queri`, "sizing" `size`, "dying" `die`, "usability" `usabl`. */
const RESPELLED_END = /(?<=.)(?:(?<=b)le?|ie|[eiy])$/;
/** Words that are joined or folded on the way to their terms: `snake_case`, `café`. CJK text is not. */
const ALWAYS =
	"\\w[_'-]+\\w|[^\\s -~\\u3001\\u3002\\u3041-\\u3096\\u30a1-\\u30fc\\u3400-\\u9fff\\uac00-\\ud7af，：；！？（）]";

export type Sieve = (text: string) => string;

export function sieveFor(terms: Iterable<string>): Sieve {
	const roots = [...terms].flatMap(spellingsOf).map((term) => term.replace(RESPELLED_END, "").replace(/[.+]/g, "\\$&"));
	const word = new RegExp(`(?<!\\S)\\S*?(?:${[...roots, ALWAYS].join("|")})\\S*`, "gi");
	return (text) => text.match(word)?.join(" ") ?? "";
}
