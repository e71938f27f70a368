/** The core in a forked reviewer: what the model is asked, and what its tools work on. */

import { describe, Refusal } from "../../base/errors.ts";
import { readStoreText } from "../../base/legacy-encodings.ts";
import { lazily, promptFile } from "../../base/package.ts";
import type { Project } from "../../base/project.ts";
import { createMask, safeText } from "../../base/secrets.ts";
import { clip } from "../../base/strings.ts";
import { Core } from "../../core/core.ts";
import { cleanCheck } from "../../learn/arming.ts";
import type { CheckToTry, LearningContext } from "../../learn/context.ts";
import type { Tidying } from "../../learn/tidy.ts";
import { checkTidying } from "../../learn/tidy.ts";
import type { Check } from "../../store/check.ts";
import type { Origin } from "../../store/history.ts";
import type { Conversation } from "../conversation.ts";
import type { Job } from "../job.ts";
import { hasConversation, JOB_KINDS } from "../job.ts";
import type { Launch } from "../launch.ts";
import { KEY_VARIABLE } from "../launch.ts";
import { ReviewQueue } from "../queue.ts";
import { Attempt } from "./attempt.ts";
import { digestText, nearestEntries, nearestForgotten, renderDigest, tidyDigest } from "./digest.ts";
import { Material } from "./material.ts";

const RULES_LIMIT = 8000;

export class Reviewer extends Core {
	readonly attempt: Attempt;
	readonly mayWrite = true;
	#material?: Material;
	/** The ids of the lessons that the model has been shown. */
	readonly seen = new Set<string>();

	constructor(launch: Launch) {
		super();
		this.attempt = new Attempt(new ReviewQueue(this.store), launch, this.settings);
	}

	/** The oldest of the jobs that this review covers. They share their kind, session, project and model. */
	get job(): Job {
		const [job] = this.attempt.jobs;
		if (!job) throw new Error("The review has not begun.");
		return job;
	}

	get #conversations(): Conversation[] {
		return this.attempt.jobs.filter(hasConversation);
	}

	get origin(): Required<Pick<Origin, "session" | "jobs">> {
		return { session: this.job.session, jobs: this.attempt.jobs.map(({ id }) => id) };
	}

	protected identifyProject(): Project {
		return this.job.project;
	}

	/** The session warns the user of the same things, so here they only go to stderr. */
	warn(message: string): void {
		console.error(message);
	}

	/** For a fault that does not fail the review. */
	readonly report = (error: unknown): void => {
		this.attempt.queue.notices.post({ project: this.project.name, level: "warning", text: describe(error) });
	};

	get material(): Material {
		this.#material ??= new Material(this.#conversations, createMask(process.env, [process.env[KEY_VARIABLE] ?? ""]));
		return this.#material;
	}

	async #tryCheck(candidate: CheckToTry): Promise<string | undefined> {
		const { tryOnRecording } = await lazily(() => import("../../checks/calls.ts"));
		const { root } = this.project;
		const cwd = this.#conversations[0]?.cwd ?? root;
		return tryOnRecording(candidate, { steps: this.material.recorded, sessionFile: this.job.sessionFile, cwd, root });
	}

	/** Only the lessons of a finished run can be rated. */
	contextFor(purpose: "learning" | "rating"): LearningContext {
		const jobs = this.#conversations;
		const shown = new Set(jobs.filter((job) => purpose === "learning" || job.final).flatMap((job) => job.shown));
		const tryCheck: LearningContext["tryCheck"] = (candidate) => this.#tryCheck(candidate);
		return this.learningContext({
			origin: this.origin,
			source: "review",
			evidence: this.material.evidence,
			shown,
			tryCheck,
		});
	}

	async #checkFor({ ids }: Pick<Tidying, "ids">, given: unknown): Promise<Check> {
		try {
			const check = cleanCheck(given);
			const lesson = this.catalog.find(ids[0] ?? "");
			const fault = lesson && (await this.#tryCheck({ check, lesson }));
			if (fault) throw new Error(fault);
			return check;
		} catch (error) {
			throw new Refusal(`Not proposed. ${describe(error)}`, { cause: error });
		}
	}

	async propose(given: Omit<Tidying, "check"> & { check?: unknown }): Promise<void> {
		const tidying = {
			...given,
			check: given.action === "check" ? await this.#checkFor(given, given.check) : undefined,
		};
		const { result } = this.attempt;
		const earlier = result.proposals ?? [];
		if (earlier.some(({ ids }) => ids.some((id) => tidying.ids.includes(id)))) {
			throw new Refusal("Each lesson can be in one proposal only.");
		}
		result.proposals = [...earlier, checkTidying(tidying, this.catalog.entries(), this.project)];
	}

	#duties(): { prompt: string; section: string }[] {
		return this.plugins.flatMap((plugin) => plugin.reviewDuty?.() ?? []);
	}

	systemPrompt(): string {
		return [
			promptFile(JOB_KINDS[this.job.kind].prompt),
			promptFile("checks"),
			...this.#duties().map((duty) => duty.prompt),
		].join("\n\n");
	}

	async message(budget: number): Promise<string> {
		// A file that cannot be read fails the attempt now, before any token is spent.
		this.store.live();
		if (this.job.kind === "check") return digestText("check");
		if (this.job.kind === "tidy") return tidyDigest(this.catalog, budget);
		const jobs = this.#conversations;
		const entries = this.catalog.entries();
		const shown = new Set(jobs.flatMap((job) => job.shown));
		const listed = new Set(jobs.at(-1)?.listed);
		// What a failed attempt saved is put before the model, so that it is not saved again in other words.
		const earlier = this.store.history
			.read()
			.filter((change) => change.jobs?.some((id) => this.origin.jobs.includes(id)));
		const saved = new Set(earlier.flatMap((change) => change.steps.map((step) => step.id)));
		const nearest = await nearestEntries(this.material.steps, this.catalog, (text) => this.similarities(text));
		const background = {
			shown: entries.filter((entry) => shown.has(entry.id) && (!listed.has(entry.id) || nearest.includes(entry))),
			listed: entries.filter((entry) => listed.has(entry.id) && !nearest.includes(entry)),
			known: [...new Set([...entries.filter((entry) => saved.has(entry.id)), ...nearest])],
			forgotten: nearestForgotten(this.material.steps, this.catalog),
			more: this.#duties().map((duty) => duty.section),
			rules: clip(safeText(readStoreText(this.store.path("REVIEW.md")) ?? "").trim(), RULES_LIMIT),
		};
		for (const entry of [...background.shown, ...background.known]) this.seen.add(entry.id);
		return renderDigest(
			jobs,
			{ ...this.material, isWhole: this.settings.reviewContext === "full" },
			background,
			budget,
		);
	}
}
