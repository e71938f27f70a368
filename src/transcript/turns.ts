/** The one place that turns Pi's session entries into text. Private turns never leave it, and the rest leaves masked. */

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import type { Marks } from "../core/marks.ts";
import { asMark } from "../core/marks.ts";
import type { Said } from "../learn/quote.ts";
import { isBlock, itemLines } from "../recall/block.ts";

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

export interface Call {
	name: string;
	input: Record<string, unknown>;
}

export interface Step {
	role: Role;
	text: string;
	at: number;
	/** A prompt from a session that we did not watch. It may hold piped text, so its quotes need the user's yes. */
	unverified?: boolean;
	call?: Call;
	/** Joins a call to its result, its error, or the event of its being held. */
	callId?: string;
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

/** A step before it is masked. The text of a call is made from the call, once that is masked. */
type RawStep = Pick<Step, "role" | "text" | "call" | "callId">;

/** The command or the path says most, so it comes first and survives clipping. */
function describeCall({ name, input }: Call): string {
	const { command, path, ...rest } = input;
	const lead = [command, path].filter((value) => typeof value === "string");
	return [name, ...lead, Object.keys(rest).length > 0 ? JSON.stringify(rest) : ""].join(" ").trim();
}

/** Each argument is masked by itself, because JSON's escapes would hide a secret from the patterns. */
function maskStep(step: RawStep, mask: Mask): RawStep {
	if (!step.call) return { ...step, text: mask(step.text).trim() };
	const input = JSON.parse(JSON.stringify(step.call.input), (_key, value) =>
		typeof value === "string" ? mask(value) : value,
	);
	const call = { name: step.call.name, input };
	return { ...step, call, text: mask(`${step.text}${describeCall(call)}`) };
}

function callStep(callId: string, name: string, input: Record<string, unknown> = {}, text: string = ""): RawStep {
	return { role: "call", text, callId, call: { name, input } };
}

function heldStep(callId: string, block: string): RawStep {
	return { role: "event", text: `A lesson held that call before it ran: ${itemLines(block).join("; ")}`, callId };
}

/** The calls that a codemode script made. Pi records their errors, clipped, and not their output. */
function nestedSteps({ nestedCalls }: ToolResultMessage, blocks: Set<string>): RawStep[] {
	return (nestedCalls?.calls ?? []).flatMap(({ id, name, arguments: input, error }): RawStep[] => {
		const call = callStep(id, name, input, "(in a script) ");
		if (error === undefined) return [call];
		const block = isBlock(error) && [...blocks].findLast((text) => text.startsWith(error.slice(0, -20)));
		return [call, block ? heldStep(id, block) : { role: "error", text: error, callId: id }];
	});
}

/** A file can begin like one of our blocks, so a block is ours only if a mark says that we added that very text. */
export function ourBlocks(entries: readonly SessionEntry[]): Set<string> {
	return new Set(entries.flatMap((entry) => asMark(entry, "hindsight-shown")?.text ?? []));
}

function stepsOfMessage(message: AgentMessage, prompt: PromptMark, blocks: Set<string>): RawStep[] {
	switch (message.role) {
		case "user": {
			const text = textOf(message.content);
			const hasImage = typeof message.content !== "string" && message.content.some((part) => part.type === "image");
			const typed = prompt?.typed === true ? text : (prompt?.typed ?? text.replace(EXPANDED, ""));
			return [
				{ role: "attached", text: text.replace(typed, "") },
				{ role: "attached", text: hasImage ? "(an image)" : "" },
				{ role: "user", text: typed },
			];
		}
		case "assistant": {
			if (message.stopReason === "error") return [];
			const calls = message.content.filter((part) => part.type === "toolCall");
			return [
				{ role: "assistant", text: textOf(message.content) },
				...calls.map((call) => callStep(call.id, call.name, call.arguments)),
				{ role: "event", text: message.stopReason === "aborted" ? "The user interrupted the agent." : "" },
			];
		}
		case "toolResult": {
			const callId = message.toolCallId;
			if (OWN_TOOLS.includes(message.toolName)) return [];
			const parts = textParts(message.content);
			if (message.isError && parts[0] && blocks.has(parts[0])) return [heldStep(callId, parts[0])];
			const text = parts.filter((part) => !blocks.has(part)).join("\n");
			return [...nestedSteps(message, blocks), { role: message.isError ? "error" : "result", text, callId }];
		}
		case "bashExecution": {
			if (message.excludeFromContext) return [];
			const callId = `user-${message.timestamp}`;
			return [
				callStep(callId, "bash", { command: message.command }, "(run by the user) "),
				{ role: message.exitCode ? "error" : "result", text: message.output, callId },
			];
		}
		default:
			return [];
	}
}

function stepsOfEntry(entry: SessionEntry, prompt: PromptMark, blocks: Set<string>): RawStep[] {
	if (entry.type === "message")
		return stepsOfMessage(entry.message, prompt, blocks).filter((step) => step.call || step.text.trim());
	const isForeign = entry.type === "custom_message" && entry.customType !== MESSAGE_TYPE;
	return isForeign ? [{ role: "attached", text: textOf(entry.content) }] : [];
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
		const raw = stepsOfEntry(entry, prompt, blocks);
		if (speaker === "user") [witnessed, prompt] = [prompt !== undefined, undefined];
		const outcome = outcomes.get(entry.id);
		if (outcome === "private" || raw.length === 0) continue;
		const at = Date.parse(entry.timestamp);
		const unverified = speaker === "user" && !witnessed ? true : undefined;
		let steps: Step[] | undefined;
		turns.push({
			id: entry.id,
			at,
			isAnswer: speaker === "assistant",
			isTalk: raw.some(({ role }) => !["call", "result", "error"].includes(role)),
			isOutside: raw.some(({ role }) => OUTSIDE_ROLES.includes(role)),
			witnessed,
			outcome,
			get steps(): Step[] {
				steps ??= raw.map((step) => ({ ...maskStep(step, mask), at, unverified }));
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
