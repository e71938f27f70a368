/** What the user sees of background work: notices, the footer, and Pi's own usage totals. */

import { count, printable } from "../../base/strings.ts";
import { mark } from "../../core/marks.ts";
import type { Session } from "../../core/session.ts";
import { isOff } from "../../core/switches.ts";
import { appliesTo, isPending } from "../../store/entry.ts";
import type { Job } from "../job-files.ts";
import type { Review } from "../log.ts";

const USAGE_KIND = "hindsight";

/** Without a UI they stay unread. Those of other projects are left to a Pi that is open there, except at start-up. */
export function deliverNotices(session: Session, which: "all" | "project"): void {
	const { ctx, project } = session;
	if (!ctx.hasUI || session.host.isSubagent) return;
	session.desk.notices.deliver((notice) => {
		const isHere = !notice.project || project.names.includes(notice.project);
		if (!isHere && which === "project") return false;
		const text = printable(isHere ? notice.text : `${notice.text} (in ${notice.project})`);
		// In the TUI one status line overwrites the one before it, while an entry stays.
		if (ctx.mode === "tui" && notice.level === "info") mark(session.pi, "hindsight-notice", { text });
		else ctx.ui.notify(text, notice.level);
		return true;
	});
}

function reviewsOf({ desk, began, id }: Session): Review[] {
	return desk.log.since(began).filter((review) => review.session === id);
}

/** Also picks up, on resume, the reviews that ended after the session had. */
export function recordUsage(session: Session): void {
	const entries = session.ctx.sessionManager.getEntries();
	if (!entries.some((entry) => entry.type === "message")) return;
	const recorded = new Set(
		entries.flatMap((entry) => (entry.type === "usage" && entry.kind === USAGE_KIND ? entry.note : [])),
	);
	for (const { id, model, spending } of reviewsOf(session)) {
		if (!model || recorded.has(`review ${id}`)) continue;
		for (const usage of spending) {
			session.pi.appendUsage({
				kind: USAGE_KIND,
				provider: model.provider,
				model: model.id,
				usage,
				note: `review ${id}`,
			});
		}
	}
}

function reviewState(session: Session, jobs: Job[]): string {
	const live = jobs.filter((job) => job.kind !== "past");
	if (live.some((job) => job.claimed)) return "reviewing";
	if (live.some((job) => job.attempts > 0)) return "review failed, will retry";
	if (live.length > 0) return "review waiting";
	const last = reviewsOf(session).findLast((review) => review.outcome !== "skipped");
	return last?.outcome === "failed" ? "review failed" : "";
}

export function showStatus(session: Session, jobs: Job[]): void {
	if (!session.ctx.hasUI) return;
	const off = isOff(session.situation);
	const pending =
		off || !session.settings.approval
			? []
			: session.store
					.readable()
					.flat()
					.filter((entry) => isPending(entry) && appliesTo(entry, session.project));
	const past = jobs.filter((job) => job.kind === "past").length;
	const parts = [
		session.paused && "paused",
		session.switches.write && reviewState(session, jobs),
		session.switches.write && past > 0 && `learning, ${count(past, "review")} to go`,
		pending.length > 0 && `${pending.length} pending`,
	].filter(Boolean);
	const status = parts.length > 0 ? `hindsight: ${parts.join(" · ")}` : undefined;
	if (status !== session.status) session.ctx.ui.setStatus("hindsight", status);
	session.status = status;
}
