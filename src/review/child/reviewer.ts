/** What a reviewer is asked, and what its tools work on. */

import { describe, Refusal } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { promptFile } from "../../base/package.ts";
import { maskSecrets } from "../../base/secrets.ts";
import { clip, indentContinuation, oneLine } from "../../base/strings.ts";
import type { LearningContext } from "../../learn/learner.ts";
import { checkTidying, type Tidying } from "../../learn/tidy.ts";
import { SenseKeeper } from "../../meaning/plugin.ts";
import { type Page, pagesOf } from "../../notebooks/layouts.ts";
import { excerpt, NoteSearch, notebookText, readPages } from "../../notebooks/reading.ts";
import { changePages, cleanNote, journalEntry } from "../../notebooks/writing.ts";
import { Catalog } from "../../recall/catalog.ts";
import type { Similarities } from "../../recall/fusion.ts";
import type { Shelves } from "../../tools/recall.ts";
import type { Job } from "../job-files.ts";
import type { Attempt } from "./attempt.ts";
import { digestText, evidenceOf, nearestEntries, ratable, renderDigest, section, tidyDigest } from "./digest.ts";

const RULES_LIMIT = 8000;
const JOURNAL_LIMIT = 1500;
const MEANING_BUDGET_MS = 15_000;

export class Assignment {
	readonly job: Job;
	readonly catalog: Catalog;
	readonly occasion: LearningContext;
	readonly #attempt: Attempt;
	readonly #sense: SenseKeeper;

	constructor(attempt: Attempt) {
		const { jobs, desk, settings } = attempt;
		const [job] = jobs;
		if (!job) throw new Error("The reviewer has no job.");
		// A file that cannot be read fails the attempt now, before any token is spent.
		desk.store.live();
		this.#attempt = attempt;
		// The session tells the user when the model fails. Here words alone will do.
		this.#sense = new SenseKeeper(desk.store, {
			mayWrite: () => true,
			warn: console.error,
			budgetMs: MEANING_BUDGET_MS,
		});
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
			likenesses: async (summary) => (await this.#sense.get(settings))?.likenesses(summary, this.catalog.entries()),
		};
	}

	get ratingOccasion(): LearningContext {
		return { ...this.occasion, shown: new Set(ratable(this.#attempt.jobs)) };
	}

	async similarities(text: string): Promise<Similarities | undefined> {
		return (await this.#sense.get(this.#attempt.settings))?.similarities(text, this.catalog.entries());
	}

	close(): void {
		this.#sense.close();
	}

	systemPrompt(): string {
		const prompt = promptFile(this.job.kind === "tidy" ? "tidy" : "reviewer");
		return this.job.journal ? `${prompt}\n\n${notebookText("journal duty")}` : prompt;
	}

	readonly #report = (error: unknown): void => {
		this.#attempt.desk.notices.post({ project: this.job.project.name, level: "warning", text: describe(error) });
	};

	get notekeeper(): Shelves["notekeeper"] {
		const pages = (this.job.notebooks ?? []).flatMap(pagesOf);
		return { find: (query, limit) => new NoteSearch().find(pages, query, limit, this.#report) };
	}

	async writeJournal(section: string, text: string, replaces?: string): Promise<boolean> {
		const { day = "", targets = [] } = this.job.journal ?? {};
		const changed = await changePages(this.occasion.store, targets, journalEntry(day, section, text, replaces));
		if (changed.length > 0) this.#attempt.result.remarks.push(`Journal: ${clip(oneLine(cleanNote(text)), 200)}`);
		return changed.length > 0;
	}

	#journalSoFar(): string {
		const pages = (this.job.journal?.targets ?? []).map(({ path }): Page => ({ path, kind: "journal" }));
		const text = excerpt(readPages(pages, this.#report), JOURNAL_LIMIT, "last");
		return section("journal", text && `  ${indentContinuation(text)}`);
	}

	propose(tidying: Tidying): void {
		const { result } = this.#attempt;
		const earlier = result.proposals ?? [];
		if (earlier.some(({ ids }) => ids.some((id) => tidying.ids.includes(id))))
			throw new Refusal("Each pattern can be in one proposal only.");
		result.proposals = [...earlier, checkTidying(tidying, this.catalog.entries(), this.job.project)];
	}

	async message(budget: number): Promise<string> {
		if (this.job.kind === "check") return digestText("check");
		if (this.job.kind === "tidy") return tidyDigest(this.catalog, budget);
		const { jobs, desk } = this.#attempt;
		const { shown, origin } = this.occasion;
		const entries = this.catalog.entries();
		// What a failed attempt saved is put before the model, so that it is not saved again in other words.
		const earlier = desk.store.history.read().filter((change) => change.jobs?.some((id) => origin.jobs?.includes(id)));
		const saved = new Set(earlier.flatMap((change) => change.steps.map((step) => step.id)));
		const nearest = await nearestEntries(jobs, this.catalog, (text) => this.similarities(text));
		const background = {
			shown: entries.filter((entry) => shown.has(entry.id)),
			known: [...new Set([...entries.filter((entry) => saved.has(entry.id)), ...nearest])],
			more: [this.#journalSoFar()],
			rules: clip(maskSecrets(readText(desk.store.path("REVIEW.md")) ?? "").trim(), RULES_LIMIT),
		};
		// An attempt may have failed because it overflowed the window, so each further one asks less of it.
		return renderDigest(jobs, background, budget / 2 ** (this.job.attempts - 1));
	}
}
