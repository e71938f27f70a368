/** What a reviewer needs to know of the time before the new turns, in order to join cause and cure and to see a habit. */

import { clip, oneLine, takeWithin } from "../../base/strings.ts";
import { matchPrompt } from "../../text/relevance.ts";
import { TermIndex } from "../../text/term-index.ts";
import type { Step } from "../../transcript/turns.ts";
import { briefCall, CALLS_REACTED_TO, clipStep, condense, isWorthReviewing } from "../steps.ts";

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
/** A longer prompt is a task or a paste. A correction is seldom this long. */
const LONGEST_CORRECTION = 500;

function inBrief(step: Step): Step {
	return { ...step, text: clip(oneLine(step.text), LINE_LIMIT) };
}

/**
 * The last prompts and answers in brief. The answer that the first new prompt reacts to is given at length. If that one is
 * short, the one before it gets the room, because advice is often confirmed a prompt or two later.
 */
export function outline(before: readonly Step[], steps: readonly Step[]): Step[] {
	const closesRun = (index: number): boolean => before[index + 1]?.role !== "call";
	const talk = before.filter(
		({ role }, index) => role === "user" || role === "event" || (role === "assistant" && closesRun(index)),
	);
	const isReaction = steps.find((step) => step.role !== "attached")?.role === "user";
	const answer = isReaction && talk.at(-1)?.role === "assistant" ? talk.pop() : undefined;
	// In the middle of a run, the task is nearly all that matters.
	const limit = steps.some((step) => step.role === "user") ? OUTLINE_LIMIT : OUTLINE_LIMIT / 2;
	const recent = takeWithin(talk.slice(-20).reverse(), limit, (step) => inBrief(step).text.length + 12).reverse();
	const advice = answer && answer.text.length <= SHORT_ANSWER && recent.findLast((step) => step.role === "assistant");
	const lines = recent.map((step) => (step === advice ? clipStep(step) : inBrief(step)));
	// The user's correction is about these calls, and a check has to match them.
	const lastRun = isReaction ? before.slice(before.findLastIndex((step) => step.role === "user") + 1) : [];
	const calls = lastRun
		.filter((step) => step.role === "call")
		.slice(-CALLS_REACTED_TO)
		.map((step) => inBrief(briefCall(step, true)));
	const interruption = lines.at(-1)?.role === "event" ? lines.splice(-1) : [];
	return [...lines, ...calls, ...interruption, ...(answer ? [clipStep(answer)] : [])];
}

/** What a command is, apart from where it runs and what trims its output: `npm test` in `cd api && npm test | tail`. */
function commandOf(step: Step | undefined): string | undefined {
	const command = step?.call?.input.command;
	return typeof command === "string"
		? command
				.replace(/^(?:cd \S+ *(?:&&|;) *|\w+=\S* +)+/, "")
				.split(/\s+/, 3)
				.join(" ")
				.replace(/ (?:2>|\|).*/, "")
		: undefined;
}

/** The failed commands that have not succeeded since, each with its error. */
export function unresolvedErrors(before: readonly Step[]): Step[] {
	const prompts = before.flatMap((step, index) => (step.role === "user" ? index : []));
	const recent = before.slice(prompts.at(-ERROR_PROMPTS) ?? 0);
	const calls = new Map(recent.filter((step) => step.call).map((step) => [step.callId, step]));
	const open = new Map<string, Step[]>();
	for (const step of recent.filter(({ role }) => role === "error" || role === "result")) {
		const call = calls.get(step.callId);
		const command = commandOf(call);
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
 * The user's earlier words that the new ones may repeat. Code cannot know which were corrections, so these are the short
 * prompts that share words with the new ones, and the latest few. `earlier` is oldest first.
 */
export function earlierPrompts(earlier: readonly Step[], steps: readonly Step[]): Step[] {
	const prompts = steps.filter((step) => step.role === "user");
	const short = earlier.filter(
		(step) => step.role === "user" && step.text.length <= LONGEST_CORRECTION && isWorthReviewing([step]),
	);
	if (prompts.length === 0) return [];
	const index = new TermIndex<Step>((step) => ({ title: step.text, when: "", cues: "", body: "" }));
	index.update(short);
	const related = prompts
		.flatMap((prompt) => matchPrompt(index, prompt.text))
		.filter((match) => match.relevance >= RELATED_ENOUGH)
		.sort((a, b) => b.relevance - a.relevance)
		.slice(0, RELATED_PROMPTS);
	const chosen = new Set([...related.map((match) => match.item), ...short.slice(-RECENT_PROMPTS)]);
	return short.filter((step) => chosen.has(step)).map(inBrief);
}
