/** Joins the checks to Pi. Their code, and the shell parser, are loaded only for a call that a lesson could stop. */

import { isDeepStrictEqual } from "node:util";
import { lazily } from "../base/package.ts";
import { clipMiddle, oneLine } from "../base/strings.ts";
import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { lessonsOn, pathsOf, visitRepositories } from "../inject/file-lessons.ts";
import { draftsOf, type Injector } from "../inject/injector.ts";
import { lessonsIn } from "../recall/block.ts";
import { isArmed } from "../recall/standing.ts";
import { type Entry, isPromoted, isUsersOwn } from "../store/entry.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { type Call, textOf } from "../transcript/turns.ts";
import { asCheckedCall } from "./checked-call.ts";
import type { Gate, LessonRule } from "./gate.ts";

const NAME_CHARS = 160;
const MAY_WRITE = />|\s-\w*i|--in-place|\b(?:tee|cp|mv|rm|dd|truncate)\b/;

/** Checks outlive `promote`: the rule has moved to AGENTS.md, and can be overlooked there as well. */
export function armedRules({ catalog, instructions, settings, project }: Session): LessonRule[] {
	const promoted = catalog.promoted().filter(({ id }) => !catalog.find(id));
	const isTrusted = (entry: Entry): boolean =>
		isUsersOwn(entry) || isPromoted(entry) || entry.confidence >= settings.minConfidence;
	const lessons = [...catalog.entries(), ...promoted, ...instructions.entries()].filter(isArmed).filter(isTrusted);
	return lessons.map((lesson) => {
		const { id, check } = lesson;
		return { id, check, root: catalog.rootOf(lesson) ?? project.root, everywhere: !lesson.project, lesson };
	});
}

export function registerChecks(session: Session, transcript: Transcript, injector: Injector): void {
	const { pi } = session;
	/** By call id, the arguments before any extension could rewrite them. */
	const asMade = new Map<string, Call["input"]>();
	let leafBeforeRun: string | null = null;
	let gate: Gate | undefined;

	const unseenOnFiles = ({ name, input }: Call): Entry[] => {
		const mayChange = typeof input.command !== "string" || MAY_WRITE.test(input.command);
		const lessons = mayChange ? lessonsOn(session, pathsOf(session, name, input)) : [];
		const shown = lessons.length > 0 ? transcript.shown() : undefined;
		return lessons.slice(0, session.settings.maxInjected).filter((entry) => !shown?.has(entry));
	};

	session.on("before_agent_start", () => {
		leafBeforeRun = session.ctx.sessionManager.getLeafId();
		gate?.beforeRun(leafBeforeRun);
	});
	session.on("message_end", ({ message }) => gate?.afterMessage(message.role));
	session.on("tool_execution_start", ({ toolCallId, args }) => void asMade.set(toolCallId, args));
	session.on("tool_execution_end", ({ toolCallId }) => void asMade.delete(toolCallId));
	// `session.on` gives undefined for a fault of ours, which lets the call through.
	session.on("tool_call", async (event) => {
		if (!session.switches.inject) return undefined;
		const { toolName, toolCallId, input } = event;
		const made = asMade.get(toolCallId) ?? input;
		const inputs = isDeepStrictEqual(made, input) ? [input] : [made, input];
		const [call, ...rewritten] = inputs.flatMap((one) => asCheckedCall(toolName, one) ?? []);
		visitRepositories(session, call?.name ?? toolName, call?.input ?? input);
		if (!call) return undefined;
		const [rules, onFiles] = [armedRules(session), unseenOnFiles(call)];
		if (rules.length + onFiles.length === 0) return undefined;
		const { Gate } = await lazily(() => import("./gate.ts"));
		gate ??= new Gate(session, leafBeforeRun);
		const verdict = await gate.judge(toolCallId, [call, ...rewritten], rules, onFiles);
		if (!verdict) return undefined;
		const matched = verdict.matched ?? String(call.input.command ?? call.input.path);
		const name = clipMiddle(oneLine(transcript.mask(matched)), NAME_CHARS);
		if ("overridden" in verdict)
			return void mark(pi, "hindsight-shown", { text: verdict.overridden, overridden: name });
		injector.deliver(verdict.held, event, name);
		if (session.ctx.mode === "rpc")
			session.ctx.ui.notify(`Hindsight held ${name}: ${lessonsIn(verdict.held)[0]?.summary}`, "info");
		return { block: true, reason: verdict.held };
	});
	session.on("tool_result", ({ toolCallId, isError, content }) => {
		gate?.evaluator.end(toolCallId, { failed: isError, output: textOf(content) });
	});
	session.on("agent_before_settle", (event) => {
		const text = event.outcome === "completed" && session.switches.inject && gate?.reminder(armedRules(session));
		return text ? { entries: [...event.entries, ...draftsOf(text)], continue: true } : undefined;
	});
}
