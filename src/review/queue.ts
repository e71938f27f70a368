/** Where jobs wait and are settled. The Pi that forks and the reviewer that it forks both work here. */

import { rmSync, statSync } from "node:fs";
import { describe } from "../base/errors.ts";
import { listFolder } from "../base/files.ts";
import { RecordLog } from "../base/record-log.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import type { Tidying } from "../learn/tidy.ts";
import type { Store } from "../store/store.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";
import type { Job, ModelChoice } from "./job.ts";
import { BACKOFF_SECONDS, batchKeyOf, isBacklog, JOB_KINDS, modelName } from "./job.ts";
import { JobFiles } from "./job-files.ts";
import { Notices, ReviewLog, type Spending } from "./log.ts";
import { noticeText, setbacksOf } from "./news.ts";
import { Slots } from "./slots.ts";

const JOB_LIFE_DAYS = 14;
const PAST_TURNS_BYTES = 32 * 1024 * 1024;
const LITTER = /\.tmp$|^(?:write|waiting-\d|running-\d|session-\w+)\.\d+\.|\.stderr$/;

export interface AttemptResult {
	/** Why it failed, if it did. */
	cause?: string;
	/** A retry would end the same way. */
	hopeless?: boolean;
	spending?: Spending[];
	proposals?: Tidying[];
	/** Lines about what was done outside the store. */
	remarks?: string[];
	saves?: SaveAttempt[];
}

export class ReviewQueue {
	readonly store: Store;
	readonly files: JobFiles;
	readonly slots: Slots;
	readonly log: ReviewLog;
	readonly notices: Notices;
	/** The turns of old sessions that have been reviewed. Those of live ones are marked in the session itself. */
	readonly pastTurns: RecordLog<string[]>;
	/** The turns of jobs that were given up or expired. */
	readonly givenUp: RecordLog<{ at: number; turns: string[] }>;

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

	/** Ends an attempt at jobs of one batch: logs it, tells the user, and removes them or sets their retry. */
	settle(jobs: Job[], { cause, hopeless, proposals, spending = [], remarks = [], saves = [] }: AttemptResult): void {
		const [first] = jobs;
		if (!first) return;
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
			changes: [...changes, ...remarks, ...setbacks.all],
			cause: why,
			proposals,
			model,
			spending,
		});

		const news = changes.filter((note) => !note.startsWith("Rated helped"));
		if (news.length + setbacks.open.length > 0)
			this.notices.post({ project, level: "info", text: noticeText(news, setbacks.open) });
		else if (!why && JOB_KINDS[kind].learns && !isBacklog(first) && jobs.some((job) => job.requested)) {
			this.notices.post({ project, level: "info", text: "Hindsight · The review found nothing to save." });
		}
		const previous = reviews.findLast((review) => review.outcome !== "skipped" && review.project === project);
		const shape = (text: string = ""): string => text.replace(/\w*\d\w*(?<!\b[45]\d\d)/g, "");
		const repeated = jobs.every((job) => job.attempts > 1) || shape(previous?.cause) === shape(why);
		const { learns, backlog } = JOB_KINDS[kind];
		const retried = learns && !hopeless;
		if (why && learns && !repeated) {
			const next = retried ? `It is tried up to ${BACKOFF_SECONDS.length} more times. ` : "";
			const text = `Hindsight · A review failed (${modelName(model)}): ${why}\n${next}See /hindsight doctor.`;
			this.notices.post({ project, level: "warning", text });
		}

		if (backlog && (!why || hopeless) && jobs.some((job) => job.attempts > 0)) {
			this.pastTurns.append(jobs.filter(isBacklog).flatMap((job) => job.turns));
		}
		for (const job of jobs) {
			const wait = why && retried ? BACKOFF_SECONDS[job.attempts - 1] : undefined;
			if (wait === undefined || !this.files.has(job.id)) this.files.remove(job.id);
			else
				this.files.save({
					...job,
					claimed: false,
					notBefore: job.notBefore > Date.now() ? job.notBefore : Date.now() + wait * 1000,
				});
		}
	}

	/** Works on a batch's jobs unless a reviewer is at them. */
	#whenIdle(batch: string, session: string, work: (jobs: Job[]) => void): void {
		const lock = this.slots.sessionLock(session);
		if (!lock.tryTake()) return;
		try {
			work(this.jobs().filter((job) => batchKeyOf(job) === batch));
		} finally {
			lock.release();
		}
	}

	/** Settles an attempt that ended before its reviewer could. */
	fail(batch: string, session: string, cause: string): void {
		this.#whenIdle(batch, session, (jobs) => {
			this.claim(jobs.filter((job) => !job.claimed));
			this.settle(jobs, { cause });
		});
	}

	/** For when the user has named another model, often because this one failed. */
	retarget(job: Job, model: ModelChoice): void {
		this.#whenIdle(batchKeyOf(job), job.session, (jobs) => {
			for (const waiting of jobs) this.files.save({ ...waiting, model, needsKey: undefined, notBefore: 0 });
		});
	}

	/** Settles the jobs of reviewers that were killed, and drops those that have waited too long. */
	sweep(): void {
		const expired = (job: Job): boolean => Date.now() - job.created > JOB_LIFE_DAYS * DAY;
		for (const suspect of this.jobs().filter((job) => job.claimed || expired(job))) {
			this.#whenIdle(batchKeyOf(suspect), suspect.session, (jobs) => {
				const crashed = jobs.filter((job) => job.claimed && !expired(job));
				this.settle(crashed, { cause: "The reviewer was killed or crashed." });
				this.settle(jobs.filter(expired), { cause: `No Pi reviewed it within ${JOB_LIFE_DAYS} days.`, hopeless: true });
			});
		}
	}

	/** Removes what killed processes left behind. */
	removeLitter(): void {
		for (const folder of ["..", ".", "jobs", "notices", "locks", "reviewer"]) {
			for (const name of listFolder(this.store.statePath(folder)).filter((file) => LITTER.test(file))) {
				const path = this.store.statePath(folder, name);
				const ours = folder !== ".." || /^\..+\.\d+\.tmp$/.test(name);
				const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
				if (ours && Date.now() - changed > DAY) rmSync(path, { recursive: true, force: true });
			}
		}
	}
}
