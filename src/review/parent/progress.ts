/** What the user sees of background work: notices, the footer, and Pi's own usage totals. */

import { count, printable } from "../../base/strings.ts";
import { mark } from "../../core/marks.ts";
import type { Session } from "../../core/session.ts";
import { isOff } from "../../core/switches.ts";
import { appliesTo, isQuestion } from "../../store/entry.ts";
import type { JobWithState } from "../job.ts";
import { isBacklog } from "../job.ts";
import type { Review } from "../log.ts";
import type { ReviewQueue } from "../queue.ts";

export const QUESTIONS_KEY = "alt+h";
const READ_MS = 4;
const USAGE_KIND = "hindsight";

export class Progress {
	readonly #session: Session;
	readonly #queue: ReviewQueue;
	#status?: string;

	constructor(session: Session, queue: ReviewQueue) {
		this.#session = session;
		this.#queue = queue;
	}

	/** Without a UI they stay unread. Those of other projects are left to a Pi that is open there, except at start-up. */
	deliverNotices(which: "all" | "project"): void {
		const { pi, ctx, project, isSubagent } = this.#session;
		if (!ctx.hasUI || isSubagent) return;
		this.#queue.notices.deliver((notice) => {
			const isHere = !notice.project || project.names.includes(notice.project);
			if (!isHere && which === "project") return false;
			const text = printable(isHere ? notice.text : `${notice.text} (in ${notice.project})`);
			// In the TUI one status line overwrites the one before it, while a session entry stays.
			if (ctx.mode === "tui" && notice.level === "info") mark(pi, "hindsight-notice", { text });
			else ctx.ui.notify(text, notice.level);
			return true;
		});
	}

	#ownReviews(): Review[] {
		const { began, id } = this.#session;
		return this.#queue.log.since(began).filter((review) => review.session === id);
	}

	/** On resume this also picks up the reviews that ended after the session had. */
	recordUsage(): void {
		const { pi, ctx } = this.#session;
		const entries = ctx.sessionManager.getEntries();
		if (!entries.some((entry) => entry.type === "message")) return;
		const recorded = new Set(
			entries.flatMap((entry) => (entry.type === "usage" && entry.kind === USAGE_KIND ? entry.note : [])),
		);
		for (const { id, model, spending } of this.#ownReviews()) {
			const note = `review ${id}`;
			if (!model || recorded.has(note)) continue;
			for (const usage of spending)
				pi.appendUsage({ kind: USAGE_KIND, provider: model.provider, model: model.id, usage, note });
		}
	}

	#reviewStatus(jobs: JobWithState[]): string {
		const states = jobs.filter(({ job }) => !isBacklog(job)).map(({ state }) => state.name);
		if (states.includes("running")) return "reviewing";
		if (states.includes("failed")) return "review failed, will retry";
		if (states.length > 0) return "review waiting";
		const last = this.#ownReviews().findLast((review) => review.outcome !== "skipped");
		return last?.outcome === "failed" ? "review failed" : "";
	}

	/** Undefined while a large store is still being read, which must not hold up the UI. */
	#questionCount(): number | undefined {
		const { store, project } = this.#session;
		if (isOff(this.#session)) return 0;
		if (!store.readAhead(performance.now() + READ_MS)) return undefined;
		return store
			.readable()
			.flat()
			.filter((entry) => isQuestion(entry) && appliesTo(entry, project)).length;
	}

	/** Gives false if it has to be called again to be complete. */
	showStatus(jobs: JobWithState[]): boolean {
		const { ctx, paused, switches } = this.#session;
		if (!ctx.hasUI) return true;
		const pending = this.#questionCount();
		const backlog = jobs.filter(({ job }) => isBacklog(job)).length;
		const parts = [
			paused && "paused",
			switches.write && this.#reviewStatus(jobs),
			switches.write && backlog > 0 && `learning, ${count(backlog, "review")} to go`,
			pending && `${pending} pending${ctx.mode === "tui" ? ` (${QUESTIONS_KEY})` : ""}`,
		].filter(Boolean);
		const status = parts.length > 0 ? `hindsight: ${parts.join(" · ")}` : undefined;
		if (status !== this.#status) ctx.ui.setStatus("hindsight", status);
		this.#status = status;
		return pending !== undefined;
	}
}
