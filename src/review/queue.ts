/** Where jobs wait and are settled. The Pi that forks and the reviewer that it forks both work here. */

import { rmSync, statSync } from "node:fs";
import { describe } from "../base/errors.ts";
import { fileVersion, listFolder } from "../base/files.ts";
import { readStoreText } from "../base/legacy-encodings.ts";
import { RecordLog } from "../base/record-log.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { Tidying } from "../learn/tidy.ts";
import { FILES } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";
import { lossText, stepsIn, turnsOf } from "./given-up.ts";
import type { Job, ModelChoice } from "./job.ts";
import { BACKOFF_SECONDS, batchKeyOf, isBacklog, JOB_KINDS, modelName } from "./job.ts";
import { JobFiles } from "./job-files.ts";
import { Notices, ReviewLog, type Spending } from "./log.ts";
import { noticeText, setbacksOf } from "./news.ts";
import { Slots } from "./slots.ts";

const JOB_LIFE_DAYS = 14;
const PAST_TURNS_BYTES = 32 * 1024 * 1024;
const LITTER = /\.tmp$|^(?:write|waiting-\d|running-\d|\d+-[\da-f-]{36}|session-\w+)\.\d+\.|\.stderr$/;

export interface AttemptResult {
	/** Why it failed, if it did. */
	cause?: string;
	/** A retry would end the same way. */
	hopeless?: boolean;
	/** It may have failed because the request was too large for the model. */
	mayHaveOverflowed?: boolean;
	spending?: Spending[];
	proposals?: Tidying[];
	/** Lines about what was done outside the store. */
	remarks?: string[];
	saves?: SaveAttempt[];
}

function isExpired(job: Job): boolean {
	return Date.now() - job.created > JOB_LIFE_DAYS * DAY;
}

function groupBy(jobs: Job[], keyOf: (job: Job) => string): [Job, ...Job[]][] {
	const groups = new Map<string, [Job, ...Job[]]>();
	for (const job of jobs) {
		const group = groups.get(keyOf(job));
		if (group) group.push(job);
		else groups.set(keyOf(job), [job]);
	}
	return [...groups.values()];
}

export class ReviewQueue {
	readonly store: Store;
	readonly files: JobFiles;
	readonly slots: Slots;
	readonly log: ReviewLog;
	readonly notices: Notices;
	/** The reviewed turns of old sessions and of jobs once given up. Others are marked in the session itself. */
	readonly pastTurns: RecordLog<string[]>;
	/** The turns of jobs that were given up or expired. */
	readonly givenUp: RecordLog<{ at: number; turns: string[] }>;
	readonly #readableVersions = new Map<string, string>();

	constructor(store: Store) {
		this.store = store;
		this.files = new JobFiles(store);
		this.slots = new Slots(store);
		this.log = new ReviewLog(store);
		this.notices = new Notices(store);
		this.pastTurns = new RecordLog(store.statePath("past-turns.jsonl"), PAST_TURNS_BYTES);
		this.givenUp = new RecordLog(store.statePath("given-up.jsonl"), PAST_TURNS_BYTES);
	}

	/** The turns that were handed over and never reviewed, so that `/hindsight learn` can take them up again. */
	givenUpTurns(): Set<string> {
		const reviewed = new Set(this.pastTurns.read().flat());
		return new Set(this.givenUp.read().flatMap(({ turns }) => turns.filter((turn) => !reviewed.has(turn))));
	}

