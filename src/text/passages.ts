/** A prompt as the passages that are scored. So that the point of a long one is not drowned, its ends count alone too. */

import { clipMiddle } from "../base/strings.ts";
import { searchTerms } from "./search-terms.ts";

const MAX_PROMPT = 6000;
/** Frames in libraries and runtimes name what every program uses. */
const FOREIGN_FRAME =
	/^[ \t].*(?:node_modules|node:internal|site-packages|\.cargo\/registry|\/(?:dist|vendor|gems|pkg\/mod)\/|\bat (?:java|jdk|sun)\.).*$/gm;
const SENTENCE_END = /(?<=[.?!])\s+|(?<=[。？！])|\n/;

export interface Passage {
	terms: Set<string>;
	/** Each two terms that stand together, with a space between them. */
	pairs: Set<string>;
}

function passageOf(sentences: string[]): Passage {
	const found = searchTerms(sentences.join("\n"));
	return { terms: new Set(found), pairs: new Set(found.slice(1).map((term, place) => `${found[place]} ${term}`)) };
}

/** The whole comes first. */
export function passagesOf(prompt: string): [Passage, ...Passage[]] {
	const text = clipMiddle(prompt, MAX_PROMPT).replace(FOREIGN_FRAME, "");
	const sentences = text.split(SENTENCE_END).filter((sentence) => sentence.trim());
	const ends = sentences.length < 3 ? [] : [sentences.slice(0, 1), sentences.slice(-3), sentences.slice(-1)];
	return [passageOf(sentences), ...ends.map(passageOf)];
}
