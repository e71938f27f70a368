/** How each review ended, and the notices about it that no UI has shown yet. */

import { randomUUID } from "node:crypto";
import type { Usage } from "@earendil-works/pi-ai";
import { RecordLog } from "../base/record-log.ts";
import { sum } from "../base/strings.ts";
import type { Tidying } from "../learn/tidy.ts";
import type { Store } from "../store/store.ts";
import type { Job, ModelChoice } from "./job.ts";
import { JsonFolder } from "./json-folder.ts";
import type { News } from "./news.ts";

const LOG_BYTES = 2 * 1024 * 1024;
const MAX_NOTICES = 50;

/** A part that a lesson was saved without, and why. */
export interface LeftOut {
	id: string;
	text: string;
}

export interface Review {
	id: string;
	at: number;
	/** `agent` is no review, but a save by the working agent that was refused, narrowed or held. */
	kind: Job["kind"] | "agent";
	session: string;
	project: string;
	outcome: "saved" | "refused" | "nothing" | "skipped" | "failed";
	jobs: string[];
	/** What was really stored, from the store's history, then what was not and why. All are worded for the user. */
	changes: string[];
	/** A purge finds its lessons in a list of this name. */
	lessons?: LeftOut[];
	cause?: string;
	proposals?: Tidying[];
	model?: ModelChoice;
	/** One for each request. */
	spending: Usage[];
}

export interface Notice {
	project: string;
	/** A `loss` is a warning that turns were not reviewed. It is the one kind that a Pi without a UI prints. */
	level: "info" | "warning" | "loss";
	news?: News[];
	/** For a notice that is not about lessons. What it quotes is masked. */
	text: string;
}

export function tokensOf(reviews: readonly Review[]): number {
	return sum(reviews.flatMap((review) => review.spending.map((spent) => spent.totalTokens)));
}

export function costOf(reviews: readonly Review[]): number {
	return sum(reviews.flatMap((review) => review.spending.map((spent) => spent.cost.total)));
}

export class ReviewLog extends RecordLog<Review> {
	constructor(store: Store) {
		super(store.statePath("reviews.jsonl"), LOG_BYTES);
	}

	add(review: Pick<Review, "kind" | "session" | "project" | "outcome"> & Partial<Review>): void {
		this.append({ id: randomUUID(), at: Date.now(), jobs: [], changes: [], spending: [], ...review });
	}

	/** A full log has thousands of reviews, too many to parse while Pi waits. */
	since(time: number): readonly Review[] {
		return this.read((review) => review.at >= time);
	}

	/** What one lesson was saved without. */
	leftOut(id: string): string[] {
		const parts = this.read().flatMap(({ lessons = [] }) => lessons.filter((part) => part.id === id));
		return [...new Set(parts.map(({ text }) => text))];
	}

	tokensToday(): number {
		// One dated in the future, by a clock that was wrong, would use up every day's budget until then.
		const tomorrow = new Date().setHours(24, 0, 0, 0);
		return tokensOf(this.since(new Date().setHours(0, 0, 0, 0)).filter((review) => review.at < tomorrow));
	}
}

export class Notices extends JsonFolder<Notice> {
	#idsOf(level?: Notice["level"]): string[] {
		return this.ids().filter((id) => !level || id.endsWith(`.${level}`));
	}

	/** Each level has its own limit, so that good news never pushes out bad. */
	post(notice: Notice): void {
		this.write(`${Date.now()}-${randomUUID()}.${notice.level}`, notice);
		for (const old of this.#idsOf(notice.level).slice(0, -MAX_NOTICES)) this.remove(old);
	}

	/** Offers each notice, or each of one level, to `show`, and removes those for which it gives true. */
	deliver(show: (notice: Notice) => boolean, level?: Notice["level"]): void {
		for (const id of this.#idsOf(level)) {
			let done = true;
			try {
				const notice = this.read(id);
				done = !notice || show(notice);
			} finally {
				if (done) this.remove(id);
			}
		}
	}
}
