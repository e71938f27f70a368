/** The commands about reviews: what they did, and running one now. */

import { maskSecrets } from "../base/secrets.ts";
import { count, oneLine } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import { mark, turnOutcomes } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { applyTidying, type Tidying, tidiable } from "../learn/tidy.ts";
import { type Job, modelName } from "../review/job-files.ts";
import { costOf, type Review, tokensOf } from "../review/log.ts";
import { reviewerModel } from "../review/parent/models.ts";
import { enqueue, reviewableMoments, unreviewed } from "../review/parent/scheduler.ts";
import { shownIn } from "../transcript/transcript.ts";
import type { Command, Invocation } from "./invocation.ts";

const LOG_LENGTH = 15;
/** What `review` reads again when every turn has been reviewed already. */
const RECENT_MOMENTS = 40;
const OUTCOMES = {
	saved: "saved",
	nothing: "nothing to save",
	skipped: "skipped, only a pleasantry",
	failed: "failed",
};

function describeReview(review: Review): string {
	const outcome =
		review.kind === "check" || review.kind === "tidy"
			? `${review.kind}, ${review.cause ? "failed" : "done"}`
			: OUTCOMES[review.outcome];
	const cost =
		review.model &&
		`${modelName(review.model)} · ${count(tokensOf([review]), "token")} · $${costOf([review]).toFixed(4)}`;
	const heading = [`${localTime(review.at)} ${outcome}`, cost].filter(Boolean).join(" · ");
	return [heading, ...review.changes, review.cause].filter(Boolean).join("\n  ");
}

function log(call: Invocation): string {
	const { desk, project, dispatcher } = call.session;
	const reviews = desk.log.read().filter((review) => call.has("--all") || project.names.includes(review.project));
	const waiting = dispatcher.jobs().length;
	const lines = reviews.slice(call.has("--all") ? 0 : -LOG_LENGTH).map(describeReview);
	return [
		...(lines.length > 0 ? lines : ["No reviews yet."]),
		...(waiting > 0 ? [`${count(waiting, "job")} in the queue.`] : []),
	].join("\n");
}

/** Runs a job that has no turns, and waits for its outcome. */
export function askReviewer(session: Session, kind: Job["kind"]): Promise<Review> {
	session.requireWritable();
	const job = session.desk.queue.add({
		kind,
		session: session.id,
		project: session.project,
		model: reviewerModel(session),
		requested: true,
	});
	return session.dispatcher.outcomeOf(job);
}

async function reviewNow(call: Invocation): Promise<string> {
	const { session } = call;
	session.requireWritable();
	const conversation = reviewableMoments(session);
	const outcomes = turnOutcomes(session.ctx.sessionManager.getEntries());
	const open = new Set(unreviewed(session).map((moment) => moment.id));
	const fresh = conversation.filter(({ id }) => open.has(id) || outcomes.get(id) === "deferred");
	const moments = fresh.length > 0 ? fresh : conversation.slice(-RECENT_MOMENTS);
	if (moments.length === 0) return "There is nothing to review in this session yet.";
	const fields = {
		requested: true,
		focus: maskSecrets(oneLine(call.text)),
		final: session.ctx.isIdle(),
		shown: shownIn(session).ids(),
	};
	await enqueue(session, moments, conversation, fields);
	mark(session.pi, "hindsight-turns", { ids: moments.map((moment) => moment.id), outcome: "queued" });
	await session.dispatcher.dispatch();
	return `Reviewing ${fresh.length > 0 ? "the new turns" : "the latest turns again"} in the background.`;
}

function describeTidying(session: Session, { action, ids, reason, summary, detail }: Tidying): string {
	const old = ids.map((id) => `- ${session.catalog.find(id)?.summary ?? "(gone)"} (${id})`);
	return [...old, ...(action === "merge" ? [`+ ${summary}`, detail && `  ${detail}`] : []), `Why: ${reason}`]
		.filter(Boolean)
		.join("\n");
}

async function tidy(call: Invocation): Promise<string> {
	const { session } = call;
	if (tidiable(session.catalog.entries()).length === 0) return "There are no learned patterns to tidy.";
	await call.say("The reviewer is reading this project's patterns…");
	const { proposals = [], cause } = await askReviewer(session, "tidy");
	if (cause && proposals.length === 0) throw new Error(`The reviewer failed: ${cause}`);
	if (proposals.length === 0) return "The reviewer found nothing to tidy.";
	if (!session.ctx.hasUI && !call.has("--yes")) {
		const shown = proposals.map((proposal) => `${proposal.action}\n${describeTidying(session, proposal)}`);
		return [
			...shown,
			"Nothing was changed. Choose among them in the TUI, or add --yes to apply all that it proposes.",
		].join("\n\n");
	}
	const accepted: Tidying[] = [];
	for (const [index, proposal] of proposals.entries()) {
		const title = `${proposal.action === "merge" ? "Merge these" : "Retire this"}? (${index + 1} of ${proposals.length})`;
		if (await call.confirm(title, describeTidying(session, proposal))) accepted.push(proposal);
	}
	return session.store.change({ session: session.id }, (draft) => {
		for (const proposal of accepted) applyTidying(proposal, session.catalog.entries(), draft);
		return draft.notes.join("\n") || "Nothing was changed.";
	});
}

export const REVIEW_COMMANDS: Command[] = [
	{ name: "log", usage: "[--all]", help: "What each review did and cost", flags: ["--all"], run: log },
	{ name: "review", usage: "[focus]", help: "Review this session now", run: reviewNow },
	{ name: "tidy", help: "Have merges and retirements proposed", flags: ["--yes"], run: tidy },
];
