import { ifExists } from "../../base/errors.ts";
import { createMask } from "../../base/secrets.ts";
import type { Evidence } from "../../learn/provenance.ts";
import { readSessionFile } from "../../transcript/session-file.ts";
import type { Step } from "../../transcript/turns.ts";
import { outsideIn, stepsOf, typedIn } from "../../transcript/turns.ts";
import type { Conversation } from "../job.ts";

/** What the reviewer's quotes are checked against. */
export function evidenceOf(jobs: Conversation[]): Evidence {
	const { earlier = "", typedEarlier = [], instructions = "" } = jobs[0] ?? {};
	const steps = [...(typeof earlier === "string" ? [] : earlier), ...jobs.flatMap((job) => job.steps)];
	const file = jobs.at(-1)?.sessionFile;
	let unclipped: Step[] | undefined;
	return {
		typed: [...typedEarlier, ...typedIn(steps)],
		hasOutside: jobs.some((job) => job.hasOutside !== false),
		outside() {
			// If the user has deleted the session since, the clipped steps are all that is left.
			unclipped ??= file ? (ifExists(() => stepsOf(readSessionFile(file, createMask()))) ?? []) : [];
			return [outsideIn(steps), outsideIn(unclipped), instructions].join("\n");
		},
	};
}
