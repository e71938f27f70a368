/** What a check would have done in recorded sessions. Nothing is run. */

import { createMask } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import { neighbouringSessions } from "../transcript/session-file.ts";
import { type Call, type Recorded, stepsOf } from "../transcript/turns.ts";
import { type Action, actionOf } from "./action.ts";
import { asCheckedCall } from "./checked-call.ts";
import type { Deed } from "./conditions.ts";
import { Evaluator } from "./evaluator.ts";
import type { CheckRule } from "./match.ts";

const LARGE_SHARE = 0.25;
/** With fewer calls than this, a share says more about one afternoon than about the project. */
const MIN_CALLS = 30;

export interface TriedCall {
	call: Call;
	at: number;
	action: Action;
	/** Its commands or changes that the check speaks of, and those of them that it would have held. */
	matched: Deed[];
	held: Deed[];
	/** The output of a call that failed, or that a lesson held at the time. */
	failure?: string;
}

export interface Preview {
	sessions: number;
	runs: number;
	/** The runs that changed a file, and those of them that would have ended in a reminder. */
	editingRuns: number;
	remindedRuns: number;
	/** The calls of the check's kind, commands or edits, oldest first. */
	calls: TriedCall[];
	held: TriedCall[];
}

export function remindsOften({ remindedRuns, editingRuns }: Preview): boolean {
	return remindedRuns > editingRuns * LARGE_SHARE;
}

export function holdsOften({ held, calls }: Pick<Preview, "held" | "calls">): boolean {
	return calls.length >= MIN_CALLS && held.length > calls.length * LARGE_SHARE;
}

/** The command, or the tool and its file. */
export function nameOfCall({ name, input }: Call): string {
	const { command, path } = asCheckedCall(name, input)?.input ?? input;
	return clip(oneLine(typeof command === "string" ? command : `${name} ${path}`), 160);
}

/** The project's latest sessions other than the one in `sessionFile`, masked and without their private turns. */
export function otherSessions(sessionFile: string | undefined, root: string): Recorded[] {
	return neighbouringSessions(sessionFile, root, createMask()).map(({ turns, cwd }) => ({
		steps: stepsOf(turns),
		cwd,
	}));
}

export function previewCheck(rule: CheckRule, sessions: readonly Recorded[]): Preview {
	const preview: Preview = { sessions: sessions.length, runs: 0, editingRuns: 0, remindedRuns: 0, calls: [], held: [] };
	for (const { steps, cwd } of sessions) {
		const evaluator = new Evaluator(cwd);
		const byId = new Map<string | undefined, TriedCall>();
		const countRun = (): void => {
			const deeds = evaluator.calls.slice(evaluator.runStart).flatMap((past) => past.deeds());
			if (deeds.some((deed) => "path" in deed)) preview.editingRuns++;
			if (evaluator.reminders([rule]).length > 0) preview.remindedRuns++;
		};
		for (const [index, step] of steps.entries()) {
			const { call, callId = "", at, role, text } = step;
			if (evaluator.startsRun(step)) {
				countRun();
				preview.runs++;
			}
			const action = call && !callId.startsWith("user-") ? actionOf(call, cwd, { hasRun: true }) : undefined;
			if (call && action && (rule.check.run ? action.commands : action.writes).length > 0) {
				const held = evaluator.holds([rule], action).map(({ deed }) => deed);
				const tried = { call, at, action, matched: evaluator.matched(rule, action), held };
				byId.set(callId, tried);
				preview.calls.push(tried);
			} else if (role === "error" || role === "event") Object.assign(byId.get(callId) ?? {}, { failure: text });
			else byId.delete(callId);
			evaluator.add(step, steps[index + 1]);
		}
		countRun();
	}
	return { ...preview, held: preview.calls.filter(({ held }) => held.length > 0) };
}
