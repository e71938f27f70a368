/** Delivers briefings through Pi's hooks, always by adding to the end of the conversation. */

import type { NormalizedBuildSystemPromptOptions, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { lazily } from "../base/package.ts";
import type { Host } from "../core/core.ts";
import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { openNotekeeper } from "../notebooks/plugin.ts";
import { MESSAGE_TYPE, textOf } from "../transcript/transcript.ts";
import { briefPrompt, briefResult, stableSections } from "./briefing.ts";

function hidden(content: string): { customType: string; content: string; display: boolean } {
	return { customType: MESSAGE_TYPE, content, display: false };
}

function takeStock(session: Session): void {
	session.refresh();
	for (const problem of session.problems()) session.warn(problem);
}

/** A few milliseconds at a time, so that the first prompt finds it done and typing never waits for it. */
function indexInBackground(session: Session): void {
	const step = async (): Promise<void> => {
		const { indexSome } = await lazily(() => import("../recall/entry-index.ts"));
		if (!indexSome(session.catalog)) return indexInBackground(session);
		takeStock(session);
		(await session.sense.get(session.settings))?.warmUp(session.catalog.entries());
	};
	setTimeout(() => session.inBackground(step), 1).unref();
}

export function registerInjection(host: Host): void {
	const { pi } = host;
	let options: NormalizedBuildSystemPromptOptions | undefined;
	let sections: [tag: string, text: string][] = [];
	let underway: string[] = [];
	let isSteering = false;

	pi.on(
		"session_start",
		host.hook((_event, session) => {
			if (session.ctx.hasUI && session.switches.inject) indexInBackground(session);
		}),
	);

	pi.on(
		"before_agent_start",
		host.hook(async (event, session) => {
			takeStock(session);
			const keeper = await openNotekeeper(session);
			keeper?.runBegins();
			sections = [];
			options = event.systemPromptOptions;
			underway = [];
			session.instructions = options.contextFiles.map((file) => file.content).join("\n\n");
			if (!session.switches.inject) return undefined;
			sections = stableSections(session, keeper);
			Object.assign(options.sections, Object.fromEntries(sections));
			const text = event.messageType === "user" ? await briefPrompt(session, event.prompt, keeper) : "";
			return text ? { message: hidden(text) } : undefined;
		}),
	);

	// An extension that replaces the system prompt drops all sections. By now each has had its say, whatever the order.
	pi.on("agent_start", () => {
		for (const [tag, text] of sections) {
			if (options?.forceSystemPrompt?.includes(text) === false)
				options.forceSystemPrompt += `\n\n<${tag}>\n${text}\n</${tag}>`;
		}
	});

	pi.on("message_end", ({ message }) => {
		if (message.role === "custom" && message.customType === MESSAGE_TYPE) {
			mark(pi, "hindsight-shown", { text: textOf(message.content) });
		}
	});

	pi.on(
		"agent_settled",
		host.hook((_event, session) => session.notekeeper?.runEnds()),
	);

	pi.on("input", (event) => {
		isSteering ||= event.streamingBehavior === "steer";
	});

	// Queued messages skip before_agent_start. This is the last boundary before they are sent.
	pi.on(
		"turn_end",
		host.hook(async (event, session) => {
			underway = [];
			const queued = event.context.pendingMessages.filter((message) => message.role === "user");
			const isNext = isSteering || event.toolResults.length === 0;
			if (queued.length === 0) isSteering = false;
			if (queued.length === 0 || !isNext || event.outcome !== "completed" || !session.switches.inject) return undefined;
			const text = await briefPrompt(session, queued.map((message) => textOf(message.content)).join("\n"));
			const drafts: SessionBoundaryDraft[] = [
				{ type: "custom_message", ...hidden(text) },
				{ type: "custom", customType: "hindsight-shown", data: { text } },
			];
			return text ? { entries: [...event.entries, ...drafts] } : undefined;
		}),
	);

	pi.on(
		"tool_result",
		host.hook(async (event, session) => {
			if (!event.isError) session.notekeeper?.toolWorked(event.toolName);
			// A script reads the result of a nested call, and the model never sees it.
			if (event.parentToolCallId || !session.switches.inject) return undefined;
			const text = await briefResult(session, event, underway);
			if (!text || underway.includes(text)) return undefined;
			underway.push(text);
			session.lastInjection?.later.push(text);
			mark(pi, "hindsight-shown", { text });
			return {
				content: [...event.content, { type: "text" as const, text }],
				structuredContent: event.structuredContent,
			};
		}),
	);
}
