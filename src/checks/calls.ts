/** The recorded calls that a new check is tried on. */

import { createMask } from "../base/secrets.ts";
import type { CheckToTry } from "../learn/context.ts";
import { neighbouringTurns } from "../transcript/session-file.ts";
import type { Step } from "../transcript/turns.ts";
import { stepsOf } from "../transcript/turns.ts";
import type { PastCall } from "./trial.ts";
import { tryCheck } from "./trial.ts";

const MAX_CALLS = 400;

export function pastCalls(steps: readonly Step[]): (PastCall & { hasRun: boolean })[] {
	const outcomes = new Map(steps.filter((step) => !step.call).map((step) => [step.callId, step]));
	return steps.flatMap(({ call, callId, at }) => {
		if (!call) return [];
		const outcome = callId === undefined ? undefined : outcomes.get(callId);
		const failed = outcome?.role === "error" || outcome?.role === "event";
		return {
			...call,
			at,
			failed,
			output: failed ? outcome?.text : undefined,
			hasRun: outcome !== undefined && outcome.role !== "event",
		};
	});
}

export interface Recording {
	steps: Step[];
	sessionFile?: string;
	cwd: string;
	root: string;
}

/** Why the check may not be armed, if it fails on what really happened. */
export function tryOnRecording(
	{ check, lesson, said, mistake, fix }: CheckToTry,
	{ steps, sessionFile, cwd, root }: Recording,
): Promise<string | undefined> {
	const others = neighbouringTurns(sessionFile, root, createMask());
	return tryCheck(check, {
		lesson,
		calls: pastCalls(steps).slice(-MAX_CALLS),
		promptTimes: steps.filter((step) => step.role === "user").map((step) => step.at),
		quoteAt: said?.at,
		mistake,
		fix,
		ordinary: stepsOf(others.filter((turn) => turn.isAnswer).slice(-MAX_CALLS)).flatMap((step) => step.call ?? []),
		cwd,
		root,
	});
}
