/** One reviewer process's attempt at the jobs of its lane, from waiting for a slot to settling them. */

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { HEARTBEAT_MS, type Lock } from "../../base/lock.ts";
import { loadSettings, type Settings } from "../../base/settings.ts";
import type { Job } from "../job-files.ts";
import { type Order, stderrTail } from "../parent/fork.ts";
import type { Result, ReviewQueue } from "../queue.ts";
import { TICKETS } from "../slots.ts";
import { EXTENSION_ADVICE } from "./access.ts";
import { batchOf } from "./digest.ts";

const POLL_MS = 100;
const STARTUP_SECONDS = 60;

export class Attempt {
	readonly desk: ReviewQueue;
	readonly order: Order;
	readonly settings: Settings;
	readonly result: Result & Required<Pick<Result, "spending" | "remarks">> = { spending: [], remarks: [] };
	jobs: Job[] = [];
	#held: Lock[];
	#deadline?: NodeJS.Timeout;
	#ended = false;

	constructor(desk: ReviewQueue, order: Order) {
		this.desk = desk;
		this.order = order;
		this.settings = loadSettings(desk.store.folder).settings;
		this.#held = desk.slots.tickets(order.lane);
		setInterval(() => {
			for (const lock of this.#held) lock.touch();
		}, HEARTBEAT_MS).unref();
		this.#allow(STARTUP_SECONDS, `The reviewer did not start within ${STARTUP_SECONDS} seconds.`);
		process.on("exit", () => {
			const advice = order.access.fromExtension ? ` ${EXTENSION_ADVICE}` : "";
			if (!this.#ended) this.result.cause ??= `The reviewer ended early.${advice} ${stderrTail(order.stderr)}`;
			this.end();
			// The outcome is on record. Any other code tells the parent that it has to record one.
			process.exitCode = 0;
			rmSync(order.stderr, { force: true });
		});
	}

	/** The deadline is this process's own, so it holds whatever becomes of the parent. */
	#allow(seconds: number, cause: string): void {
		clearTimeout(this.#deadline);
		const expire = (): never => {
			this.result.cause ??= cause;
			process.exit();
		};
		this.#deadline = setTimeout(expire, seconds * 1000).unref();
	}

	/** Waits for a slot, then claims what the lane holds by then. Gives false if there is nothing to do. */
	async begin(budget: number): Promise<boolean> {
		const { desk, order, settings } = this;
		const timeout = settings.reviewTimeoutSeconds;
		const patience = Date.now() + (TICKETS + 2) * (timeout + STARTUP_SECONDS) * 1000;
		clearTimeout(this.#deadline);
		let slot = desk.slots.trySlot(order.session, order.lane);
		while (!slot && Date.now() < patience && desk.dueIn(order.lane).length > 0) {
			await sleep(POLL_MS * (1 + Math.random()));
			slot = desk.slots.trySlot(order.session, order.lane);
		}
		// The ticket goes before the jobs are read: a job that this reading misses gets a reviewer of its own.
		for (const ticket of this.#held) ticket.release();
		this.#held = slot ?? [];
		this.#allow(
			timeout,
			`The model did not finish within ${timeout} seconds. Check the provider, or raise reviewTimeoutSeconds.`,
		);
		const affordable = desk.log.tokensToday() < settings.dailyReviewTokens;
		this.jobs = slot && affordable ? batchOf(desk.dueIn(order.lane), budget) : [];
		desk.claim(this.jobs);
		if (this.jobs.length === 0) this.end();
		return this.jobs.length > 0;
	}

	end(): void {
		if (this.#ended) return;
		this.#ended = true;
		const { desk, order, result } = this;
		try {
			if (this.jobs.length > 0) desk.settle(this.jobs, result);
			else if (result.cause) desk.fail(order.lane, order.session, result.cause);
		} finally {
			for (const lock of this.#held) lock.release();
		}
	}
}
