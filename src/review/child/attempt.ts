/** One reviewer process's attempt at the jobs of its batch, from waiting for a slot to settling them. */

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { HEARTBEAT_MS, type Lock } from "../../base/lock.ts";
import type { Settings } from "../../base/settings.ts";
import type { Job } from "../job.ts";
import type { Launch } from "../launch.ts";
import { stderrTail } from "../launch.ts";
import type { AttemptResult, ReviewQueue } from "../queue.ts";
import { TICKETS } from "../slots.ts";
import { EXTENSION_ADVICE } from "./access.ts";
import { jobsThatFit } from "./digest.ts";

const POLL_MS = 100;
const STARTUP_SECONDS = 60;

export class Attempt {
	readonly queue: ReviewQueue;
	readonly launch: Launch;
	readonly #settings: Settings;
	readonly result: AttemptResult & Required<Pick<AttemptResult, "spending" | "remarks" | "saves">> = {
		spending: [],
		remarks: [],
		saves: [],
	};
	jobs: Job[] = [];
	#held: Lock[];
	#deadline?: NodeJS.Timeout;
	#ended = false;

	constructor(queue: ReviewQueue, launch: Launch, settings: Settings) {
		this.queue = queue;
		this.launch = launch;
		this.#settings = settings;
		this.#held = queue.slots.tickets(launch.batch);
		setInterval(() => {
			for (const lock of this.#held) lock.touch();
		}, HEARTBEAT_MS).unref();
		this.#setDeadline(STARTUP_SECONDS, `The reviewer did not start within ${STARTUP_SECONDS} seconds.`);
		process.on("exit", () => {
			const advice = launch.access.fromExtension ? ` ${EXTENSION_ADVICE}` : "";
			if (!this.#ended) this.result.cause ??= `The reviewer ended early.${advice} ${stderrTail(launch.stderr)}`;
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

	/** Waits for a slot, then claims what the batch holds by then. Gives false if there is nothing to do. */
	async begin(budget: number): Promise<boolean> {
		const { queue, launch } = this;
		const settings = this.#settings;
		const timeout = settings.reviewTimeoutSeconds;
		const patience = Date.now() + (TICKETS + 2) * (timeout + STARTUP_SECONDS) * 1000;
		clearTimeout(this.#deadline);
		let slot = queue.slots.trySlot(launch.session, launch.batch);
		while (!slot && Date.now() < patience && queue.dueIn(launch.batch).length > 0) {
			await sleep(POLL_MS * (1 + Math.random()));
			slot = queue.slots.trySlot(launch.session, launch.batch);
		}
		// The ticket is released before the jobs are read, so a job that arrives later gets a reviewer of its own.
		for (const ticket of this.#held) ticket.release();
		this.#held = slot ?? [];
		this.#setDeadline(
			timeout,
			`The model did not finish within ${timeout} seconds. Check the provider, or raise reviewTimeoutSeconds.`,
		);
		const affordable = queue.log.tokensToday() < settings.dailyReviewTokens;
		this.jobs = slot && affordable ? jobsThatFit(queue.dueIn(launch.batch), budget) : [];
		queue.claim(this.jobs);
		if (this.jobs.length === 0) this.end();
		return this.jobs.length > 0;
	}

	end(): void {
		if (this.#ended) return;
		this.#ended = true;
		const { queue, launch, result } = this;
		try {
			if (this.jobs.length > 0) queue.settle(this.jobs, result);
			else if (result.cause) queue.fail(launch.batch, launch.session, result.cause);
		} finally {
			for (const lock of this.#held) lock.release();
		}
	}
}
