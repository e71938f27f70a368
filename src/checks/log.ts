/** What the checks did. It is kept apart from the store, so that a tool call never waits for the store's lock. */

import { RecordLog } from "../base/record-log.ts";
import { count } from "../base/strings.ts";
import type { Store } from "../store/store.ts";

const LOG_BYTES = 2 * 1024 * 1024;

export interface CheckEvent {
	at: number;
	id: string;
	event: "held" | "overridden";
	/** The user's prompt asked for the call, so an override says nothing against the check. */
	asked?: true;
}

export interface CheckCounts {
	/** Calls that were held and did not run afterwards. */
	stopped: number;
	overridden: number;
}

export class CheckLog extends RecordLog<CheckEvent> {
	constructor(store: Store) {
		super(store.statePath("checks.jsonl"), LOG_BYTES);
	}

	counts(): Map<string, CheckCounts> {
		const byLesson = [...Map.groupBy(this.read(), ({ id }) => id)];
		return new Map(
			byLesson.map(([id, events]) => {
				const overridden = events.filter(({ event }) => event === "overridden").length;
				return [id, { stopped: Math.max(0, events.length - 2 * overridden), overridden }];
			}),
		);
	}

	/** How many of a lesson's latest holds were overridden, without a break, since `time`. */
	overridesInARow(id: string, time: number): number {
		const events = this.read(({ at }) => at > time).filter((event) => event.id === id && !event.asked);
		let overrides = 0;
		while (events.at(-1 - 2 * overrides)?.event === "overridden") overrides++;
		return overrides;
	}
}

export function describeCounts({ stopped, overridden }: CheckCounts = { stopped: 0, overridden: 0 }): string {
	return `stopped ${count(stopped, "time")}, overridden ${count(overridden, "time")}`;
}
