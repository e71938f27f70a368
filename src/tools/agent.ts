/** The tools that the working agent has. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { lazily } from "../base/package.ts";
import type { Session } from "../core/session.ts";
import { isOff } from "../core/switches.ts";
import type { LearningContext } from "../learn/context.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { OWN_TOOLS, stepsOf } from "../transcript/turns.ts";
import { forgetLessonTool } from "./forget-lesson.ts";
import type { SaveAttempt } from "./learn-pattern.ts";
import { learnPatternTool } from "./learn-pattern.ts";
import { recallTool } from "./recall.ts";

/** Takes our tools away where hindsight is off. Only `/hindsight on` adds them, so the user's own choice stands. */
export function setToolsActive({ pi }: Session, active: boolean): void {
	const others = pi.getActiveTools().filter((name) => !OWN_TOOLS.includes(name));
	pi.setActiveTools(active ? [...others, ...OWN_TOOLS] : others);
}

export function registerAgentTools(
	session: Session,
	transcript: Transcript,
	onSave: (attempt: SaveAttempt) => void,
): void {
	const { pi } = session;
	const context = (ctx: ExtensionContext): LearningContext => {
		session.bind(ctx).requireWritable();
		const shown = new Set(transcript.shown().ids());
		return session.learningContext({
			origin: { session: session.id },
			source: "agent",
			evidence: transcript.evidence(),
			shown,
			async tryCheck(candidate) {
				const { tryOnRecording } = await lazily(() => import("../checks/calls.ts"));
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
	if (session.mode === "on") {
		pi.registerTool(learnPatternTool(context, onSave));
		pi.registerTool(forgetLessonTool(context));
	}
	pi.registerTool(
		recallTool((ctx) => {
			if (isOff(session.bind(ctx))) throw new Error("Hindsight is off in this project.");
			return session;
		}),
	);
	pi.on(
		"session_start",
		session.hook(() => {
			if (isOff(session)) setToolsActive(session, false);
		}),
	);
}
