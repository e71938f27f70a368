/** Joins the checks to Pi. Their code, and the shell parser, are loaded only for a call that a lesson could stop. */

import type { ToolCallEvent } from "@earendil-works/pi-coding-agent";
import { lazily } from "../base/package.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { lessonsOn, pathsOf } from "../inject/file-lessons.ts";
import type { Injector } from "../inject/injector.ts";
import { draftsOf } from "../inject/injector.ts";
import { CHECKED_TOOLS } from "../inject/renderers.ts";
import { itemLines } from "../recall/block.ts";
import type { CheckedLesson } from "../recall/standing.ts";
import { isArmed } from "../recall/standing.ts";
import type { Entry } from "../store/entry.ts";
import { isUsersOwn } from "../store/entry.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { Call } from "../transcript/turns.ts";
import type { Gate, RunState } from "./gate.ts";

const CHANGING_TOOLS = ["edit", "write"];
const MAY_WRITE = />|\s-\w*i|--in-place|\b(?:tee|cp|mv|rm|dd|truncate)\b/;

/** Checks outlive `promote`: the rule has moved to AGENTS.md, and can be overlooked there as well. */
export function checkedLessons({ catalog, settings }: Session): CheckedLesson[] {
	const promoted = catalog.promoted().filter(({ id }) => !catalog.find(id));
	const isTrusted = (entry: Entry): boolean => isUsersOwn(entry) || entry.confidence >= settings.minConfidence;
	return [...catalog.entries(), ...promoted].filter(isArmed).filter(isTrusted);
}

export function registerChecks(session: Session, transcript: Transcript, injector: Injector): void {
	const { pi } = session;
	const run: RunState = { answer: 0, prompt: 0, commands: [] };
	let gate: Gate | undefined;

	const unseenOnFiles = ({ toolName, input }: ToolCallEvent): Entry[] => {
		const { command } = input as { command?: unknown };
		const mayChange = typeof command === "string" ? MAY_WRITE.test(command) : CHANGING_TOOLS.includes(toolName);
		const lessons = mayChange ? lessonsOn(session, pathsOf(session, toolName, input)) : [];
		const shown = lessons.length > 0 ? transcript.shown() : undefined;
		return lessons.slice(0, session.settings.maxInjected).filter((entry) => !shown?.has(entry));
	};

	pi.on("message_end", ({ message }) => {
		if (message.role === "assistant") run.answer++;
		if (message.role === "user") run.prompt++;
	});
	pi.on("user_bash", ({ command }) => void run.commands.push({ name: "bash", input: { command } }));
	// `session.hook` gives undefined for a fault of ours, which lets the call through.
	pi.on(
		"tool_call",
		session.hook(async (event) => {
			if (!session.switches.inject || !CHECKED_TOOLS.includes(event.toolName)) return undefined;
			const call: Call = { name: event.toolName, input: event.input };
			const [lessons, onFiles] = [checkedLessons(session), unseenOnFiles(event)];
			if (lessons.length + onFiles.length > 0) {
				const { Gate } = await lazily(() => import("./gate.ts"));
				gate ??= new Gate(session, transcript, run);
				const reason = await gate.reasonToHold(call, lessons, onFiles);
				if (reason) {
					const name = clip(oneLine(transcript.mask(String(call.input.command ?? call.input.path))), 40);
					injector.deliver(reason, event, name);
					if (session.ctx.mode === "rpc")
						session.ctx.ui.notify(`Hindsight held ${name}: ${itemLines(reason)[0]}`, "info");
					return { block: true, reason };
				}
			}
			if ("command" in call.input) run.commands.push(call);
			return undefined;
		}),
	);
	pi.on("tool_result", ({ toolName, input, isError }) => {
		if (isError && CHANGING_TOOLS.includes(toolName)) gate?.changeFailed(input.path);
	});
	pi.on(
		"agent_before_settle",
		session.hook((event) => {
			const text = event.outcome === "completed" && session.switches.inject ? gate?.reminder() : undefined;
			return text ? { entries: [...event.entries, ...draftsOf(text)], continue: true } : undefined;
		}),
	);
}
