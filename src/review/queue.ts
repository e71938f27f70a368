/** Where jobs wait and are settled. The Pi that forks and the reviewer that it forks both work here. */

import { rmSync, statSync } from "node:fs";
import type { Usage } from "@earendil-works/pi-ai";
import { describe } from "../base/errors.ts";
import { listFolder } from "../base/files.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine, present } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { Tidying } from "../learn/tidy.ts";
import type { Store } from "../store/store.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";
import { timeOfKey } from "../transcript/turns.ts";
import { BACKOFF_SECONDS, batchKeyOf, isBacklog, JOB_KINDS, type Job, type ModelChoice, modelName } from "./job.ts";
import { JobFiles } from "./job-files.ts";
import { Notices, ReviewLog } from "./log.ts";
import { newsOf } from "./news.ts";
import { lossText, setbacksOf } from "./setbacks.ts";
import { Slots } from "./slots.ts";
import { TurnRecord, type TurnState } from "./turn-record.ts";

const JOB_LIFE_DAYS = 14;
const LITTER = /\.tmp$|^(?:write|waiting-\d|running-\d|\d+-[\da-f-]{36}|session-\w+)\.\d+\.|\.stderr$/;

export interface AttemptResult {
	/** Why it failed, if it did. */
	cause?: string;
	/** A retry would end the same way. */
	hopeless?: boolean;
	/** It may have failed because the request was too large for the model. */
	mayHaveOverflowed?: boolean;
	spending?: Usage[];
	proposals?: Tidying[];
	/** Lines about what was done outside the store. */
	remarks?: string[];
	saves?: SaveAttempt[];
}

function turnsOf(jobs: Job[]): string[] {
	return jobs.flatMap((job) => job.turns ?? []);
}

function isExpired(job: Job): boolean {
	return Date.now() - job.created > JOB_LIFE_DAYS * DAY;
}

export class ReviewQueue {
	readonly store: Store;
	readonly files: JobFiles;
	readonly slots: Slots;
	readonly log: ReviewLog;
	readonly notices: Notices;
	readonly #turnRecord: TurnRecord;

	constructor(store: Store) {
		this.store = store;
		this.files = new JobFiles(store.statePath("jobs"));
		this.slots = new Slots(store);
		this.log = new ReviewLog(store);
		this.notices = new Notices(store.statePath("notices"));
		this.#turnRecord = new TurnRecord(store);
	}

	/** What has become of each turn that a job has held, by its time. */
	turnStates(): Map<number, TurnState | "queued"> {
		const states: Map<number, TurnState | "queued"> = this.#turnRecord.states();
		for (const key of turnsOf(this.jobs())) states.set(timeOfKey(key), "queued");
		return states;
	}

	jobs(): Job[] {
		return this.files.list((error) => this.notices.post({ project: "", level: "warning", text: describe(error) }));
	}

	dueIn(batch: string): Job[] {
		const jobs = this.jobs().filter((job) => batchKeyOf(job) === batch);
		// Jobs that wait for a retry join a new one: they hold the turns before it, and a request is made anyway.
		return jobs.some((job) => job.notBefore <= Date.now()) ? jobs : [];
	}

	/**
	 * Counts the attempt before it is made, so that a killed reviewer has used it up too. A job that joins a newer one
	 * before its own retry is due is not charged an attempt.
	 */
	claim(jobs: Job[]): void {
		for (const job of jobs) {
			job.attempts += Number(job.notBefore <= Date.now());
			job.claimed = true;
			this.files.save(job);
		}
	}

	/** Ends an attempt that was interrupted through no fault of its own. `jobs` are as they were before their claim. */
	putBack(jobs: Job[], result: AttemptResult): void {
		const [first] = jobs;
		if (first && result.spending?.length) this.#report(first, jobs, { ...result, cause: undefined });
		for (const job of jobs) if (this.files.has(job.id)) this.files.save({ ...job, claimed: false });
	}

	/** Ends an attempt at jobs of one batch: logs it, tells the user, and removes them or sets their retry. */
	settle(jobs: Job[], result: AttemptResult): void {
		const [first] = jobs;
		if (!first) return;
		const { learns } = JOB_KINDS[first.kind];
		const isRetried = (job: Job): boolean => learns && !result.hopeless && job.attempts <= BACKOFF_SECONDS.length;
		// A job whose file is gone was cancelled.
		const failed = result.cause ? jobs.filter((job) => this.files.has(job.id)) : [];
		const retried = failed.filter(isRetried);
		const lost = failed.filter((job) => !isRetried(job) && job.steps?.length);

		const { why, isRepeated, hasNews } = this.#report(first, jobs, result, lost);
		const project = first.project.name;
		const failure = `A review failed (${modelName(first.model)}): ${why}`;
		if (lost.length > 0) this.#giveUp(project, lost, failure);
		else if (why && learns && !isRepeated) {
			const text = `Hindsight · ${failure}\nIt is tried up to ${BACKOFF_SECONDS.length} more times. See /hindsight doctor.`;
			this.notices.post({ project, level: "warning", text });
		}
		if (!why && !hasNews && learns && !isBacklog(first) && jobs.some((job) => job.requested)) {
			this.notices.post({ project, level: "info", text: "Hindsight · The review found nothing to save." });
		}
		if (!why) this.#noteReviewed(jobs);

		for (const job of jobs) if (!retried.includes(job)) this.files.remove(job.id);
		for (const job of retried) {
			const wait = (BACKOFF_SECONDS[job.attempts - 1] ?? 0) * 1000;
			this.files.save({
				...job,
				claimed: false,
				overflows: (job.overflows ?? 0) + Number(result.mayHaveOverflowed ?? false),
				notBefore: job.notBefore > Date.now() ? job.notBefore : Date.now() + wait,
			});
		}
	}

