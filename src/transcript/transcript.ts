/** Reads Pi's session: as steps for the reviewer, and for what we have already shown the model. */

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { asMark, lastMark, type Marks } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Evidence } from "../learn/quote.ts";
import { isBlock, Shown } from "../recall/block.ts";
import { evidenceFrom, type Role, type Step } from "../review/steps.ts";

export const MESSAGE_TYPE = "hindsight";
/** What Pi puts before a prompt for `@files` and skills. */
const EXPANDED = /^.*<\/(?:file|skill)>\s*/s;
export const OWN_TOOLS = ["recall", "learn_pattern", "notes"];

type Parts = string | readonly { type: string; text?: string }[];

function textParts(content: Parts): string[] {
	return typeof content === "string"
		? [content]
		: content.flatMap((part) => (part.type === "text" ? (part.text ?? []) : []));
}

export function textOf(content: Parts): string {
	return textParts(content).join("\n");
}

/** One entry of the session. */
export interface Moment {
	id: string;
	at: number;
	steps: Step[];
	isAnswer: boolean;
	/** We were there when its prompt was given. */
	witnessed: boolean;
}

/** The command or the path says most, so it comes first and survives clipping. */
function describeCall(name: string, input: Record<string, unknown>): string {
	const { command, path, ...rest } = input;
	const lead = [command, path].filter((value) => typeof value === "string");
	return [name, ...lead, Object.keys(rest).length > 0 ? JSON.stringify(rest) : ""].join(" ").trim();
}

function spoken(message: AgentMessage, prompt: Marks["hindsight-prompt"] | undefined): [Role, string][] {
	switch (message.role) {
		case "user": {
			const text = textOf(message.content);
			const typed = prompt?.typed === true ? text : (prompt?.typed ?? text.replace(EXPANDED, ""));
			return [
				["attached", text.replace(typed, "")],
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
			const output = textParts(message.content).filter((text) => !isBlock(text));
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

function saidIn(entry: SessionEntry, prompt: Marks["hindsight-prompt"] | undefined): [Role, string][] {
	if (entry.type === "message") return spoken(entry.message, prompt);
	const isForeign = entry.type === "custom_message" && entry.customType !== MESSAGE_TYPE;
	return isForeign ? [["attached", textOf(entry.content)]] : [];
}

/** Only the entries whose id is `wanted` are read, which keeps a look at the latest turns cheap in a long session. */
export function momentsOf(branch: readonly SessionEntry[], wanted: (id: string) => boolean = () => true): Moment[] {
	const moments: Moment[] = [];
	let prompt: Marks["hindsight-prompt"] | undefined;
	let witnessed = false;
	for (const entry of branch) {
		prompt = asMark(entry, "hindsight-prompt") ?? prompt;
		const message = entry.type === "message" ? entry.message : undefined;
		const said = wanted(entry.id) ? saidIn(entry, prompt) : [];
		if (message?.role === "user") [witnessed, prompt] = [prompt !== undefined, undefined];
		if (said.length === 0) continue;
		const at = Date.parse(entry.timestamp);
		const steps = said
			.filter(([, text]) => text.trim())
			.map(([role, text]) => ({ role, text, at, ...(role === "user" && !witnessed && { unverified: true }) }));
		if (steps.length > 0) moments.push({ id: entry.id, at, steps, isAnswer: message?.role === "assistant", witnessed });
	}
	return moments;
}

/** What a quote is checked against when the agent itself saves something. */
export function evidenceIn(session: Session): Evidence {
	return evidenceFrom(momentsOf(session.ctx.sessionManager.getBranch()).flatMap((moment) => moment.steps));
}

/** The snapshot in force. Compaction breaks the prompt cache anyway, so a fresh one is taken after it. */
export function snapshotIn(session: Session): Marks["hindsight-snapshot"] | undefined {
	const branch = session.ctx.sessionManager.getBranch();
	return lastMark(branch.slice(branch.findLastIndex((entry) => entry.type === "compaction") + 1), "hindsight-snapshot");
}

/** `more` are blocks on their way into the context. */
export function shownIn(session: Session, more: string[] = []): Shown {
	const { sessionManager } = session.ctx;
	const blocks = sessionManager.buildSessionProjection().messages.flatMap((message) => {
		const ours = message.role === "toolResult" || (message.role === "custom" && message.customType === MESSAGE_TYPE);
		return ours ? textParts(message.content).filter(isBlock) : [];
	});
	const snapshot = lastMark(sessionManager.getBranch(), "hindsight-snapshot")?.text ?? "";
	return new Shown([snapshot, ...blocks, ...more]);
}

/** Newest first. */
export function earlierPrompts(session: Session): string[] {
	return session.ctx.sessionManager
		.getBranch()
		.flatMap((entry) =>
			entry.type === "message" && entry.message.role === "user" ? [textOf(entry.message.content)] : [],
		)
		.slice(-5)
		.reverse();
}
