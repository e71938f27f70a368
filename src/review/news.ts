/** The lines that the log and the notices give about saves, and about turns that no review covered. */

import { safeText } from "../base/secrets.ts";
import { count } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";
import type { Job } from "./job.ts";

/** What was refused, narrowed or held. An attempt that a later one put right is no longer news, but stays in the log. */
export function setbacksOf(attempts: SaveAttempt[]): { all: string[]; open: string[] } {
	const lines = ({ summary, refusal, learned }: SaveAttempt): string[] => {
		if (refusal) return [safeText(summary ? `${refusal} ("${summary}")` : refusal)];
		return (learned?.caveats ?? []).map((caveat) => `${learned?.entry.id}: ${caveat}`);
	};
	const isRetried = (attempt: SaveAttempt, index: number): boolean =>
		attempts.slice(index + 1).some((later) => later.summary === attempt.summary);
	return {
		all: [...new Set(attempts.flatMap(lines))],
		open: attempts.filter((attempt, index) => !isRetried(attempt, index)).flatMap(lines),
	};
}

export function noticeText(lines: string[], canUndo: boolean): string {
	const undo = canUndo ? ["Take it back with /hindsight undo, or /forget <id>."] : [];
	return `💾 Hindsight · ${[...lines, ...undo].join("\n   ")}`;
}

/** The advice reaches back to the oldest turn, because `/hindsight learn` looks at recent days only by default. */
export function lossText(jobs: Job[]): string {
	const prompts = jobs.flatMap((job) => job.steps ?? []).filter((step) => step.role === "user").length;
	const what = prompts > 0 ? count(prompts, "prompt") : "Part of a run";
	const loss = `${what} ${prompts > 1 ? "were" : "was"} not reviewed.`;
	if (!jobs.some((job) => job.turns?.length)) return `${loss} Resume the session and run /hindsight review.`;
	const oldest = jobs.reduce((time, job) => Math.min(time, job.steps?.[0]?.at || job.created), Date.now());
	return `${loss} To try again, run /hindsight learn ${Math.ceil((Date.now() - oldest) / DAY) + 7}.`;
}
