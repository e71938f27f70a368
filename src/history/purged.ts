/** Keeps a purged lesson from coming back through the session that it was learned in. Only its hash is known. */

import { hash } from "../base/strings.ts";
import { purgeMatcher } from "../learn/purge-hash.ts";

/** A sentence, without the list mark before it. */
const SENTENCE = /[^\s*>#.!?。！？-](?:[^\n.!?。！？]|[.!?](?=\S))*/g;
const LONGEST_SUMMARY = 400;
/** A word as `purgeHash` counts them. */
const WORD = /[\p{L}\p{M}\p{N}-]+/gu;
/** Chinese and Japanese have no spaces, so there a summary can begin inside such a word. */
const START = /^|(?<=[\u3040-\u9fff])(?=.)/g;
const PURGED = "(purged)";

function plain(word: string): string {
	return word.normalize("NFKC").toLowerCase();
}

/** A hash tells how many words the summary had, so each run of that many is tried. */
function eraseWords(text: string, exact: ReadonlySet<string>, lengths: number[]): string {
	const found = [...text.matchAll(WORD)];
	const words = found.map(([word]) => plain(word));
	let [kept, from] = ["", 0];
	for (const [at, { 0: word, index }] of found.entries()) {
		if (word.length > LONGEST_SUMMARY) continue;
		for (const { index: start } of word.matchAll(START)) {
			const run = (length: number): string => [plain(word.slice(start)), ...words.slice(at + 1, at + length)].join(" ");
			const length = index + start >= from && lengths.find((one) => exact.has(hash(run(one), 16)));
			const last = length && found[at + length - 1];
			if (last) [kept, from] = [kept + text.slice(from, index + start) + PURGED, last.index + last[0].length];
		}
	}
	return kept + text.slice(from);
}

/** Erases the summaries' own words wherever they stand, and each sentence that says the same. */
export function eraserOf(hashes: string[]): (text: string) => string {
	if (hashes.length === 0) return (text) => text;
	const parts = hashes.map((stored) => stored.split("-"));
	const exact = new Set(parts.map(([words = ""]) => words));
	const lengths = [...new Set(parts.flatMap(([, , length]) => Number(length) || []))].sort((a, b) => a - b);
	// The hashes of release 1.0 tell no length, so for them a sentence is also tried without its first words.
	const skips = parts.some(({ length }) => length === 1) ? [0, 1, 2, 3] : [0];
	const isPurged = (sentence: string): boolean =>
		sentence.length <= LONGEST_SUMMARY &&
		skips.some((skip) => hashes.some(purgeMatcher(sentence.split(" ").slice(skip).join(" "))));
	return (text) =>
		eraseWords(text, exact, lengths).replace(SENTENCE, (sentence) => (isPurged(sentence) ? PURGED : sentence));
}
