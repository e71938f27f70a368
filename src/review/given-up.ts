/** What the user is told about turns that no review covered. */

import { count } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { Step } from "../transcript/turns.ts";
import type { Job } from "./job.ts";
import { hasConversation } from "./job.ts";

export function turnsOf(job: Job): string[] {
	return (hasConversation(job) && job.turns) || [];
}

export function stepsIn(job: Job): Step[] {
	return (hasConversation(job) && job.steps) || [];
}

/** The advice reaches back to the oldest turn, because `/hindsight learn` looks at recent days only by default. */
export function lossText(jobs: Job[]): string {
	const prompts = jobs.flatMap(stepsIn).filter((step) => step.role === "user").length;
	const what = prompts > 0 ? count(prompts, "prompt") : "Part of a run";
	const loss = `${what} ${prompts > 1 ? "were" : "was"} not reviewed.`;
	if (!jobs.some((job) => turnsOf(job).length > 0)) return `${loss} Resume the session and run /hindsight review.`;
	const oldest = jobs.reduce((time, job) => Math.min(time, stepsIn(job)[0]?.at || job.created), Date.now());
	return `${loss} To try again, run /hindsight learn ${Math.ceil((Date.now() - oldest) / DAY) + 7}.`;
}
