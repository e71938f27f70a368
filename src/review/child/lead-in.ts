/** What a reviewer needs to know of the time before the new turns, in order to join cause and cure and to see a habit. */

import { clipMiddle, oneLine, takeWithin } from "../../base/strings.ts";
import { nearestTo } from "../../text/relevance.ts";
import { subjectTerms } from "../../text/terms.ts";
import { type Step, typedIn } from "../../transcript/turns.ts";
import { briefCall, CALLS_REACTED_TO, changeOf, clipStep, commandsIn, condense, isWorthReviewing } from "../steps.ts";

const OUTLINE_LIMIT = 700;
const LINE_LIMIT = 160;
const SHORT_ANSWER = 600;
/** An error is carried forward for this many prompts, unless its command has succeeded since. */
const ERROR_PROMPTS = 3;
const ERRORS_CARRIED = 2;
const CARRIED_SCALE = 0.5;
const RELATED_PROMPTS = 5;
const RECENT_PROMPTS = 3;
/** Far below what injection asks: two complaints about one habit may share only a word or two. */
const RELATED_ENOUGH = 0.6;
/** A longer prompt holds a paste, and what the user wants stands before it or after it. */
const PROMPT_LIMIT = 280;
const CALLS_SEARCHED = 150;
const CALLS_SPOKEN_OF = 2;

export function inBrief(step: Step): Step {
	return { ...step, text: clipMiddle(oneLine(step.text), step.role === "user" ? PROMPT_LIMIT : LINE_LIMIT) };
}

/** What each command of a chain is, apart from paths, flags and what trims its output: `npm test` in `cd api && npm test | tail`. */
function commandNames({ call }: Step): string[] {
	const commands = commandsIn(String(call?.input.command ?? "")).filter((text) => !/^\s*cd /.test(text));
	return commands.flatMap(
		(text) => /^\s*(?:\w+=\S* +)*([^\s;&]+(?: [a-z][\w:-]*(?![^\s;])){0,2})/i.exec(text)?.[1] ?? [],
	);
}

/** The commands and the changes that share most words with the prompts, since a complaint can come long after its cause. */
function callsSpokenOf(calls: Step[], overlap: (text: string) => number): Step[] {
	return [commandNames, (step: Step) => changeOf(step).lines].flatMap((linesOf) => {
		const shared = new Map(calls.map((step) => [step, Math.max(0, ...new Set(linesOf(step).map(overlap)))]));
		const matches = [...shared].filter(([, words]) => words > 0).sort(([, a], [, b]) => a - b);
		return matches.slice(-CALLS_SPOKEN_OF).map(([step]) => step);
	});
}

/**
 * The last prompts and answers in brief, and the calls that the user may mean. The answer that the first new prompt reacts
 * to is given at length. If that one is short, the one before it gets the room, because advice is often confirmed late.
 */
export function outline(before: readonly Step[], steps: readonly Step[]): Step[] {
	const closesRun = (index: number): boolean => before[index + 1]?.role !== "call";
	const talk = before.filter(
		({ role }, index) => role === "user" || role === "event" || (role === "assistant" && closesRun(index)),
	);
	const isReaction = steps.find((step) => step.role !== "attached")?.role === "user";
	const answer = isReaction && talk.at(-1)?.role === "assistant" ? talk.pop() : undefined;
	const prompts = steps.flatMap((step) => (step.role === "user" ? inBrief(step).text : []));
	// In the middle of a run, the task is nearly all that matters.
	const limit = prompts.length > 0 ? OUTLINE_LIMIT : OUTLINE_LIMIT / 2;
	const recent = takeWithin(talk.slice(-20).reverse(), limit, (step) => inBrief(step).text.length + 12);
	const advice = answer && answer.text.length <= SHORT_ANSWER && recent.find((step) => step.role === "assistant");

	const words = subjectTerms(prompts.join("\n"));
	const overlap = (text: string): number => subjectTerms(text).intersection(words).size;
	const calls = before.filter((step) => step.role === "call").slice(-CALLS_SEARCHED);
	const lastRun = isReaction ? before.slice(before.findLastIndex((step) => step.role === "user") + 1) : [];
	const lastCalls = lastRun.filter((step) => step.role === "call").slice(-CALLS_REACTED_TO);
	const chosen = new Set([...recent, ...callsSpokenOf(calls, overlap), ...lastCalls, answer]);
	const shorten = (step: Step): Step => (step === answer || step === advice ? clipStep(step) : inBrief(step));
	return before
		.filter((step) => chosen.has(step))
		.map((step) => (step.call ? briefCall(step, overlap) : shorten(step)));
}

/** The failed commands that have not succeeded since, each with its error. */
export function unresolvedErrors(before: readonly Step[]): Step[] {
	const prompts = before.flatMap((step, index) => (step.role === "user" ? index : []));
	const recent = before.slice(prompts.at(-ERROR_PROMPTS) ?? 0);
	const calls = new Map(recent.filter((step) => step.call).map((step) => [step.callId, step]));
	const open = new Map<string, Step[]>();
	for (const step of recent.filter(({ role }) => role === "error" || role === "result")) {
		const call = calls.get(step.callId);
		const command = call && commandNames(call)[0];
		if (!call || !command) continue;
		open.delete(command);
		const outcome = condense([call, step]);
		// A search that finds nothing fails with no more to say than its exit code.
		if (outcome.length === 2 && !/^\W*(?:no output\W*)?Command exited with code \d+$/.test(step.text))
			open.set(command, outcome);
	}
	return [...open.values()]
		.slice(-ERRORS_CARRIED)
		.flat()
		.map((step) => clipStep(step, CARRIED_SCALE));
}

/**
 * The user's earlier words that the new ones may repeat. Code cannot know which were corrections, so these are the
 * prompts that share words with the new ones, and the latest few. `earlier` is oldest first.
 */
export function earlierPrompts(earlier: readonly Step[], steps: readonly Step[]): Step[] {
	const prompts = typedIn(steps).map(({ text }) => text);
	const said = earlier.filter((step) => step.role === "user" && isWorthReviewing([step]));
	if (prompts.length === 0) return [];
	const related = nearestTo(prompts, said, (step) => ({ title: inBrief(step).text }), { least: RELATED_ENOUGH });
	const chosen = new Set([...related.slice(0, RELATED_PROMPTS), ...said.slice(-RECENT_PROMPTS)]);
	return said.filter((step) => chosen.has(step));
}
