/** Clips and labels the steps of a conversation for the reviewer. */

import { clip, clipMiddle, indentContinuation, oneLine, takeWithin } from "../base/strings.ts";
import type { Role, Step } from "../transcript/turns.ts";

const LIMITS: Record<Role, number> = {
	user: 8000,
	attached: 2000,
	assistant: 700,
	call: 400,
	result: 240,
	error: 1200,
	event: 400,
};
const TELLING_LINE =
	/\b(?:error|fail(?:ed|ure)?|fatal|exception|panic|denied|not found|cannot)\b|\bERR_|\w(?:Error|Exception)\b/i;

/** The cause of a failure is often in the middle of its output, between the progress lines and the summary. */
function clipError(text: string, limit: number): string {
	if (text.length <= limit) return text;
	const edge = Math.floor(limit / 4);
	const middle = text.slice(edge, -edge).split("\n");
	const telling = [...new Set(middle.filter((line) => TELLING_LINE.test(line)))].join("\n");
	if (!telling) return clipMiddle(text, limit);
	return `${text.slice(0, edge)}\n[…]\n${clipMiddle(telling, limit / 2)}\n[…]\n${text.slice(-edge)}`.toWellFormed();
}

export function clipStep(step: Step, scale: number = 1): Step {
	const limit = Math.ceil(LIMITS[step.role] * scale);
	return { ...step, text: (step.role === "error" ? clipError : clipMiddle)(step.text, limit) };
}

/** Only our labels start a line, so no text can pose as the user. */
export function renderStep({ role, text }: Step): string {
	return `[${role}] ${indentContinuation(text)}`;
}

const OUTLINE_LIMIT = 2000;
const OUTLINE_LINE = 160;

/** What was asked and answered before, as much of the latest as fits. */
export function outline(steps: readonly Step[]): string {
	const lines = steps.map((step) => renderStep({ ...step, text: clip(oneLine(step.text), OUTLINE_LINE) }));
	return takeWithin(lines.reverse(), OUTLINE_LIMIT, (line) => line.length + 1)
		.reverse()
		.join("\n");
}

const PLEASANTRY =
	/\b(?:thanks?|thank you|thx|ty|ok(?:ay)?|k|cool|great|nice|good|perfect|awesome|lgtm|got it|sounds good|looks good|yes|yep|yeah|sure|bye|hi|hello|cheers|a lot|so much|very much|danke|merci|gracias)\b|谢谢你?|多谢|好的|好|嗯|收到|可以|辛苦了|ありがとう(?:ございます)?|はい|了解|감사합니다|고마워|네|спасибо|ок/giu;

/** False for thanks and the like with no work done. Length says nothing: "no, use pnpm" is short too. */
export function isWorthReviewing(steps: readonly Step[]): boolean {
	if (steps.some(({ role }) => role === "call" || role === "error")) return true;
	const prompts = steps.filter(({ role }) => role === "user" || role === "attached");
	// With no prompt, these are the closing words of a run whose start was reviewed already.
	return prompts.length === 0 || prompts.some(({ text }) => /[\p{L}\p{N}]/u.test(text.replace(PLEASANTRY, "")));
}
