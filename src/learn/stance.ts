/** Whether two texts take opposite sides, as "Use pnpm, not npm" and "Use npm, not pnpm" do. */

import { terms } from "../text/terms.ts";

const CLAUSE_END = /[,;:!?，。；：！？、\n]|\.(?:\s|$)|\s(?:but|because|so|—|-)\s/i;
const NEGATOR =
	/\b(?:not|never|no|cannot|without|avoid|stop|skip|instead of|rather than|over|nicht|nie|kein\w*|nunca|jamais|pas|sin)\b|n['’]t\b|\bdont\b|(?<!\p{Script=Cyrillic})(?:не|никогда|нельзя)(?!\p{Script=Cyrillic})|不要|不用|不能|禁止|避免|别|不|勿/iu;
/** Japanese and Korean negate at the end of the clause. */
const FINAL_NEGATOR = /ない|ません|않|말고|말 것|마세요|지 ?마|금지/;

/** Each term with whether the text is for it. A term on both sides is left out. */
function stanceOf(text: string): Map<string, boolean> {
	const favoured = new Set<string>();
	const opposed = new Set<string>();
	for (const clause of text.split(CLAUSE_END)) {
		const negator = NEGATOR.exec(clause);
		const turn = FINAL_NEGATOR.test(clause) ? 0 : (negator?.index ?? clause.length);
		for (const term of terms(clause.slice(0, turn))) favoured.add(term);
		for (const term of terms(clause.slice(turn + (negator?.[0].length ?? 0)))) opposed.add(term);
	}
	return new Map([...favoured.symmetricDifference(opposed)].map((term) => [term, favoured.has(term)]));
}

export function contradicts(a: string, b: string): boolean {
	const other = stanceOf(b);
	return [...stanceOf(a)].some(([term, favoured]) => other.get(term) === !favoured);
}

/** Whether the text that comes before a phrase negates it. */
export function endsNegated(before: string): boolean {
	return NEGATOR.test(before.split(CLAUSE_END).at(-1) ?? "");
}
