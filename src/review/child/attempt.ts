/** One reviewer process's attempt at the jobs of its batch, from waiting for a slot to settling them. */

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { HEARTBEAT_MS, type Lock } from "../../base/lock.ts";
import { loadSettings, type Settings } from "../../base/settings.ts";
import { hasConversation, isBacklog, type Job } from "../job.ts";
import { type Launch, stderrTail } from "../launch.ts";
import { isInUse } from "../local-server.ts";
import type { AttemptResult, ReviewQueue } from "../queue.ts";
import { TICKETS } from "../slots.ts";
import { spawnReviewer } from "../spawn.ts";
import { EXTENSION_ADVICE } from "./access.ts";
import { jobsThatFit, splitToFit } from "./digest.ts";

const POLL_MS = 100;
const GIVE_WAY_POLL_MS = 25;
const STARTUP_SECONDS = 60;
const SMALLEST_BUDGET = 1000;

export class Attempt {
	readonly queue: ReviewQueue;
	readonly launch: Launch;
	readonly #settings: Settings;
	/** The settings are read once, so if they were unreadable then, this process has only the defaults. */
	readonly #hasSettings: boolean;
	readonly result: AttemptResult & Required<Pick<AttemptResult, "spending" | "remarks" | "saves">> = {
		spending: [],
		remarks: [],
		saves: [],
	};
	jobs: Job[] = [];
	/** How many characters of conversation the review holds. The jobs are chosen by it, and rendered with it. */
	budget = 0;
	/** The jobs as they were before this attempt was counted. */
	#unclaimed: Job[] = [];
	/** Jobs of the batch did not fit, and the Pi that wrote them may be gone. */
	#leavesJobs = false;
	#isInterrupted = false;
	#held: Lock[];
	#deadline?: NodeJS.Timeout;
	#serverWatch?: NodeJS.Timeout;
	#gaveWay = false;
	#ended = false;

