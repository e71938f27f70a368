/** Turns one entry of Pi's session into steps. branch.ts masks what comes out, and feed.ts shows it to no one. */

import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ToolResultMessage } from "@earendil-works/pi-ai";
import { type SessionEntry, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { type Mask, masked } from "../base/secrets.ts";
import type { Marks } from "../core/marks.ts";
import { isBlock, itemLines } from "../recall/block.ts";
import { isReply } from "./replies.ts";
import { type Call, EXCERPTS_TAG, MESSAGE_TYPE, partsOf, type Step, textOf, textParts } from "./turns.ts";

/** What Pi puts before a prompt for `@files` and skills. */
const EXPANDED = /^.*<\/(?:file|skill)>\s*/s;

type PromptMark = Marks["hindsight-prompt"] | undefined;

/** Another extension may have a tool of the same name, so our results carry a flag. Errors cannot, and go by name. */
export function isOwnResult({ details, isError, toolName }: ToolResultMessage): boolean {
	return (
		(details as { hindsight?: true } | undefined)?.hindsight ??
		(isError && /^hindsight_|^learn_pattern$|^forget_lesson$/.test(toolName))
	);
}

/** A step before it is masked. The text of a call is made from the call, once that is masked. */
export type RawStep = Pick<Step, "role" | "text" | "call" | "callId">;

/** The command or the path says most, so it comes first and survives clipping. */
function describeCall({ name, input }: Call): string {
	const { command, path, ...rest } = input;
	const lead = [command, path].filter((value) => typeof value === "string");
	return [name, ...lead, Object.keys(rest).length > 0 ? JSON.stringify(rest) : ""].join(" ").trim();
}

/** Each argument is masked by itself, because JSON's escapes would hide a secret from the patterns. */
export function maskStep(step: RawStep, mask: Mask): RawStep {
	if (!step.call) return { ...step, text: mask(step.text).trim() };
	const call = { name: step.call.name, input: masked(step.call.input, mask) };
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

function stepsOfMessage(message: AgentMessage, prompt: PromptMark, blocks: Set<string>): RawStep[] {
	switch (message.role) {
		case "user": {
			const text = textOf(message.content);
			const hasImage = partsOf(message.content).some((part) => part.type === "image");
			const typed = prompt?.typed === true ? text : (prompt?.typed ?? text.replace(EXPANDED, ""));
			return [
				{ role: "attached", text: text.replace(typed, "") },
				{ role: "attached", text: hasImage ? "(an image)" : "" },
				{ role: "user", text: typed },
			];
		}
		case "assistant": {
			if (message.stopReason === "error") return [];
			const calls = partsOf(message.content).filter((part) => part.type === "toolCall");
			return [
				{ role: "assistant", text: textOf(message.content) },
				...calls.map((call) => callStep(call.id, call.name, call.arguments)),
				{ role: "event", text: message.stopReason === "aborted" ? "The user interrupted the agent." : "" },
			];
		}
		case "toolResult": {
			const callId = message.toolCallId;
			const parts = textParts(message.content);
			if (isOwnResult(message)) {
				// An excerpt can hold whatever an old session read, so it is outside text like any tool's output.
				const excerpts = parts.filter((part) => part.startsWith(`<${EXCERPTS_TAG}>`));
				return [{ role: "result", text: excerpts.join("\n"), callId }];
			}
			if (message.isError && parts[0] && blocks.has(parts[0])) return [heldStep(callId, parts[0])];
			const text = parts.filter((part) => !blocks.has(part)).join("\n");
			const role = message.isError ? "error" : isReply(message) ? "reply" : "result";
			return [...nestedSteps(message, blocks), { role, text, callId }];
		}
		case "bashExecution": {
			if (message.excludeFromContext) return [];
			const callId = `user-${message.timestamp}`;
			return [
				callStep(callId, "bash", { command: message.command }, "(run by the user) "),
				{ role: message.exitCode ? "error" : "result", text: message.output, callId },
			];
		}
		case "custom":
			if (message.customType === MESSAGE_TYPE) return [];
			return [{ role: "attached", text: textOf(message.content).trim() || "(no text)" }];
		default:
			return [];
	}
}

/** `changes` take the place of the message's own fields. */
export function stepsOfEntry(
	entry: SessionEntry,
	prompt: PromptMark,
	blocks: Set<string>,
	changes?: object | null,
): RawStep[] {
	return sessionEntryToContextMessages(entry)
		.flatMap((message) => stepsOfMessage({ ...message, ...changes }, prompt, blocks))
		.filter((step) => step.call || step.text.trim());
}