	/** Why the store cannot be read, as during a merge conflict. Jobs wait until it can. */
	storeFault(): string | undefined {
		try {
			for (const path of FILES.map((file) => this.store.path(file))) {
				const version = fileVersion(path);
				if (this.#readableVersions.get(path) !== version) readStoreText(path);
				this.#readableVersions.set(path, version);
			}
			return undefined;
		} catch (error) {
			return describe(error);
		}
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
			this.files.save(
				Object.assign(job, { attempts: job.attempts + Number(job.notBefore <= Date.now()), claimed: true }),
			);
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
		const lost = failed.filter((job) => !isRetried(job) && stepsIn(job).length > 0);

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
			.filter((change) => change.at > reported && change.jobs?.some((id) => ids.includes(id)))
			.flatMap((change) => change.notes);
		const { kind, session, model } = first;
		const project = first.project.name;
		const why = cause && clip(oneLine(safeText(cause)), 500);
		const setbacks = setbacksOf(saves);
		const unsaved = setbacks.all.length > 0 ? "refused" : "nothing";
		const outcome = why ? "failed" : changes.length + remarks.length > 0 ? "saved" : unsaved;
		this.log.add({
			kind,
			session,
			project,
			outcome,
			jobs: ids,
			changes: [...changes, ...remarks, ...setbacks.all, ...(lost.length > 0 ? [lossText(lost)] : [])],
			cause: why,
			proposals,
			model,
			spending,
		});

		const news = changes.filter((note) => !note.startsWith("Rated helped"));
		const hasNews = news.length + setbacks.open.length > 0;
		if (hasNews) this.notices.post({ project, level: "info", text: noticeText(news, setbacks.open) });
		const previous = reviews.findLast((review) => review.outcome !== "skipped" && review.project === project);
		const shape = (text: string = ""): string => text.replace(/\w*\d\w*(?<!\b[45]\d\d)/g, "");
		const isRepeated = jobs.every((job) => job.attempts > 1) || shape(previous?.cause) === shape(why);
		return { why, isRepeated, hasNews };
	}

	#giveUp(project: string, jobs: Job[], why: string): void {
		this.givenUp.append({ at: Date.now(), turns: jobs.flatMap(turnsOf) });
		this.notices.post({ project, level: "loss", text: `Hindsight · ${why}\n${lossText(jobs)}` });
	}

	/** The parts of a split job share their turns, which count as reviewed only once every part is. */
	#noteReviewed(jobs: Job[]): void {
		const ids = new Set(jobs.map((job) => job.id));
		const waiting = new Set(this.jobs().flatMap((job) => (ids.has(job.id) ? [] : turnsOf(job))));
		const givenUpAt = new Map(this.givenUp.read().flatMap(({ at, turns }) => turns.map((turn) => [turn, at])));
		const reviewed = jobs.flatMap((job) =>
			turnsOf(job).filter((turn) => {
				const at = givenUpAt.get(turn);
				return !waiting.has(turn) && (at === undefined ? isBacklog(job) : at < job.created);
			}),
		);
		if (reviewed.length > 0) this.pastTurns.append(reviewed);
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
		for (const suspects of groupBy(claimed, batchKeyOf)) {
			this.#whenIdle(suspects, (current) => {
				const crashed = current.filter((job) => job.claimed);
				this.settle(crashed, { cause: "The reviewer was killed or crashed." });
			});
		}
		const expired = jobs.filter((job) => !job.claimed && isExpired(job));
		if (expired.length === 0 || this.storeFault()) return;
		for (const group of groupBy(expired, (job) => job.project.name)) this.#expire(group);
	}

	/** One record and one notice cover all of a project's jobs, of which there may be thousands. */
	#expire(jobs: [Job, ...Job[]]): void {
		const [{ kind, session, project }] = jobs;
		const cause = `No Pi ran the review within ${JOB_LIFE_DAYS} days.`;
		const lost = jobs.filter((job) => stepsIn(job).length > 0);
		const changes = lost.length > 0 ? [lossText(lost)] : [];
		this.log.add({ kind, session, project: project.name, outcome: "failed", cause, changes });
		if (lost.length > 0) this.#giveUp(project.name, lost, cause);
		for (const job of jobs) this.files.remove(job.id);
	}

	/** Removes what killed processes left behind. */
	removeLitter(): void {
		for (const folder of ["..", ".", "jobs", "notices", "locks", "runs", "reviewer"]) {
			for (const name of listFolder(this.store.statePath(folder)).filter((file) => LITTER.test(file))) {
				const path = this.store.statePath(folder, name);
				const ours = folder !== ".." || /^\..+\.\d+\.tmp$/.test(name);
				const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
				if (ours && Date.now() - changed > DAY) rmSync(path, { recursive: true, force: true });
			}
		}
	}
}
