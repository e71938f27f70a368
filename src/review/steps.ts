/** Condenses and labels the steps of a conversation for the reviewer. */

import { clip, clipMiddle, indentContinuation, oneLine, takeWithin } from "../base/strings.ts";
import { failuresIn, tellingLines } from "../transcript/errors.ts";
import type { Call, Role, Step } from "../transcript/turns.ts";

const LIMITS: Record<Role, number> = {
	user: 8000,
	attached: 1500,
	reply: 1500,
	/** Advice that the user confirms or rejects can stand anywhere in an answer, so the one they react to is kept long. */
	assistant: 4000,
	call: 300,
	result: 300,
	error: 900,
	event: 400,
};
/** For an answer that nobody has reacted to yet, and for what the agent says about an error. */
const REMARK_LIMIT = 300;
const ADDED_LIMIT = 200;
/** The user's next words are most likely about one of the last few calls. */
export const CALLS_REACTED_TO = 4;

/** The cause of a failure is often in the middle of its output, between the progress lines and the summary. */
function clipError(text: string, limit: number): string {
	if (text.length <= limit) return text;
	const edge = Math.floor(limit / 4);
	const telling = tellingLines(text.slice(edge, -edge), Math.floor(limit / 2));
	if (!telling) return clipMiddle(text, limit);
	return `${text.slice(0, edge)}\n[…]\n${telling}\n[…]\n${text.slice(-edge)}`.toWellFormed();
}

export function clipStep(step: Step, scale: number = 1): Step {
	const limit = Math.ceil(LIMITS[step.role] * scale);
	return { ...step, text: (step.role === "error" ? clipError : clipMiddle)(step.text, limit) };
}

/** Only our labels start a line, so no text can pose as the user. */
export function renderStep({ role, text }: Step): string {
	return `[${role}] ${indentContinuation(text)}`;
}

/** The lines that a change wrote and that were not there before. */
function addedText({ input }: Call): string {
	const edits = [input, input.edits].flat() as (
		| { oldText?: unknown; newText?: unknown; content?: unknown }
		| undefined
	)[];
	const linesOf = (text: unknown): string[] => (typeof text === "string" ? text.split("\n") : []);
	return edits
		.flatMap((edit) => {
			const old = new Set(linesOf(edit?.oldText));
			return linesOf(edit?.newText ?? edit?.content).filter((line) => !old.has(line));
		})
		.join(" ");
}

/** A change is its path. What it added is given only where it may be the cure of an error, or what the user objects to. */
export function briefCall(step: Step, withAdded: boolean): Step {
	const { call } = step;
	if (call?.name !== "edit" && call?.name !== "write") return clipStep(step);
	const lead = step.text.slice(0, step.text.indexOf(call.name));
	const added = withAdded ? clip(oneLine(addedText(call)), ADDED_LIMIT) : "";
	return { ...step, text: `${lead}${call.name} ${call.input.path}${added && `, adding: ${added}`}` };
}

/**
 * Keeps the evidence: the user's words, the answer that they react to, the calls, and errors with what followed them.
 * The output of what succeeded goes, and so does the agent's talk between calls.
 */
export function condense(steps: readonly Step[]): Step[] {
	const commands = new Set(
		steps.filter((step) => typeof step.call?.input.command === "string").map((step) => step.callId),
	);
	const kept: Step[] = [];
	let callsSinceError = Number.POSITIVE_INFINITY;
	steps.forEach((step, index) => {
		const next = steps.slice(index + 1, index + 4).find(({ role }) => role !== "event" && role !== "attached");
		if (step.role === "result") {
			const failures = commands.has(step.callId) && failuresIn(step.text);
			if (!failures) return;
			kept.push(clipStep({ ...step, text: failures }));
			callsSinceError = 0;
		} else if (step.role === "assistant") {
			if (next?.role === "user") kept.push(clipStep(step));
			else if (next?.role !== "call" || callsSinceError === 0)
				kept.push({ ...step, text: clipMiddle(step.text, REMARK_LIMIT) });
		} else if (step.role === "call") {
			// A call and its result are two steps.
			const isReactedTo = steps.slice(index, index + 2 * CALLS_REACTED_TO + 2).some(({ role }) => role === "user");
			const call = briefCall(step, callsSinceError++ < 2 || isReactedTo);
			if (call.text !== kept.at(-1)?.text) kept.push(call);
		} else {
			kept.push(clipStep(step));
			if (step.role === "error") callsSinceError = 0;
		}
	});
	return kept;
}

/** Cuts a list into runs that each fit the budget. An item that is too large by itself is a run of its own. */
export function portionsWithin<T>(items: T[], budget: number, sizeOf: (item: T) => number): T[][] {
	const portions: T[][] = [];
	for (let rest = items; rest.length > 0; rest = rest.slice(portions.at(-1)?.length)) {
		portions.push(rest.slice(0, Math.max(1, takeWithin(rest, budget, sizeOf).length)));
	}
	return portions;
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
