/** The user's account of what was refused or left out, and of turns that no review covered. */

import { count } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { Store } from "../store/store.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";
import type { Job } from "./job.ts";
import { ReviewLog } from "./log.ts";
import type { Refused } from "./news.ts";

interface Setbacks {
	/** For the log. */
	lines: string[];
	/** For a notice: the refusals, and the ids of the lessons that were saved in part. */
	refusals: Refused[];
	partial: string[];
}

function leftOutOf(id: string): string {
	return `Left out of ${id}: `;
}

/** What the log has on the parts that one lesson was saved without. */
export function leftOut(id: string, store: Store): string[] {
	const lines = new ReviewLog(store).read().flatMap(({ changes }) => changes);
	return [...new Set(lines)]
		.filter((line) => line.startsWith(leftOutOf(id)))
		.map((line) => line.replace(leftOutOf(id), ""));
}

function linesOf({ summary, refusal, learned }: SaveAttempt): string[] {
	if (!learned) return [`Not saved, because ${refusal}${summary && `: ${summary}`}`];
	return learned.caveats.flatMap(({ forUser }) => (forUser ? leftOutOf(learned.entry.id) + forUser : []));
}

/** An attempt that a later one put right is no longer news, but stays in the log. */
export function setbacksOf(attempts: SaveAttempt[]): Setbacks {
	const last = [...new Map(attempts.map((attempt) => [attempt.summary, attempt])).values()];
	const open = last.flatMap(linesOf);
	const lines = attempts.flatMap(linesOf).map((line) => (open.includes(line) ? line : `${line} (on a first try)`));
	return {
		lines: [...new Set(lines)],
		refusals: last.flatMap(({ summary, refusal }) => (refusal ? { text: summary || "a lesson", reason: refusal } : [])),
		partial: last.flatMap((attempt) =>
			attempt.learned && linesOf(attempt).length > 0 ? attempt.learned.entry.id : [],
		),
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
