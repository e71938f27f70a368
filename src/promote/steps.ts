/** Finds the steps of a procedure in a lesson's detail. Only the layout changes, and the user confirms the result. */

import { parseMarkdown } from "../markdown/notes.ts";

const NUMBERED = /^\s*\d+(?:[.)]\s|、)/;
const CODE = /`[^`]*`/g;
const INLINE_NUMBER = /(?<=^|[\s:：;；。])\(?(\d+)(?:[.)]\s+|、)/g;
/** The gap before a word such as "then", unless that word ends a condition: "if it fails, then retry". */
const BEFORE_ORDER_WORD =
	/[.,;]\s+(?<!\bif\b[^.]*[,;]\s+)(?=(?:and )?(?:then|next|after that|afterwards|finally)\b)|[，；。](?=然后|接着|最后)/gi;
/** One "then" joins two halves of a rule as often as two steps. */
const LEAST_STEPS_IN_PROSE = 3;

function numbered(steps: string[]): string {
	return steps.map((step, at) => `${at + 1}. ${step.trim().replaceAll("\n", "\n    ")}`).join("\n");
}

function splitAt(text: string, separators: RegExpExecArray[]): string[] {
	const starts = [0, ...separators.map((separator) => separator.index + separator[0].length)];
	return starts.map((start, at) => text.slice(start, separators[at]?.index));
}

/** The detail with its steps as a numbered list. Undefined if it has no steps. */
export function asSteps(detail: string): string | undefined {
	if (parseMarkdown(detail).notes.filter((note) => NUMBERED.test(note.text)).length > 1) return detail;
	const prose = detail.replace(CODE, (code) => "x".repeat(code.length));

	const numbers: RegExpExecArray[] = [];
	for (const match of prose.matchAll(INLINE_NUMBER)) if (Number(match[1]) === numbers.length + 1) numbers.push(match);
	if (numbers.length > 1) {
		const [lead = "", ...steps] = splitAt(detail, numbers);
		return `${lead.trim()}\n\n${numbered(steps)}`.trim();
	}

	const clauses = splitAt(detail, [...prose.matchAll(BEFORE_ORDER_WORD)]);
	return clauses.length >= LEAST_STEPS_IN_PROSE ? numbered(clauses) : undefined;
}
