/** A conversation as the reviewer reads it. */

import type { Mask } from "../base/secrets.ts";
import { clip, clipMiddle, indentContinuation, oneLine, printable, takeWithin } from "../base/strings.ts";
import type { Evidence } from "../learn/quote.ts";

export type Role =
	/** Words that the user typed. */
	| "user"
	/** In the user's turn, but not known to be their words: piped text, files, templates, other extensions. */
	| "attached"
	| "assistant"
	| "call"
	| "result"
	| "error"
	| "event";

export interface Step {
	role: Role;
	text: string;
	at: number;
	/** A prompt from a session that we did not watch. It may hold piped text, so it cannot back a quote. */
	unverified?: boolean;
}

export function isQuotable(step: Step): boolean {
	return step.role === "user" && !step.unverified;
}

export function evidenceFrom(steps: readonly Step[]): Evidence {
	const outside = steps.filter((step) => ["attached", "result", "error"].includes(step.role));
	return { typed: steps.filter(isQuotable), outside: outside.map((step) => step.text).join("\n") };
}

const LIMITS: Record<Role, number> = {
	user: 8000,
	attached: 2000,
	assistant: 700,
	call: 400,
	result: 240,
	error: 1200,
	event: 400,
};
/** How much more than is kept gets masked, so that no cut falls inside a secret and leaves a part of it unrecognised. */
const MASK_MARGIN = 24_000;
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

/** As it may be written to disk and sent to a model. */
export function prepareStep(step: Step, mask: Mask, whole: boolean): Step {
	const text = whole ? step.text : clipMiddle(step.text, LIMITS[step.role] + 4 * MASK_MARGIN);
	const safe = { ...step, text: mask(printable(text)).trim() };
	return whole ? safe : clipStep(safe);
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
