/** The tools that the working agent has. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../base/package.ts";
import type { Session } from "../core/session.ts";
import { isOff } from "../core/switches.ts";
import type { LearningContext } from "../learn/context.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { stepsOf } from "../transcript/turns.ts";
import { forgetLessonTool } from "./forget-lesson.ts";
import { learnPatternTool, type SaveAttempt } from "./learn-pattern.ts";
import { recallTool, type SearchPast } from "./recall.ts";

/** Takes our tools away where hindsight is off. Only `/hindsight on` adds them, so the user's own choice stands. */
export function setToolsActive({ pi, toolNames }: Session, active: boolean): void {
	const others = pi.getActiveTools().filter((name) => !toolNames.includes(name));
	pi.setActiveTools(active ? [...others, ...toolNames] : others);
}

export function registerAgentTools(
	session: Session,
	transcript: Transcript,
	searchPast: SearchPast,
	onSave: (attempt: SaveAttempt) => void,
): void {
	const context = (ctx: ExtensionContext): LearningContext => {
		session.bind(ctx).requireWritable();
		const shown = new Set(transcript.shown().ids());
		return session.learningContext({
			origin: { session: session.id },
			source: "agent",
			evidence: transcript.evidence(),
			shown,
			async tryCheck(candidate) {
				const { tryOnRecording } = await lazily(() => import("../checks/trial.ts"));
				const sessionFile = ctx.sessionManager.getSessionFile();
				return tryOnRecording(candidate, {
					steps: stepsOf(transcript.turns()),
					sessionFile,
					cwd: ctx.cwd,
					root: session.project.root,
				});
			},
		});
	};
	const recall = recallTool((ctx) => {
		if (isOff(session.bind(ctx))) throw new Error("Hindsight is off in this project.");
		return session;
	}, searchPast);
	const tools =
		session.mode === "on"
			? [learnPatternTool(context, onSave), forgetLessonTool(context, session.named), recall]
			: [recall];
	const register = (): void => {
		if (session.toolNames.length > 0) return;
		for (const tool of tools) session.addTool(tool);
		if (isOff(session)) setToolsActive(session, false);
	};
	// This follows every `session_start`, so the tools of other extensions are known by then.
	session.on("resources_discover", register);
	// A program that embeds Pi may send neither.
	session.on("input", register);
}
