/** Condenses and labels the steps of a conversation for the reviewer. */

import { clip, clipMiddle, indentContinuation, oneLine, takeWithin } from "../base/strings.ts";
import { failuresIn, mayHideFailure, tellingLines } from "../transcript/errors.ts";
import type { Role, Step } from "../transcript/turns.ts";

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
const CHANGE_LIMIT = 140;
const SHORTEST_COMMAND = 40;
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

/** Splits at every separator, quoted or not, which is near enough for choosing what to show. */
export function commandsIn(chain: string): string[] {
	return chain.split(/(?<=&&|[;\n])/);
}

/** Each command of a chain keeps its start, so that a long message or path does not hide the next one. */
function clipChain(text: string, limit: number): string {
	const commands = commandsIn(text);
	const long = commands.filter((command) => command.length > SHORTEST_COMMAND).length;
	if (text.length <= limit || long < 2) return clipMiddle(text, limit);
	const share = Math.max(SHORTEST_COMMAND, Math.floor(limit / long) - SHORTEST_COMMAND / 2);
	return clipMiddle(commands.map((command) => clip(oneLine(command), share)).join(" "), limit);
}

export function clipStep(step: Step, scale: number = 1): Step {
	const shorten = step.role === "error" ? clipError : step.role === "call" ? clipChain : clipMiddle;
	return { ...step, text: shorten(step.text, Math.ceil(LIMITS[step.role] * scale)) };
}

/** Only our labels start a line, so no text can pose as the user. */
export function renderStep({ role, text }: Step): string {
	return `[${role}] ${indentContinuation(text)}`;
}

/** The lines that a change wrote and that were not there before, or if there are none, those that it removed. */
export function changeOf({ call }: Step): { verb: string; lines: string[] } {
	const edits = [call?.input, call?.input.edits].flat() as (Record<string, unknown> | undefined)[];
	const linesOf = (...keys: string[]): Set<string> =>
		new Set(edits.flatMap((edit) => keys.flatMap((key) => String(edit?.[key] ?? "").split("\n")).map(oneLine)));
	const [old, fresh] = [linesOf("oldText"), linesOf("newText", "content")];
	const [added, removed] = [fresh.difference(old), old.difference(fresh)].map((lines) => [...lines].filter(Boolean));
	return added?.length ? { verb: "adding", lines: added } : { verb: "removing", lines: removed ?? [] };
}

/** A change is its path and its first lines. `weight` brings the lines that matter most to the front. */
export function briefCall(step: Step, weight: (line: string) => number = () => 0): Step {
	const { call } = step;
	if (call?.name !== "edit" && call?.name !== "write") return clipStep(step);
	const lead = step.text.slice(0, step.text.indexOf(call.name));
	const { verb, lines } = changeOf(step);
	const shown = clip(lines.sort((a, b) => weight(b) - weight(a)).join(" "), CHANGE_LIMIT);
	return { ...step, text: `${lead}${call.name} ${call.input.path}${shown && `, ${verb}: ${shown}`}` };
}

/**
 * Keeps the evidence: the user's words, the answer that they react to, the calls, and errors with what followed them.
 * The output of what succeeded goes, and so does the agent's talk between calls.
 */
export function condense(steps: readonly Step[]): Step[] {
	const commands = new Map(steps.flatMap(({ callId, call }) => (call ? [[callId, call.input.command]] : [])));
	const kept: Step[] = [];
	let followsError = false;
	steps.forEach((step, index) => {
		const next = steps.slice(index + 1, index + 4).find(({ role }) => role !== "event" && role !== "attached");
		if (step.role === "result") {
			const failures = mayHideFailure(commands.get(step.callId)) && failuresIn(step.text);
			if (!failures) return;
			kept.push(clipStep({ ...step, text: failures }));
			followsError = true;
		} else if (step.role === "assistant") {
			if (next?.role === "user") kept.push(clipStep(step));
			else if (next?.role !== "call" || followsError) kept.push({ ...step, text: clipMiddle(step.text, REMARK_LIMIT) });
		} else if (step.role === "call") {
			const call = briefCall(step);
			followsError = false;
			if (call.text !== kept.at(-1)?.text) kept.push(call);
		} else {
			kept.push(clipStep(step));
			followsError ||= step.role === "error";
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