	/** Logs an attempt and announces what it saved. */
	#report(
		first: Job,
		jobs: Job[],
		{ cause, proposals, spending = [], remarks = [], saves = [] }: AttemptResult,
		lost: Job[] = [],
	): { why?: string; isRepeated: boolean; hasNews: boolean } {
		const ids = jobs.map((job) => job.id);
		const reviews = this.log.read();
		const reported = reviews.findLast((review) => review.jobs.some((id) => ids.includes(id)))?.at ?? 0;
		const changes = this.store.history
			.read()
			.filter((change) => change.at > reported && change.jobs?.some((id) => ids.includes(id)));
		const notes = changes.flatMap((change) => change.notes);
		const { kind, session, model } = first;
		const project = first.project.name;
		const why = cause && clip(oneLine(safeText(cause)), 500);
		const setbacks = setbacksOf(saves);
		const unsaved = setbacks.lines.length > 0 ? "refused" : "nothing";
		const outcome = why ? "failed" : notes.length + remarks.length > 0 ? "saved" : unsaved;
		this.log.add({
			kind,
			session,
			project,
			outcome,
			jobs: ids,
			changes: present(notes, remarks, setbacks.lines, lost.length > 0 && lossText(lost)),
			lessons: setbacks.lessons,
			cause: why,
			proposals,
			model,
			spending,
		});

		const news = [...newsOf(changes, setbacks.lessons), ...setbacks.refusals];
		const hasNews = news.length > 0;
		if (hasNews) this.notices.post({ project, level: "info", news, text: "" });
		const previous = reviews.findLast((review) => review.outcome !== "skipped" && review.project === project);
		const shape = (text: string = ""): string => text.replace(/\w*\d\w*(?<!\b[45]\d\d)/g, "");
		const isRepeated = jobs.every((job) => job.attempts > 1) || shape(previous?.cause) === shape(why);
		return { why, isRepeated, hasNews };
	}

	#giveUp(project: string, jobs: Job[], why: string): void {
		this.#turnRecord.note("given up", Date.now(), turnsOf(jobs));
		this.notices.post({ project, level: "loss", text: `Hindsight · ${why}\n${lossText(jobs)}` });
	}

	/** The parts of a split job share their turns, which count as reviewed only once every part is. */
	#noteReviewed(jobs: Job[]): void {
		const others = this.jobs().filter((other) => !jobs.some((job) => job.id === other.id));
		const waiting = new Set(turnsOf(others));
		for (const { created, turns } of jobs)
			this.#turnRecord.note("reviewed", created, [...new Set(turns).difference(waiting)]);
	}

	/** Works on jobs of one session, as they are by then, unless a reviewer is at them. */
	#whenIdle(jobs: Job[], work: (current: Job[]) => void): void {
		const lock = jobs[0] && this.slots.sessionLock(jobs[0].session);
		if (!lock?.tryTake()) return;
		try {
			work(jobs.flatMap((job) => this.files.read(job.id) ?? []));
		} finally {
			lock.release();
		}
	}

	/** Settles an attempt that ended before its reviewer could. */
	fail(batch: string, cause: string): void {
		const ofBatch = this.jobs().filter((job) => batchKeyOf(job) === batch);
		this.#whenIdle(ofBatch, (jobs) => {
			this.claim(jobs.filter((job) => !job.claimed));
			this.settle(jobs, { cause });
		});
	}

	/** For when the user has named another model, often because this one failed. */
	retarget(job: Job, model: ModelChoice): void {
		this.#whenIdle([job], ([waiting]) => {
			if (waiting) this.files.save({ ...waiting, model, needsKey: undefined, notBefore: 0, overflows: 0 });
		});
	}

	/** Settles the jobs of reviewers that were killed, and gives up those that have waited too long. */
	sweep(): void {
		const jobs = this.jobs();
		const claimed = jobs.filter((job) => job.claimed);
		for (const suspects of Map.groupBy(claimed, batchKeyOf).values()) {
			this.#whenIdle(suspects, (current) => {
				const crashed = current.filter((job) => job.claimed);
				this.settle(crashed, { cause: "The reviewer was killed or crashed." });
			});
		}
		const expired = jobs.filter((job) => !job.claimed && isExpired(job));
		if (expired.length === 0 || this.store.fault()) return;
		for (const [project, group] of Map.groupBy(expired, (job) => job.project.name)) this.#expire(project, group);
	}

	/** One record and one notice cover all of a project's jobs, of which there may be thousands. */
	#expire(project: string, jobs: Job[]): void {
		const { kind = "review", session = "" } = jobs[0] ?? {};
		const cause = `No Pi ran the review within ${JOB_LIFE_DAYS} days.`;
		const lost = jobs.filter((job) => job.steps?.length);
		const changes = lost.length > 0 ? [lossText(lost)] : [];
		this.log.add({ kind, session, project, outcome: "failed", cause, changes });
		if (lost.length > 0) this.#giveUp(project, lost, cause);
		for (const job of jobs) this.files.remove(job.id);
	}

	/** Removes what killed processes left behind. */
	removeLitter(): void {
		for (const folder of ["..", ".", "jobs", "notices", "locks", "runs", "reviewer", "changes"]) {
			for (const name of listFolder(this.store.statePath(folder)).filter((file) => LITTER.test(file))) {
				const path = this.store.statePath(folder, name);
				const ours = folder !== ".." || /^\..+\.\d+\.tmp$/.test(name);
				const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
				if (ours && Date.now() - changed > DAY) rmSync(path, { recursive: true, force: true });
			}
		}
	}
}
