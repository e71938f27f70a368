/** A conversation as the rest of the code sees it: turns made of steps, with no private turn and no secret in them. */

import type { TextContent } from "@earendil-works/pi-ai";
import type { Marks } from "../core/marks.ts";
import type { Said } from "../learn/quote.ts";

export const MESSAGE_TYPE = "hindsight";
/** Wraps what `recall` quotes from past sessions. */
export const EXCERPTS_TAG = "past-sessions";

export type Role =
	/** Words that the user typed. */
	| "user"
	/** In the user's turn, but not known to be their words: piped text, files, templates, other extensions. */
	| "attached"
	/** What a question tool says that the user answered. The tool words it, and the agent wrote the options, so it is not typed. */
	| "reply"
	| "assistant"
	| "call"
	| "result"
	| "error"
	| "event";

export const OUTSIDE_ROLES: Role[] = ["attached", "reply", "result", "error"];

/** Pi's own tools that change nothing. */
export const READING_TOOLS = ["read", "grep", "find", "ls"];

export interface Call {
	name: string;
	input: Record<string, unknown>;
}

export interface Step {
	role: Role;
	text: string;
	at: number;
	/** The id of its turn. */
	turn?: string;
	/** A prompt from a session that we did not watch. It may hold piped text, so its quotes need the user's yes. */
	unverified?: boolean;
	call?: Call;
	/** Joins a call to its result, its error, or the event of its being held. */
	callId?: string;
}

/** A session's steps, and the folder that its calls started in. */
export interface Recorded {
	steps: readonly Step[];
	cwd: string;
}

/** One message of the session. */
export interface Turn {
	id: string;
	at: number;
	isPrompt: boolean;
	isAnswer: boolean;
	/** It holds words of the user, the agent or an extension, and not just a command or its output. */
	isTalk: boolean;
	/** Another extension has changed or removed it in the context since. */
	isEdited: boolean;
	/** A mark says that it was not private. Release 1.0 marked a turn only after its run. */
	isPublic: boolean;
	/** Hindsight was running when the prompt that led to it was given. */
	witnessed: boolean;
	/** Absent until the turn has been handed to the reviewer or passed over. */
	readonly outcome?: Marks["hindsight-turns"]["outcome"];
	/** The same for all turns that were handed over together. */
	readonly batch?: string;
	/** Worked out on first use, because most callers read only the latest turns. */
	readonly steps: Step[];
}

type MessageContent = string | readonly { type: string; text?: string }[];

/** Pi's messages hold a list of parts or a plain string. */
export function partsOf<Part>(content: string | readonly Part[]): readonly (Part | TextContent)[] {
	return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

export function textParts(content: MessageContent): string[] {
	return partsOf(content).flatMap((part) => (part.type === "text" ? (part.text ?? []) : []));
}

export function textOf(content: MessageContent): string {
	return textParts(content).join("\n");
}

export function stepsOf(turns: readonly Turn[]): Step[] {
	return turns.flatMap((turn) => turn.steps);
}

export function typedIn(steps: readonly Step[]): Said[] {
	return steps.filter((step) => step.role === "user").map(({ text, at, unverified }) => ({ text, at, unverified }));
}

export function outsideIn(steps: readonly Step[]): string {
	return steps.flatMap((step) => (OUTSIDE_ROLES.includes(step.role) ? step.text : [])).join("\n");
}

/** Names a turn in the logs. A fork copies its parent's entries with their times, so the time tells it across sessions. */
export function turnKey({ id, at }: Turn): string {
	return `${id}@${at}`;
}

/** The ids of first-format sessions change when Pi opens them, so keys are compared by their time alone. */
export function timeOfKey(key: string): number {
	return Number(key.slice(key.lastIndexOf("@") + 1));
}