	constructor(queue: ReviewQueue, launch: Launch, settings: Settings) {
		this.queue = queue;
		this.launch = launch;
		this.#settings = settings;
		this.#hasSettings = !loadSettings(queue.store.folder).unreadable;
		this.#held = queue.slots.tickets(launch.batch);
		setInterval(() => {
			for (const lock of this.#held) lock.touch();
		}, HEARTBEAT_MS).unref();
		this.#setDeadline(STARTUP_SECONDS, `The reviewer did not start within ${STARTUP_SECONDS} seconds.`);
		process.on("exit", () => {
			const advice = launch.access.fromExtension ? ` ${EXTENSION_ADVICE}` : "";
			if (!this.#ended && !this.#isInterrupted)
				this.result.cause ??= `The reviewer ended early.${advice} ${stderrTail(launch.stderr)}`;
			this.end();
			// The outcome is on record. Any other code tells the parent that it has to record one.
			process.exitCode = 0;
			rmSync(launch.stderr, { force: true });
		});
	}

	/** The deadline is this process's own, so it holds whatever becomes of the parent. */
	#setDeadline(seconds: number, cause: string): void {
		clearTimeout(this.#deadline);
		const expire = (): never => {
			this.result.cause ??= cause;
			process.exit();
		};
		this.#deadline = setTimeout(expire, seconds * 1000).unref();
	}

	/** The settings may be what turns reviews off, and without the store nothing can be compared or saved. */
	#isBarred(): boolean {
		return !this.#hasSettings || Boolean(loadSettings(this.queue.store.folder).unreadable || this.queue.store.fault());
	}

	/** Ends the process, with its jobs put back, if nothing may be sent or saved now. */
	stopIfBarred(): void {
		if (this.#isBarred()) this.#interrupt();
	}

	#isServerInUse(): boolean {
		const { sharedServer } = this.launch;
		return sharedServer !== undefined && isInUse(this.queue.store, sharedServer);
	}

	/** Exiting closes the connection, which is what makes a server drop a request. A successor then starts afresh. */
	giveWayIfNeeded(): void {
		if (!this.#serverWatch || this.result.cause || !this.#isServerInUse()) return;
		this.#gaveWay = true;
		this.#interrupt();
	}

	/** The model has given its last answer, so the rest of the attempt is in nobody's way. */
	leaveServer(): void {
		clearInterval(this.#serverWatch);
		this.#serverWatch = undefined;
	}

	/** Gives nothing if the jobs are gone, or the wait for other reviewers is too long. A user's run may take any time. */
	async #waitForSlot(): Promise<Lock[] | undefined> {
		const { queue, launch } = this;
		// Polls are counted, because the clock also runs while a laptop sleeps.
		let polls = ((TICKETS + 2) * (this.#settings.reviewTimeoutSeconds + STARTUP_SECONDS) * 1000) / POLL_MS;
		while (polls > 0 && queue.dueIn(launch.batch).length > 0) {
			if (!this.#isServerInUse()) {
				const slot = queue.slots.trySlot(launch.session, launch.batch);
				if (slot) return slot;
				polls--;
			}
			await sleep(POLL_MS * (1 + Math.random()));
		}
		return undefined;
	}

	#interrupt(): never {
		this.#isInterrupted = true;
		process.exit();
	}

	/** The leading jobs that fit the budget. A first one that does not fit by itself is split. */
	#chooseJobs(fullBudget: number): Job[] {
		const [first, ...rest] = this.queue.dueIn(this.launch.batch);
		if (!first) return [];
		this.budget = Math.max(Math.floor(fullBudget / 2 ** (first.overflows ?? 0)), SMALLEST_BUDGET);
		const due = [...this.#partsOf(first), ...rest];
		const chosen = jobsThatFit(due, this.budget);
		// A backlog is paced by the Pi that has it open.
		this.#leavesJobs = chosen.length < due.length && !isBacklog(first);
		return chosen;
	}

	#partsOf(job: Job): Job[] {
		if (!hasConversation(job)) return [job];
		const lists = splitToFit(job, this.budget);
		if (lists.length < 2) return [job];
		// Only the last part shows how the run ended, so only it may rate lessons and judge the changes.
		const parts = lists.map((steps, index) => ({
			...job,
			steps,
			...(index < lists.length - 1 && { final: false, watch: undefined }),
		}));
		return this.queue.files.split(job, parts);
	}

	/** Waits for a slot, then claims what the batch holds by then. Gives false if there is nothing to do. */
	async begin(fullBudget: number): Promise<boolean> {
		const { queue, launch } = this;
		const settings = this.#settings;
		const timeout = settings.reviewTimeoutSeconds;
		clearTimeout(this.#deadline);
		const slot = await this.#waitForSlot();
		// The ticket is released before the jobs are read, so a job that arrives later gets a reviewer of its own.
		for (const ticket of this.#held) ticket.release();
		this.#held = slot ?? [];
		this.#setDeadline(
			timeout,
			`The model did not finish within ${timeout} seconds. Check the provider, or raise reviewTimeoutSeconds.`,
		);
		const affordable = queue.log.tokensToday() < settings.dailyReviewTokens;
		this.jobs = slot && affordable && !this.#isBarred() ? this.#chooseJobs(fullBudget) : [];
		this.#unclaimed = this.jobs.map((job) => ({ ...job }));
		queue.claim(this.jobs);
		if (this.jobs.length === 0) this.end();
		else if (launch.sharedServer)
			this.#serverWatch = setInterval(() => this.giveWayIfNeeded(), GIVE_WAY_POLL_MS).unref();
		return this.jobs.length > 0;
	}

	end(): void {
		if (this.#ended) return;
		this.#ended = true;
		this.leaveServer();
		const { queue, launch, result } = this;
		try {
			if (this.#isInterrupted || (result.cause && this.#isBarred())) queue.putBack(this.#unclaimed, result);
			else if (this.jobs.length > 0) queue.settle(this.jobs, result);
			else if (result.cause) queue.fail(launch.batch, result.cause);
			if (this.#gaveWay || (this.#leavesJobs && !result.cause && !this.#isInterrupted)) this.#startSuccessor();
		} finally {
			for (const lock of this.#held) lock.release();
		}
	}

	/** The jobs that this reviewer leaves are then done even if no Pi is open. */
	#startSuccessor(): void {
		const { queue, launch } = this;
		spawnReviewer(queue, launch, process.env, (cause) => queue.fail(launch.batch, cause));
	}
}
