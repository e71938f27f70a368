/** Splits a prompt into the passages that are scored. */

import { clipMiddle } from "../base/strings.ts";
import { terms } from "./terms.ts";

const MAX_PROMPT = 6000;
/** Stack frames in libraries and runtimes are dropped, because they name what every program uses. */
const LIBRARY_FRAME =
	/^[ \t].*(?:node_modules|node:internal|site-packages|\.cargo\/registry|\/(?:dist|vendor|gems|pkg\/mod)\/|\bat (?:java|jdk|sun)\.).*$/gm;
const SENTENCE_END = /(?<=[.?!])\s+|(?<=[。？！])|\n/;

/** The terms of the whole prompt, then those of its first and last sentences, where a long paste has its question. */
export function passagesOf(prompt: string): [Set<string>, ...Set<string>[]] {
	const text = clipMiddle(prompt, MAX_PROMPT).replace(LIBRARY_FRAME, "");
	const sentences = text.split(SENTENCE_END).filter((sentence) => sentence.trim());
	const ends = sentences.length < 3 ? [] : [...sentences.slice(0, 1), ...sentences.slice(-1)];
	return [new Set(terms(text)), ...ends.map((sentence) => new Set(terms(sentence)))];
}
