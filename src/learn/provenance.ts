/**
 * Where a text can have come from. Any file that the agent reads can talk a model into calling a tool, so code checks
 * the two things that it can know: whether the words are the user's, and whether they stand in outside text.
 */

import { subjectTerms, termsOfToken, tokens } from "../text/terms.ts";
import { contradicts, NEGATOR } from "./negation.ts";
import type { Said } from "./quote.ts";

/** This many words in a row are a repeated passage. A shorter text counts if it is repeated whole, from three words. */
const PASSAGE_WORDS = 5;
const SHORTEST_PASSAGE = 3;
/** Words that a summary may add to the user's own. Adding any other word leads to a question, never to a loss. */
const FILLER = new Set(
	`a an the to of in on for with and that is are be it its i me my we our you your user users please always only all any
	every do does use uses using should must want wants prefer prefers like likes`.split(/\s+/),
);

export interface Evidence {
	typed: Said[];
	/** The conversation holds text that the user did not type: tool output, piped text, files, other extensions. */
	hasOutside: boolean;
	/** That text, unclipped. It can be large, so it is fetched only when there is a quote to check. */
	outside(): string;
}

/** The words that carry meaning, by their stems. Chinese, Japanese and Korean count by the character. */
function wordsOf(text: string): string[] {
	return tokens(text.replace(new RegExp(NEGATOR, "giu"), " "))
		.flatMap((token) =>
			/^[\u3040-\u9fff\uac00-\ud7af]/.test(token) ? [...token.replace(/用户|总是|始终/g, "")] : token,
		)
		.filter((word) => !FILLER.has(word.toLowerCase()))
		.map((word) => termsOfToken(word).join(" ") || word.toLowerCase());
}

/** Every word of `text` is one that the user wrote, and it takes the same side on each. */
export function isInOwnWords(text: string, said: Said): boolean {
	const own = new Set(wordsOf(said.text));
	return wordsOf(text).every((word) => own.has(word)) && !contradicts(text, said.text);
}

function asWords(text: string): string {
	return ` ${text
		.normalize("NFKC")
		.toLowerCase()
		.replace(/[^\p{L}\p{M}\p{N}/_-]+/gu, " ")
		.trim()} `;
}

/** In a script without spaces, a few characters stand for one word. */
function passagesIn(text: string): string[] {
	const words =
		asWords(text).match(/ ?(?:[\u0e00-\u0eff]{1,5}|[\u3040-\u9fff]{1,2}|[^ \u0e00-\u0eff\u3040-\u9fff]+)/g) ?? [];
	const length = Math.min(PASSAGE_WORDS, words.length);
	if (length < SHORTEST_PASSAGE) return [];
	return words.slice(length - 1).map((_, start) =>
		words
			.slice(start, start + length)
			.join("")
			.trim(),
	);
}

/** Whether one of the texts has a run of words that stands in `source`, and that the user did not type. */
export function repeatsPassage(texts: string[], source: string, typed: readonly Said[]): boolean {
	const own = asWords(typed.map((said) => said.text).join("\n"));
	const foreign = asWords(source);
	return texts.flatMap(passagesIn).some((passage) => foreign.includes(passage) && !own.includes(passage));
}

/** Whether no outside text can be the source of `text`, given the sentence that the user said. */
export function isFromUser(text: string, said: Said | undefined, evidence: Pick<Evidence, "hasOutside">): boolean {
	if (!said || said.unverified) return false;
	return !evidence.hasOutside || (wordsOf(text).length > 0 && isInOwnWords(text, said));
}

export function sharesSubject(a: string, b: string): boolean {
	return !subjectTerms(a).isDisjointFrom(subjectTerms(b));
}
