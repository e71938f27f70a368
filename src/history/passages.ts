/**
 * What is searched of a session. An exchange is a prompt with all that followed it, as lines. A long exchange is cut
 * into passages, so that a match in an hour of work ranks like one in a short answer.
 */

import { clip, clipMiddle, hash } from "../base/strings.ts";
import { failuresIn, tellingLines } from "../transcript/errors.ts";
import type { Step, Turn } from "../transcript/turns.ts";

const PASSAGE_CHARACTERS = 2500;
const MESSAGE_CHARACTERS = 20_000;
const ATTACHED_CHARACTERS = 600;
const CALL_CHARACTERS = 500;
const SHORT_ERROR = 400;
const ERROR_CHARACTERS = 1200;
const CLOSING_LINES = 4;
const OWN_TOOL = /^(?:hindsight_)?(?:recall|notes|learn_pattern|forget_lesson)$/;

export interface Line {
	/**
	 * `attached` came with a prompt and was not typed: a file, piped text or a template. `reply` answers a question tool.
	 * `name` is the session's, and stands before its first prompt.
	 */
	who: "name" | "user" | "attached" | "reply" | "agent" | "call" | "error";
	at: number;
	text: string;
}

export interface Passage {
	/** The same for all passages of an exchange, and for the copies that forks made of it. */
	exchange: string;
	/** The user went back from it, and went on another way. */
	abandoned: boolean;
	lines: Line[];
}

function errorText(output: string): string {
	if (output.length <= SHORT_ERROR) return output;
	const closingLines = output.split(/\n+/).slice(-CLOSING_LINES).join("\n");
	return tellingLines(output, ERROR_CHARACTERS) || clipMiddle(closingLines, ERROR_CHARACTERS);
}

/** `calls` are the calls so far, by their ids. */
function lineOf(step: Step, turn: Turn, calls: Map<string | undefined, Step>): Omit<Line, "at"> | undefined {
	const { role, text } = step;
	const call = calls.get(step.callId)?.call;
	if (call && OWN_TOOL.test(call.name)) return undefined;
	switch (role) {
		case "user":
		case "reply":
			return { who: role, text: clipMiddle(text, MESSAGE_CHARACTERS) };
		case "assistant":
			return { who: "agent", text: clipMiddle(text, MESSAGE_CHARACTERS) };
		case "attached":
			return turn.isPrompt ? { who: "attached", text: clip(text, ATTACHED_CHARACTERS) } : undefined;
		case "call":
			return Object.values(call?.input ?? {}).some(Boolean)
				? { who: "call", text: clip(text, CALL_CHARACTERS) }
				: undefined;
		case "error":
			return { who: "error", text: errorText(text) };
		case "result":
			return failuresIn(text) ? { who: "error", text: errorText(text) } : undefined;
		default:
			return undefined;
	}
}

function exchangesOf(turns: Turn[], clean: (text: string) => string): Line[][] {
	const exchanges: Line[][] = [[]];
	const calls = new Map<string | undefined, Step>();
	for (const turn of turns) {
		if (turn.isPrompt) exchanges.push([]);
		for (const step of turn.steps) {
			if (step.call) calls.set(step.callId, step);
			const line = lineOf(step, turn, calls);
			if (line?.text) exchanges.at(-1)?.push({ who: line.who, at: turn.at || 0, text: clean(line.text) });
		}
	}
	return exchanges.filter((lines) => lines.length > 0);
}

/** An error stays with the call that it answers. */
function cut(lines: Line[]): Line[][] {
	const parts: Line[][] = [];
	let size = Number.POSITIVE_INFINITY;
	for (const line of lines) {
		if (parts.length === 0 || (size >= PASSAGE_CHARACTERS && line.who !== "error")) {
			parts.push([]);
			size = 0;
		}
		parts.at(-1)?.push(line);
		size += line.text.length;
	}
	return parts;
}

/** The first branch is the one that the session went on with. `clean` has the last word on each text. */
export function sessionPassages(branches: Turn[][], clean: (text: string) => string, name?: string): Passage[] {
	const passages = branches.flatMap((turns, branch) =>
		exchangesOf(turns, clean).flatMap((lines) => {
			const exchange = hash(JSON.stringify(lines[0]));
			return cut(lines).map((part) => ({ exchange, abandoned: branch > 0, lines: part }));
		}),
	);
	const lines = passages[0]?.lines;
	if (name && lines?.[0]) lines.unshift({ who: "name", at: lines[0].at, text: clean(clip(name, CALL_CHARACTERS)) });
	return passages;
}
