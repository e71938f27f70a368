/** Finds a model's quote in what the user typed, and widens it to their whole sentence. */

import { clip, oneLine } from "../base/strings.ts";

/** A longer sentence is probably pasted text without full stops, so its lines are taken as the sentences. */
const LONGEST_SENTENCE = 600;
/** A full stop after an abbreviation, or after the number of a list's item. */
const FALSE_STOP = /(?:\b\p{L}\.\p{L}|\b(?:vs|etc|cf|approx|incl|excl|esp|resp|bzw|ggf)|(?:^|[\n:])\s*\d+)\.\s*$/iu;
/** The segmenter ends no sentence before a small letter, and people type without capitals. `git add . here` has none. */
const AFTER_STOP = /(?<=[\p{L}\p{N}\p{M})\]"'`’”]\.+[)"'’”]?) /gu;

export interface Said {
	text: string;
	at: number;
	/** From a session that we did not watch, where typed words cannot be told from piped text. */
	unverified?: boolean;
}

function comparable(text: string): string {
	return text
		.normalize("NFKC")
		.toLowerCase()
		.replace(/[\s`"'‘’“”]/g, "");
}

/** A single line break ends no sentence: it may be a wrapped line, or a list under "Never do these:". */
export function sentencesOf(message: string): string[] {
	const segmenter = new Intl.Segmenter("en", { granularity: "sentence" });
	const sentences: string[] = [];
	for (const { index, segment } of segmenter.segment(message.replace(/\s/g, " ").replace(AFTER_STOP, "\n"))) {
		const text = message.slice(index, index + segment.length);
		sentences.push(FALSE_STOP.test(sentences.at(-1) ?? "") ? sentences.pop() + text : text);
	}
	return sentences
		.flatMap((sentence) => sentence.split(/(?<=[^:：\s]\s{0,3}\n\n)/))
		.flatMap((sentence) => (sentence.length > LONGEST_SENTENCE ? sentence.split(/(?<=\n)/) : sentence));
}

/** The sentences that `words` touch. */
function widen(message: string, words: string): string {
	const sentences = sentencesOf(message);
	const start = sentences.map(comparable).join("").indexOf(words);
	let position = 0;
	const touched = sentences.filter((sentence) => {
		const from = position;
		position += comparable(sentence).length;
		return position > start && from < start + words.length;
	});
	const text = oneLine(touched.join(""));
	const middle = Math.floor((text.length * comparable(text).indexOf(words)) / Math.max(comparable(text).length, 1));
	const from = text.length > 3 * LONGEST_SENTENCE ? Math.max(0, middle - LONGEST_SENTENCE) : 0;
	return clip(`${from > 0 ? "…" : ""}${text.slice(from)}`, 3 * LONGEST_SENTENCE);
}

/** The user's latest sentence that holds the quote. Case, spacing and quotation marks may differ. */
export function findQuote(quote: string | undefined, typed: readonly Said[]): Said | undefined {
	const words = comparable(quote ?? "").replace(/^(?:\[user\]|[「«…]|\.{3})+|[」».。!?…]+$/g, "");
	const message = words && typed.findLast(({ text }) => comparable(text).includes(words));
	return message ? { text: widen(message.text, words), at: message.at, unverified: message.unverified } : undefined;
}
