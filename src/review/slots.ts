/**
 * Who may review now. A forked reviewer holds one of eight tickets while it waits, then its session's lock and one
 * of two slots while it talks to a model. All are locks, so a killed reviewer frees its own.
 */

import { Lock } from "../base/lock.ts";
import { hash } from "../base/strings.ts";
import type { Store } from "../store/store.ts";
import { type Job, modelName } from "./job-files.ts";

export const TICKETS = 8;
const SLOTS = 2;

/** Jobs of one lane can be merged into one review. */
export function batchKeyOf(job: Pick<Job, "kind" | "session" | "model" | "project" | "journal">): string {
	return hash([job.kind, job.session, modelName(job.model), job.project.name, job.journal?.day].join("\n"));
}

export class Slots {
	readonly #store: Store;

	constructor(store: Store) {
		this.#store = store;
	}

	#locks(name: string, amount: number, lane?: string): Lock[] {
		return Array.from(
			{ length: amount },
			(_, index) => new Lock(this.#store.statePath("locks", `${name}-${index}`), lane),
		);
	}

	tickets(lane?: string): Lock[] {
		return this.#locks("waiting", TICKETS, lane);
	}

	/** False when all tickets are out, or when this lane has a reviewer waiting, which will take a new job along. */
	needsReviewer(lane: string): boolean {
		const holders = this.tickets().map((ticket) => ticket.holder());
		return holders.includes(undefined) && !holders.includes(lane);
	}

	takeTicket(lane: string): Lock | undefined {
		return this.needsReviewer(lane) ? this.tickets(lane).find((ticket) => ticket.tryTake()) : undefined;
	}

	sessionLock(session: string): Lock {
		return new Lock(this.#store.statePath("locks", `session-${hash(session)}`));
	}

	/** The locks that are now held, or nothing if the reviewer has to wait on. */
	trySlot(session: string, lane: string): Lock[] | undefined {
		const own = this.sessionLock(session);
		if (!own.tryTake()) return undefined;
		const slot = this.#locks("running", SLOTS, lane).find((candidate) => candidate.tryTake());
		if (!slot) own.release();
		return slot && [own, slot];
	}
}
