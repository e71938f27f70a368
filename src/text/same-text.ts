/**
 * Two lessons merge by themselves only if their summaries have the same form here. Whether any other two say the same
 * is a matter of meaning, which the model decides.
 */

/** Chinese and Japanese are written with or without spaces around Latin words. */
const SPACE_BESIDE_CJK = / (?=[\u3040-\u30ff\u3400-\u9fff])|(?<=[\u3040-\u30ff\u3400-\u9fff]) /g;
/** A flag such as `-D` or a path such as `App.tsx` keeps its case, because there it can change the meaning. */
const PLAIN_WORD = /(?<![^ ])[\p{L}\p{M}']+(?=[,;:]?(?: |$))/gu;

/** Evens out spacing, the style of quotes, backticks, a closing full stop and the case of plain words. */
export function canonical(text: string): string {
	return text
		.normalize("NFKC")
		.replace(/[‘’]/g, "'")
		.replace(/[“”]/g, '"')
		.replaceAll("`", "")
		.replace(/\s+/g, " ")
		.trim()
		.replace(/(?<=[\p{L}\p{M}\p{N})"'])[.。]$/u, "")
		.replace(PLAIN_WORD, (word) => word.toLowerCase())
		.replace(SPACE_BESIDE_CJK, "");
}

export function isSameText(a: string, b: string): boolean {
	return canonical(a) === canonical(b);
}
