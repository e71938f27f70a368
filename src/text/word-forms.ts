/**
 * Matches the forms of a word in languages that have no stemmer here. Most languages inflect at the end of a word, so
 * two terms that begin alike for most of their length are taken as one word: "тёмная" and "тёмную", "teema" and "teeman".
 * That would confuse too many English words, such as "commit" and "comment", so it is not applied to English.
 */

/** The forms of a word share at least this many first letters. */
export const SHORTEST_STEM = 3;
const SHARE_OF_SHORTER = 2 / 3;
/** The endings of Turkish and Finnish can be longer than the stem. */
const SHARE_OF_LONGER = 0.4;
/** The alphabets from Latin to Sinhala, and Georgian. Thai and Chinese words do not inflect, and neither do numbers. */
const INFLECTABLE = /^[a-z\u00df-\u0dff\u10d0-\u10ff]+$/;
export const FOREIGN_LETTER: RegExp = /[\u00c0-\u1fff]/;
const ENGLISH_WORD =
	/\b(?:the|and|or|of|for|from|with|when|before|after|is|it|this|that|not|never|use|add|fix|run|make|write|you|please|does|should|how|what|why)\b/i;

/** False for a text that is plainly English. A few bare words, such as "docker compose", may be in any language. */
export function mayBeForeign(text: string): boolean {
	return FOREIGN_LETTER.test(text) || !ENGLISH_WORD.test(text);
}

function sharedLength(a: string, b: string): number {
	let shared = 0;
	while (shared < a.length && a[shared] === b[shared]) shared++;
	return shared;
}

export function areFormsOfOneWord(a: string, b: string): boolean {
	const shared = sharedLength(a, b);
	return (
		shared >= SHORTEST_STEM &&
		shared >= SHARE_OF_SHORTER * Math.min(a.length, b.length) &&
		shared >= SHARE_OF_LONGER * Math.max(a.length, b.length) &&
		INFLECTABLE.test(a + b)
	);
}

/** The form of `word` among `terms` that differs from it in the fewest letters: "тему" is nearer "тема" than "темная". */
export function closestForm(word: string, terms: string[]): string | undefined {
	const distance = (term: string): number => term.length - 2 * sharedLength(word, term);
	return terms
		.filter((term) => term === word || areFormsOfOneWord(word, term))
		.sort((a, b) => distance(a) - distance(b))[0];
}
