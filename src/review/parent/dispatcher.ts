/** Forks reviewers for this project's jobs and, where there is a UI, keeps an eye on them. */

import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "../../base/errors.ts";
import { masked } from "../../base/secrets.ts";
import type { Session } from "../../core/session.ts";
import { noteOn } from "../../learn/context.ts";
import { isQuestion } from "../../store/entry.ts";
import type { SaveAttempt } from "../../tools/learn-pattern.ts";
import { hasRuntimeKey } from "../../transcript/transcript.ts";
import type { NewJob, Task } from "../job.ts";
import { batchKeyOf, type Errand, isBacklog, type Job, type JobWithState, jobState, modelName } from "../job.ts";
import type { Review } from "../log.ts";
import type { News } from "../news.ts";
import { ReviewQueue } from "../queue.ts";
import { setbacksOf } from "../setbacks.ts";
import { TICKETS } from "../slots.ts";
import { forkReviewer } from "./fork.ts";
import { reviewerModel } from "./models.ts";
import { markRuns } from "./run-marker.ts";
import { type AnnounceReports, StatusDisplay } from "./status-display.ts";

const POLL_MS = 500;

export class Dispatcher {
	readonly queue: ReviewQueue;
	/** The agent's own saves in this run. */
	readonly agentSaves: SaveAttempt[] = [];
	readonly #session: Session;
	readonly #display: StatusDisplay;
	#timer?: NodeJS.Timeout;

	constructor(session: Session, announceReports: AnnounceReports) {
		this.#session = session;
		this.queue = new ReviewQueue(session.store);
		this.#display = new StatusDisplay(session, this.queue, announceReports);
		if (session.mode === "off") return;
		markRuns(session);
		session.on("agent_end", () => this.#reportAgentSaves());
	}

	/** This project's jobs, oldest first. */
	jobs(): JobWithState[] {
		const { id, ctx, project, settings, switches, isSubagent, unattended } = this.#session;
		const jobs = this.queue.jobs().filter((job) => project.names.includes(job.project.name));
		const isOverBudget = jobs.length > 0 && this.queue.log.tokensToday() >= settings.dailyReviewTokens;
		const storeFault = jobs.length > 0 ? this.queue.store.fault() : undefined;
		const hasKey = (provider: string): boolean => hasRuntimeKey(ctx, provider);
		const runner = { session: id, switches, isSubagent, unattended, isOverBudget, storeFault, hasKey };
		return jobs.map((job) => ({ job, state: jobState(job, runner) }));
	}

	async start(): Promise<void> {
		if (!this.#session.switches.write) return void this.#display.showStatus([]);
		this.#session.store.create();
		this.#display.deliverNotices("all");
		await this.dispatch();
	}

	/** The user saw each call, so this tells only of refusals, losses and questions, once the agent has had its retries. */
	#reportAgentSaves(): void {
		const attempts = this.agentSaves.splice(0);
		const { lines, lessons, refusals } = setbacksOf(attempts);
		const isPartial = (id: string): boolean => lessons.some((part) => part.id === id);
		const notable = attempts
			.flatMap(({ learned }) => learned ?? [])
			.filter(({ entry, question }) => question || isQuestion(entry) || isPartial(entry.id));
		if (lines.length + notable.length === 0) return;
		const [session, project] = [this.#session.id, this.#session.project.name];
		const notes = notable.map(({ entry, isNew }) => noteOn(isNew ? "Learned" : "Already known", masked(entry)));
		const outcome = attempts.some(({ learned }) => learned) ? "saved" : "refused";
		this.queue.log.add({ kind: "agent", session, project, outcome, changes: [...notes, ...lines], lessons });
		const news = [...Map.groupBy(notable, ({ entry }) => entry.id)].map(
			([id, [first]]): News => ({ id, event: first?.isNew ? "learned" : "asked", isPartial: isPartial(id) }),
		);
		this.queue.notices.post({ project, level: "info", news: [...news, ...refusals], text: "" });
	}

	async dispatch(): Promise<void> {
		const session = this.#session;
		const hasJobs = this.queue.files.ids().length > 0;
		// A reviewer that finds the settings unreadable ends at once, and would be forked again and again.
		if (hasJobs) session.reloadSettings();
		if (hasJobs && session.switches.write) await this.#startReviews();
		if (session.closed) return;
		// The jobs are read before the notices, so a job that ends in between is looked at once more.
		const watched = session.ctx.hasUI ? this.jobs() : [];
		if (session.switches.write) this.#display.deliverNotices("project");
		this.#display.recordUsage();
		const isComplete = this.#display.showStatus(watched);
		if (watched.length === 0 && isComplete) return;
		clearTimeout(this.#timer);
		this.#timer = setTimeout(() => session.inBackground(() => this.dispatch()), POLL_MS).unref();
	}

	async #startReviews(): Promise<void> {
		const session = this.#session;
		this.queue.sweep();
		if (session.settings.model || session.settings.provider) {
			const model = reviewerModel(session);
			for (const { job } of this.jobs()) if (modelName(job.model) !== modelName(model)) this.queue.retarget(job, model);
		}
		const fault = this.jobs().length > 0 && this.queue.store.fault();
		if (fault) return session.warn(`Reviews wait until the store can be read. ${fault}`);
		const jobs = this.jobs().filter(({ state }) => state.name !== "blocked" && state.name !== "reserved");
		const oldestOfBacklog = jobs.find(({ job }) => isBacklog(job))?.job;
		const ready = new Map<string, Job>();
		for (const { job, state } of jobs) {
			if (state.name === "over budget") session.warn(state.why);
			if (state.name === "ready" && (!isBacklog(job) || job === oldestOfBacklog)) ready.set(batchKeyOf(job), job);
		}
		for (const [batch, job] of [...ready].slice(0, TICKETS)) {
			if (session.closed || !this.queue.slots.needsReviewer(batch)) continue;
			const fail = (cause: string): void => void session.inBackground(() => this.queue.fail(batch, cause));
			await forkReviewer(session, this.queue, job, fail).catch((error) => fail(describe(error)));
		}
	}

	/** Queues a job for this project and its reviewer. It is this session's, unless it names another. */
	add(task: Task & Partial<NewJob>): Job {
		const { id, ctx, project } = this.#session;
		const model = reviewerModel(this.#session);
		const needsKey = hasRuntimeKey(ctx, model.provider);
		const sessionFile = ctx.sessionManager.getSessionFile();
		return this.queue.files.add({ session: id, project, model, needsKey, sessionFile, ...task });
	}

	/** For a command that needs the answer: runs a job that has no turns, and waits until it has been tried once. */
	async ask(errand: Errand): Promise<Review> {
		const session = this.#session;
		session.requireWritable();
		const job = this.add({ ...errand, requested: true });
		while (!session.closed) {
			await this.dispatch();
			const review = this.queue.log.since(job.created).find((candidate) => candidate.jobs.includes(job.id));
			if (review) return review;
			const state = this.jobs().find((other) => other.job.id === job.id)?.state;
			if (state && "why" in state) {
				this.queue.files.remove(job.id);
				throw new Error(`No reviewer may start now. ${state.why}`);
			}
			await sleep(POLL_MS / 2);
		}
		throw new Error("The session ended before the reviewer did. See /hindsight log.");
	}
}
