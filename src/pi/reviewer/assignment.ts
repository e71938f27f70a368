/** What a reviewer is asked, and what its tools work on. */

import { Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { promptFile } from "../../base/package.ts";
import { maskSecrets } from "../../base/secrets.ts";
import { clip } from "../../base/text.ts";
import type { Occasion } from "../../learn/learner.ts";
import { checkTidying, type Tidying } from "../../learn/tidy.ts";
import { Catalog } from "../../recall/catalog.ts";
import { digestText, evidenceOf, nearestEntries, ratable, renderDigest, tidyDigest } from "../../review/digest.ts";
import type { Job } from "../../review/jobs.ts";
import type { Attempt } from "./attempt.ts";

const RULES_LIMIT = 8000;

export class Assignment {
	readonly job: Job;
	readonly catalog: Catalog;
	readonly occasion: Occasion;
	readonly #attempt: Attempt;

	constructor(attempt: Attempt) {
		const { jobs, desk, settings } = attempt;
		const [job] = jobs;
		if (!job) throw new Error("The reviewer has no job.");
		// A file that cannot be read fails the attempt now, before any token is spent.
		desk.store.live();
		this.#attempt = attempt;
		this.job = job;
		this.catalog = new Catalog(desk.store, job.project);
		this.occasion = {
			store: desk.store,
			project: job.project,
			origin: { session: job.session, jobs: jobs.map(({ id }) => id) },
			source: "review",
			evidence: evidenceOf(jobs),
			shown: new Set(jobs.flatMap(({ shown }) => shown)),
			approval: settings.approval,
		};
	}

	get ratingOccasion(): Occasion {
		return { ...this.occasion, shown: new Set(ratable(this.#attempt.jobs)) };
	}

	systemPrompt(): string {
		return promptFile(this.job.kind === "tidy" ? "tidy" : "reviewer");
	}

	propose(tidying: Tidying): void {
		const { result } = this.#attempt;
		const earlier = result.proposals ?? [];
		if (earlier.some(({ ids }) => ids.some((id) => tidying.ids.includes(id))))
			throw new Refusal("Each pattern can be in one proposal only.");
		result.proposals = [...earlier, checkTidying(tidying, this.catalog.entries(), this.job.project)];
	}

	message(budget: number): string {
		if (this.job.kind === "check") return digestText("check");
		if (this.job.kind === "tidy") return tidyDigest(this.catalog, budget);
		const { jobs, desk } = this.#attempt;
		const { shown, origin } = this.occasion;
		const entries = this.catalog.entries();
		// What a failed attempt saved is put before the model, so that it is not saved again in other words.
		const earlier = desk.store.history.read().filter((change) => change.jobs?.some((id) => origin.jobs?.includes(id)));
		const saved = new Set(earlier.flatMap((change) => change.steps.map((step) => step.id)));
		const background = {
			shown: entries.filter((entry) => shown.has(entry.id)),
			known: [...new Set([...entries.filter((entry) => saved.has(entry.id)), ...nearestEntries(jobs, this.catalog)])],
			rules: clip(maskSecrets(readText(desk.store.path("REVIEW.md")) ?? "").trim(), RULES_LIMIT),
		};
		// An attempt may have failed because it overflowed the window, so each further one asks less of it.
		return renderDigest(jobs, background, budget / 2 ** (this.job.attempts - 1));
	}
}
