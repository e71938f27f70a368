/** The conversation that a review is about: the jobs' own steps, and what came before them in the session's file. */

import { ifExists } from "../../base/errors.ts";
import type { Mask } from "../../base/secrets.ts";
import type { Evidence } from "../../learn/provenance.ts";
import type { Delivery } from "../../transcript/branch.ts";
import { readSessionFile } from "../../transcript/session-file.ts";
import { outsideIn, type Step, stepsOf, typedIn } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";
import { condense } from "../steps.ts";

const QUOTABLE_PROMPTS = 5;

export class Material {
	/** The steps to review, as they stand now: another extension may have removed some since the job was written. */
	readonly steps: Step[];
	/** All that came before them, unclipped. If the session's file is gone, it is what the job happens to hold. */
	readonly before: Step[];
	/** Both of these, unclipped and with the arguments of calls. */
	readonly recorded: Step[];
	readonly evidence: Evidence;
	/** The blocks of lessons that the agent got, up to the end of these steps. */
	readonly deliveries: Delivery[];
	/** By the id of a turn, the hand-over that it was part of. */
	readonly batches: Map<string | undefined, string | undefined>;

	constructor(jobs: Conversation[], mask: Mask) {
		const queued = jobs.flatMap((job) => job.steps);
		const { earlier, typedEarlier = [], instructions = "", sessionFile } = jobs[0] ?? {};
		const branch = sessionFile ? ifExists(() => readSessionFile(sessionFile, mask, queued.at(-1)?.turn)) : undefined;
		const turns = branch?.turns ?? [];
		const edited = new Map(turns.filter((turn) => turn.isEdited).map((turn) => [turn.id, condense(turn.steps)]));
		this.steps = queued.flatMap((step) => edited.get(step.turn ?? "")?.splice(0) ?? step);

		const [first, last] = [queued[0], queued.at(-1)];
		const byId = turns.findIndex((turn) => turn.id === first?.turn);
		// A first-format session gets new ids each time that it is read.
		const start = byId === -1 ? turns.findIndex((turn) => turn.at >= (first?.at ?? 0)) : byId;
		const end = turns.findLastIndex((turn) => turn.at <= (last?.at ?? 0)) + 1;
		const isOnFile = start !== -1;
		this.before = isOnFile ? stepsOf(turns.slice(0, start)) : Array.isArray(earlier) ? earlier : [];
		this.recorded = isOnFile ? stepsOf(turns.slice(0, end)) : [...this.before, ...this.steps];
		this.deliveries = branch?.deliveries.filter(({ at }) => at <= (turns[end]?.at ?? Date.now())) ?? [];
		this.batches = new Map(turns.map((turn) => [turn.id, turn.batch]));
		this.evidence = {
			typed: [...typedEarlier, ...typedIn(this.before).slice(-QUOTABLE_PROMPTS), ...typedIn(this.steps)],
			hasOutside: edited.size > 0 || jobs.some((job) => job.hasOutside !== false),
			outside: () => [outsideIn(this.recorded), instructions].join("\n"),
		};
	}
}
