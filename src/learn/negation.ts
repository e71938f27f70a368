/**
 * Notices that two texts take opposite sides, as "Use pnpm, not npm" and "Use npm, not pnpm" do. No list can know every
 * negation, so this never merges lessons or rejects a quote. It only makes us ask the user, lifts a ban, or
 * keeps a check from being lifted.
 */

import { terms } from "../text/terms.ts";

const CLAUSE_END = /[,;!?，。；！？、]|\.(?:\s|$)|\s(?:but|because|so|—|-)\s/i;
const NEGATING_WORDS = `not never no cannot without avoid stop hate hates dislike dislikes dont instead rather
	nicht nie niemals kein keine keinen ohne statt nunca jamás sin não nao sem ne pas jamais sans non mai senza
	niet nooit geen inte aldrig ikke aldri ei älä nigdy nikdy nem soha nu asla sakın không đừng jangan tidak
	не ні нет никогда ніколи нельзя без δεν μην ποτέ لا ليس לא אל नहीं मत`.split(/\s+/);
export const NEGATOR = new RegExp(
	`(?<![\\p{L}\\p{M}-])(?:${NEGATING_WORDS.join("|")}|\\p{L}+n['’]t)(?![\\p{L}\\p{M}-])|不要|不用|不能|禁止|避免|别|不|勿|ไม่|อย่า|ห้าม`,
	"iu",
);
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

export function isNegated(sentence: string): boolean {
	return NEGATOR.test(sentence) || FINAL_NEGATOR.test(sentence);
}
