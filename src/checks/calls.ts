/** The recorded calls that a new check is tried on. */

import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../base/files.ts";
import { createMask } from "../base/secrets.ts";
import type { CheckToTry } from "../learn/context.ts";
import { readSessionFile } from "../transcript/session-file.ts";
import type { Call, Step } from "../transcript/turns.ts";
import { stepsOf } from "../transcript/turns.ts";
import type { PastCall } from "./trial.ts";
import { tryCheck } from "./trial.ts";

const OTHER_SESSIONS = 5;
const MAX_SESSION_BYTES = 8 * 1024 * 1024;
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

/** The calls of the latest other sessions of this folder. */
function ordinaryCalls(sessionFile: string | undefined): Call[] {
	if (!sessionFile) return [];
	const folder = dirname(sessionFile);
	return listFolder(folder)
		.map((name) => join(folder, name))
		.filter((path) => path.endsWith(".jsonl") && path !== sessionFile && statSync(path).size < MAX_SESSION_BYTES)
		.slice(-OTHER_SESSIONS)
		.flatMap((path) => stepsOf(readSessionFile(path, createMask()).turns.filter((turn) => turn.isAnswer)))
		.flatMap((step) => step.call ?? [])
		.slice(-MAX_CALLS);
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
	return tryCheck(check, {
		lesson,
		calls: pastCalls(steps).slice(-MAX_CALLS),
		promptTimes: steps.filter((step) => step.role === "user").map((step) => step.at),
		quoteAt: said?.at,
		mistake,
		fix,
		ordinary: ordinaryCalls(sessionFile),
		cwd,
		root,
	});
}
