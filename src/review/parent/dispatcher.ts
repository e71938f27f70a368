/** Forks reviewers for this project's jobs and, where there is a UI, keeps an eye on them. */

import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "../../base/errors.ts";
import type { Session } from "../../core/session.ts";
import { isSpokenFor, type Job, modelName } from "../job-files.ts";
import type { Review } from "../log.ts";
import { batchKeyOf } from "../slots.ts";
import { forkReviewer } from "./fork.ts";
import { reviewerModel, routeFor, runtimeKey } from "./models.ts";
import { deliverNotices, recordUsage, showStatus } from "./progress.ts";

const POLL_MS = 500;

export class Dispatcher {
	readonly #session: Session;
	#timer?: NodeJS.Timeout;

	constructor(session: Session) {
		this.#session = session;
	}

	jobs(): Job[] {
		const { desk, project } = this.#session;
		return desk.jobs().filter((job) => project.names.includes(job.project.name));
	}

	async start(): Promise<void> {
		const session = this.#session;
		if (!session.switches.write) return showStatus(session, []);
		session.store.create();
		deliverNotices(session, "all");
		await this.dispatch();
	}

	isOverBudget(): boolean {
		return this.#session.desk.log.tokensToday() >= this.#session.settings.dailyReviewTokens;
	}

	/** With `autoReflect` off, only what the user asked for is reviewed. */
	#due(): Job[] {
		const { switches, situation } = this.#session;
		const allowed = (job: Job): boolean =>
			job.requested ? switches.write && !this.#session.host.isSubagent : switches.review;
		const jobs = this.jobs().filter(
			(job) =>
				allowed(job) &&
				!isSpokenFor(job) &&
				(!situation.unattended || job.session === this.#session.id || job.kind === "past"),
		);
		// Old sessions go one at a time, which leaves a slot for live work.
		const past = jobs.find((job) => job.kind === "past");
		return jobs.filter((job) => (job.kind !== "past" || job === past) && !job.claimed && job.notBefore <= Date.now());
	}

	async dispatch(): Promise<void> {
		const session = this.#session;
		if (session.switches.write && session.desk.queue.ids().length > 0) await this.#startReviews();
		if (session.closed) return;
		// Read before the notices: a job that ends after this look is looked at again.
		const watched = session.ctx.hasUI ? this.jobs() : [];
		if (session.switches.write) deliverNotices(session, "project");
		recordUsage(session);
		showStatus(session, watched);
		if (watched.length > 0) this.#lookAgain();
	}

	async #startReviews(): Promise<void> {
		const session = this.#session;
		const { desk, settings } = session;
		desk.sweep();
		if (settings.model || settings.provider) {
			const model = reviewerModel(session);
			for (const job of this.jobs()) if (modelName(job.model) !== modelName(model)) desk.retarget(job, model);
		}
		const due = this.#due();
		if (due.length > 0 && this.isOverBudget()) {
			return session.warn(
				`Today's ${settings.dailyReviewTokens} review tokens are spent. Reviews wait until tomorrow, or raise dailyReviewTokens.`,
			);
		}
		for (const job of new Map(due.map((job) => [batchKeyOf(job), job])).values()) await this.#fork(job);
	}

	#lookAgain(): void {
		clearTimeout(this.#timer);
		this.#timer = setTimeout(() => this.#session.inBackground(() => this.dispatch()), POLL_MS).unref();
	}

	async #fork(job: Job): Promise<void> {
		const session = this.#session;
		const lane = batchKeyOf(job);
		if (session.closed || !session.desk.slots.needsReviewer(lane)) return;
		if (job.needsKey && !(await runtimeKey(session.ctx, job.model.provider))) return;
		const onEnd = (failure?: string): void => {
			if (failure) void session.inBackground(() => session.desk.fail(lane, job.session, failure));
		};
		try {
			forkReviewer(session.desk, job, await routeFor(session, job), onEnd);
		} catch (error) {
			onEnd(describe(error));
		}
	}

	/** For a command that needs the answer: dispatches until the job has been tried once. */
	async outcomeOf(job: Job): Promise<Review> {
		const session = this.#session;
		while (!session.closed) {
			await this.dispatch();
			const review = session.desk.log.since(job.created).find((candidate) => candidate.jobs.includes(job.id));
			if (review) return review;
			if (!session.switches.write || session.host.isSubagent || this.isOverBudget()) {
				session.desk.queue.remove(job.id);
				throw new Error("No reviewer may start now. See /hindsight doctor.");
			}
			await sleep(POLL_MS / 2);
		}
		throw new Error("The session ended before the reviewer did. See /hindsight log.");
	}
}
