/**
 * Who may review now. A forked reviewer holds one of eight tickets while it waits, then its session's lock and one
 * of two slots while it talks to a model. All are locks, so a killed reviewer frees its own.
 */

import { Lock } from "../base/lock.ts";
import { hash } from "../base/strings.ts";
import type { Store } from "../store/store.ts";

export const TICKETS = 8;
const SLOTS = 2;

export class Slots {
	readonly #store: Store;

	constructor(store: Store) {
		this.#store = store;
	}

	#locks(name: string, amount: number, batch?: string): Lock[] {
		return Array.from(
			{ length: amount },
			(_, index) => new Lock(this.#store.statePath("locks", `${name}-${index}`), batch),
		);
	}

	tickets(batch?: string): Lock[] {
		return this.#locks("waiting", TICKETS, batch);
	}

	/** False when all tickets are out, or when this batch has a reviewer waiting, which will take a new job along. */
	needsReviewer(batch: string): boolean {
		const holders = this.tickets().map((ticket) => ticket.holder());
		return holders.includes(undefined) && !holders.includes(batch);
	}

	takeTicket(batch: string): Lock | undefined {
		return this.needsReviewer(batch) ? this.tickets(batch).find((ticket) => ticket.tryTake()) : undefined;
	}

	sessionLock(session: string): Lock {
		return new Lock(this.#store.statePath("locks", `session-${hash(session)}`));
	}

	/** The locks that are now held, or nothing if the reviewer has to wait on. */
	trySlot(session: string, batch: string): Lock[] | undefined {
		const own = this.sessionLock(session);
		if (!own.tryTake()) return undefined;
		const slot = this.#locks("running", SLOTS, batch).find((candidate) => candidate.tryTake());
		if (!slot) own.release();
		return slot && [own, slot];
	}
}
