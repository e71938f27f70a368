/** What reviewers have reported, and what became of it. */

import { lastOfEach } from "../base/objects.ts";
import { RecordLog } from "../base/record-log.ts";
import type { Store } from "../store/store.ts";

const LOG_BYTES = 512 * 1024;

export interface Report {
	id: string;
	at: number;
	lesson: string;
	project: string;
	root: string;
	/** The session and the Pi whose run it is about. */
	session: string;
	pid: number;
	file: string;
	line: number;
	/** That line, masked and trimmed. It is found again by this, as its number moves. */
	text: string;
	/** The breach is that the line was removed. */
	isRemoval: boolean;
	reason: string;
	/** `new` has not been shown yet. `passed` went to the agent unanswered. */
	state: "new" | "open" | "passed" | "fixed" | "stands";
}

export function isUnanswered({ state }: Report): boolean {
	return state === "new" || state === "open";
}

/** A report is appended again whenever its state changes. */
export class ReportLog extends RecordLog<Report> {
	constructor(store: Store) {
		super(store.statePath("reports.jsonl"), LOG_BYTES);
	}

	current(): Report[] {
		return lastOfEach(this.read(), ({ id }) => id);
	}

	move(reports: Report[], state: Report["state"]): void {
		for (const report of reports) this.append({ ...report, state });
	}
}
