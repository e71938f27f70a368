/** What the user sees of background work: notices, the footer, and Pi's own usage totals. */

import { count, present, printable } from "../../base/strings.ts";
import { mark } from "../../core/marks.ts";
import type { Session } from "../../core/session.ts";
import { isOff } from "../../core/switches.ts";
import { appliesTo, isQuestion } from "../../store/entry.ts";
import { isBacklog, type JobWithState } from "../job.ts";
import type { Review } from "../log.ts";
import { tellNews } from "../news.ts";
import type { ReviewQueue } from "../queue.ts";

export const QUESTIONS_KEY = "alt+h";
const READ_MS = 4;
const USAGE_KIND = "hindsight";

/** Shows the new reports on watched rules, and gives the number that wait for an answer. */
export type AnnounceReports = (tell: (text: string) => void) => number;

export class StatusDisplay {
	readonly #announceReports: AnnounceReports;
	readonly #session: Session;
	readonly #queue: ReviewQueue;
	#status?: string;
	/** The notes of the usage entries in the session. It is read once, and only if there is a review to record. */
	#recorded?: Set<string>;

	constructor(session: Session, queue: ReviewQueue, announceReports: AnnounceReports) {
		this.#announceReports = announceReports;
		this.#session = session;
		this.#queue = queue;
	}

	#tell(message: string, level: "info" | "warning"): void {
		const { pi, ctx, named } = this.#session;
		const text = named(printable(message));
		// In the TUI one status line overwrites the one before it, while a session entry stays.
		if (ctx.mode === "tui" && level === "info") mark(pi, "hindsight-notice", { text });
		else ctx.ui.notify(text, level);
	}

	/** Those of other projects are left to a Pi that is open there, except at start-up. */
	deliverNotices(which: "all" | "project"): void {
		const { ctx, project, store, isSubagent } = this.#session;
		if (isSubagent) return;
		if (!ctx.hasUI) return void this.#printLosses();
		this.#queue.notices.deliver((notice) => {
			const isHere = !notice.project || project.names.includes(notice.project);
			if (!isHere && which === "project") return false;
			const home = isHere ? project : { ...project, names: [notice.project] };
			const text = notice.news ? tellNews(notice.news, store, home).join("\n") : notice.text;
			const place = isHere ? "" : `In ${notice.project}:\n`;
			if (text) this.#tell(place + text, notice.level === "info" ? "info" : "warning");
			return true;
		});
	}

	/** Someone who only runs `pi -p` has to hear of these too. Nobody may read stderr, so each is also kept for a UI. */
	#printLosses(): void {
		const { notices } = this.#queue;
		notices.deliver((notice) => {
			if (!this.#session.project.names.includes(notice.project)) return false;
			console.error(this.#session.named(printable(notice.text)));
			notices.post({ ...notice, level: "warning" });
			return true;
		}, "loss");
	}

	#ownReviews(): Review[] {
		const { began, id } = this.#session;
		return this.#queue.log.since(began).filter((review) => review.session === id && review.outcome !== "skipped");
	}

	/** On resume this also picks up the reviews that ended after the session had. */
	recordUsage(): void {
		const { pi, ctx } = this.#session;
		const reviews = this.#ownReviews().filter((review) => review.spending.length > 0);
		if (reviews.length === 0) return;
		if (!this.#recorded) {
			const entries = ctx.sessionManager.getEntries();
			if (!entries.some((entry) => entry.type === "message")) return;
			this.#recorded = new Set(
				entries.flatMap((entry) => (entry.type === "usage" && entry.kind === USAGE_KIND ? (entry.note ?? []) : [])),
			);
		}
		for (const { id, model, spending } of reviews) {
			const note = `review ${id}`;
			if (!model || this.#recorded.has(note)) continue;
			this.#recorded.add(note);
			for (const usage of spending)
				pi.appendUsage({ kind: USAGE_KIND, provider: model.provider, model: model.id, usage, note });
		}
	}

	#reviewStatus(jobs: JobWithState[]): string {
		const states = jobs.filter(({ job }) => !isBacklog(job)).map(({ state }) => state.name);
		if (states.includes("running")) return "reviewing";
		if (states.includes("failed")) return "review failed, will retry";
		if (states.length > 0) return "review waiting";
		return this.#ownReviews().at(-1)?.outcome === "failed" ? "review failed" : "";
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
		const reports = pending === undefined ? 0 : this.#announceReports((text) => this.#tell(text, "info"));
		const key = ctx.mode === "tui" ? ` (${QUESTIONS_KEY})` : "";
		const backlog = jobs.filter(({ job }) => isBacklog(job)).length;
		const parts = present(
			paused && "paused",
			switches.write && this.#reviewStatus(jobs),
			switches.write && backlog > 0 && `learning, ${count(backlog, "review")} to go`,
			reports && `${count(reports, "report")}${pending ? "" : key}`,
			pending && `${pending} pending${key}`,
		);
		const status = parts.length > 0 ? `hindsight: ${parts.join(" · ")}` : undefined;
		if (status !== this.#status) ctx.ui.setStatus("hindsight", status);
		this.#status = status;
		return pending !== undefined;
	}
}
