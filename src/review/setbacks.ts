/** The user's account of what was refused or left out, and of turns that no review covered. */

import { lastOfEach } from "../base/objects.ts";
import { count } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";
import type { Job } from "./job.ts";
import type { LeftOut } from "./log.ts";
import type { Refused } from "./news.ts";

interface Setbacks {
	/** For the log. */
	lines: string[];
	lessons: LeftOut[];
	/** For a notice. */
	refusals: Refused[];
}

function leftOutBy({ learned }: SaveAttempt): LeftOut[] {
	return learned?.caveats.flatMap(({ forUser }) => (forUser ? { id: learned.entry.id, text: forUser } : [])) ?? [];
}

function linesOf(attempt: SaveAttempt): string[] {
	const { summary, refusal, learned } = attempt;
	if (!learned) return [`Not saved, because ${refusal}${summary && `: ${summary}`}`];
	return leftOutBy(attempt).map(({ id, text }) => `Left out of ${id}: ${text}`);
}

/** An attempt that a later one put right is no longer news, but stays in the log. */
export function setbacksOf(attempts: SaveAttempt[]): Setbacks {
	const last = lastOfEach(attempts, ({ summary }) => summary);
	const open = last.flatMap(linesOf);
	const lines = attempts.flatMap(linesOf).map((line) => (open.includes(line) ? line : `${line} (on a first try)`));

	return {
		lines: [...new Set(lines)],
		lessons: last.flatMap(leftOutBy),
		refusals: last.flatMap(({ summary, refusal }) => (refusal ? { text: summary || "a lesson", reason: refusal } : [])),
	};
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
