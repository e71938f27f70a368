/** The one place that turns Pi's session entries into text. Private turns never leave it, and the rest leaves masked. */

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import type { Marks } from "../core/marks.ts";
import { asMark } from "../core/marks.ts";
import type { Said } from "../learn/quote.ts";

export const MESSAGE_TYPE = "hindsight";
export const OWN_TOOLS = ["recall", "learn_pattern", "forget_lesson", "notes"];
/** What Pi puts before a prompt for `@files` and skills. */
const EXPANDED = /^.*<\/(?:file|skill)>\s*/s;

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

const OUTSIDE_ROLES: Role[] = ["attached", "result", "error"];

export interface Step {
	role: Role;
	text: string;
	at: number;
	/** A prompt from a session that we did not watch. It may hold piped text, so its quotes need the user's yes. */
	unverified?: boolean;
}

/** One message of the session. */
export interface Turn {
	id: string;
	at: number;
	isAnswer: boolean;
	/** It holds words of the user, the agent or an extension, and not just a command or its output. */
	isTalk: boolean;
	/** It holds text that neither the user nor the agent wrote. */
	isOutside: boolean;
	/** Hindsight was running when the prompt that led to it was given. */
	witnessed: boolean;
	/** Absent until the turn has been handed to the reviewer or passed over. */
	outcome?: Marks["hindsight-turns"]["outcome"];
	/** Worked out on first use, because most callers read only the latest turns. */
	readonly steps: Step[];
}

type MessageContent = string | readonly { type: string; text?: string }[];
type PromptMark = Marks["hindsight-prompt"] | undefined;

export function textParts(content: MessageContent): string[] {
	if (typeof content === "string") return [content];
	return content.flatMap((part) => (part.type === "text" ? (part.text ?? []) : []));
}

export function textOf(content: MessageContent): string {
	return textParts(content).join("\n");
}

/** The command or the path says most, so it comes first and survives clipping. */
function describeCall(name: string, input: Record<string, unknown>): string {
	const { command, path, ...rest } = input;
	const lead = [command, path].filter((value) => typeof value === "string");
	return [name, ...lead, Object.keys(rest).length > 0 ? JSON.stringify(rest) : ""].join(" ").trim();
}

/** A file can begin like one of our blocks, so a block is ours only if a mark says that we added that very text. */
export function ourBlocks(entries: readonly SessionEntry[]): Set<string> {
	return new Set(entries.flatMap((entry) => asMark(entry, "hindsight-shown")?.text ?? []));
}

function textsOfMessage(message: AgentMessage, prompt: PromptMark, blocks: Set<string>): [Role, string][] {
	switch (message.role) {
		case "user": {
			const text = textOf(message.content);
			const hasImage = typeof message.content !== "string" && message.content.some((part) => part.type === "image");
			const typed = prompt?.typed === true ? text : (prompt?.typed ?? text.replace(EXPANDED, ""));
			return [
				["attached", text.replace(typed, "")],
				["attached", hasImage ? "(an image)" : ""],
				["user", typed],
			];
		}
		case "assistant": {
			if (message.stopReason === "error") return [];
			const calls = message.content.filter((part) => part.type === "toolCall");
			return [
				["assistant", textOf(message.content)],
				...calls.map((call): [Role, string] => ["call", describeCall(call.name, call.arguments)]),
				["event", message.stopReason === "aborted" ? "The user interrupted the agent." : ""],
			];
		}
		case "toolResult": {
			if (OWN_TOOLS.includes(message.toolName)) return [];
			const output = textParts(message.content).filter((text) => !blocks.has(text));
			return [[message.isError ? "error" : "result", output.join("\n")]];
		}
		case "bashExecution":
			if (message.excludeFromContext) return [];
			return [
				["call", `(run by the user) ${message.command}`],
				[message.exitCode ? "error" : "result", message.output],
			];
		default:
			return [];
	}
}

function textsOf(entry: SessionEntry, prompt: PromptMark, blocks: Set<string>): [Role, string][] {
	if (entry.type === "message") return textsOfMessage(entry.message, prompt, blocks).filter(([, text]) => text.trim());
	const isForeign = entry.type === "custom_message" && entry.customType !== MESSAGE_TYPE;
	return isForeign ? [["attached", textOf(entry.content)]] : [];
}

/** The turns of `branch`. `entries` are those of all branches, since a turn's mark may lie on another one. */
export function readTurns(branch: readonly SessionEntry[], entries: readonly SessionEntry[], mask: Mask): Turn[] {
	const marks = entries.flatMap((entry) => asMark(entry, "hindsight-turns") ?? []);
	const outcomes = new Map(marks.flatMap(({ ids, outcome }) => ids.map((id) => [id, outcome])));
	const blocks = ourBlocks(entries);
	const turns: Turn[] = [];
	let prompt: PromptMark;
	let witnessed = false;
	for (const entry of branch) {
		prompt = asMark(entry, "hindsight-prompt") ?? prompt;
		const speaker = entry.type === "message" ? entry.message.role : undefined;
		const texts = textsOf(entry, prompt, blocks);
		if (speaker === "user") [witnessed, prompt] = [prompt !== undefined, undefined];
		const outcome = outcomes.get(entry.id);
		if (outcome === "private" || texts.length === 0) continue;
		const at = Date.parse(entry.timestamp);
		const unverified = speaker === "user" && !witnessed ? true : undefined;
		let steps: Step[] | undefined;
		turns.push({
			id: entry.id,
			at,
			isAnswer: speaker === "assistant",
			isTalk: texts.some(([role]) => !["call", "result", "error"].includes(role)),
			isOutside: texts.some(([role]) => OUTSIDE_ROLES.includes(role)),
			witnessed,
			outcome,
			get steps(): Step[] {
				steps ??= texts.map(([role, text]) => ({ role, text: mask(text).trim(), at, unverified }));
				return steps;
			},
		});
	}
	return turns;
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
