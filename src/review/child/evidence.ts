/** What the reviewer's quotes and checks are tested against. */

import { ifExists } from "../../base/errors.ts";
import { createMask } from "../../base/secrets.ts";
import type { Evidence } from "../../learn/provenance.ts";
import { readSessionFile } from "../../transcript/session-file.ts";
import type { Step } from "../../transcript/turns.ts";
import { outsideIn, stepsOf, typedIn } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";

function stepsOfJobs(jobs: Conversation[]): Step[] {
	const earlier = jobs[0]?.earlier ?? "";
	return [...(typeof earlier === "string" ? [] : earlier), ...jobs.flatMap((job) => job.steps)];
}

/** The whole conversation, unclipped. If the user has deleted the session since, the jobs' steps are all that is left. */
export function recordedSteps(jobs: Conversation[]): Step[] {
	const file = jobs.at(-1)?.sessionFile;
	const recorded = file ? ifExists(() => stepsOf(readSessionFile(file, createMask()))) : undefined;
	return recorded ?? stepsOfJobs(jobs);
}

export function evidenceOf(jobs: Conversation[], recorded: () => Step[]): Evidence {
	const { typedEarlier = [], instructions = "" } = jobs[0] ?? {};
	const steps = stepsOfJobs(jobs);
	return {
		typed: [...typedEarlier, ...typedIn(steps)],
		hasOutside: jobs.some((job) => job.hasOutside !== false),
		outside: () => [outsideIn(steps), outsideIn(recorded()), instructions].join("\n"),
	};
}
