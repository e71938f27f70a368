/** The commands about reviews: what they did, and running one now. */

import { safeText } from "../base/secrets.ts";
import { clip, count, joinLines, joinParagraphs, present } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import type { Session } from "../core/session.ts";
import { applyTidying, forTidying, type Tidying } from "../learn/tidy.ts";
import { JOB_KINDS, modelName } from "../review/job.ts";
import { costOf, type Review, tokensOf } from "../review/log.ts";
import { writeCheck } from "../store/check.ts";
import { type Command, type Invocation, UNCHANGED } from "./invocation.ts";

const LOG_LENGTH = 15;
const TIDY_INSTRUCTIONS_LIMIT = 12_000;
const TIDY_TITLES = { merge: "Merge these", retire: "Retire this", check: "Add this check" };
const OUTCOMES = {
	saved: "saved",
	refused: "refused",
	nothing: "nothing to save",
	skipped: "skipped, only a pleasantry",
	failed: "failed",
};

function outcomeOf({ kind, outcome, cause }: Review): string {
	if (kind === "agent") return `${OUTCOMES[outcome]}, from the agent`;
	return JOB_KINDS[kind].learns ? OUTCOMES[outcome] : `${kind}, ${cause ? "failed" : "done"}`;
}

function describeReview(review: Review): string {
	const cost =
		review.model &&
		`${modelName(review.model)} · ${count(tokensOf([review]), "token")} · $${costOf([review]).toFixed(4)}`;
	const heading = present(`${localTime(review.at)} ${outcomeOf(review)}`, cost).join(" · ");
	return present(heading, review.changes, review.cause).join("\n  ");
}

function log(call: Invocation): string {
	const { project } = call.session;
	const { dispatcher } = call.features;
	const reviews = dispatcher.queue.log
		.read()
		.filter((review) => call.has("--all") || project.names.includes(review.project));
	const waiting = dispatcher.jobs().length;
	const lines = reviews.slice(call.has("--all") ? 0 : -LOG_LENGTH).map(describeReview);
	return joinLines(
		lines.length > 0 ? lines : "No reviews yet.",
		waiting > 0 && `${count(waiting, "job")} in the queue.`,
	);
}

function reviewNow({ session, features, text }: Invocation): Promise<string> {
	session.requireWritable();
	return features.scheduler.reviewNow(text);
}

function describeTidying(session: Session, { action, ids, reason, summary, detail, check }: Tidying): string {
	const old = ids.map((id) => `- ${safeText(session.catalog.find(id)?.summary ?? "(gone)")} (${id})`);
	const merged = action === "merge" && [`+ ${summary}`, detail && `  ${detail}`];
	return joinLines(old, merged, check && `+ check: ${writeCheck(check)}`, `Why: ${reason}`);
}

async function tidy(call: Invocation): Promise<string> {
	const { session } = call;
	const { dispatcher, transcript } = call.features;
	if (forTidying(session.catalog.entries()).length === 0) return "There are no learned lessons to tidy.";
	await call.say("The reviewer is reading this project's lessons…");
	const instructions = clip(transcript.instructions, TIDY_INSTRUCTIONS_LIMIT);
	const { proposals = [], cause } = await dispatcher.ask({ kind: "tidy", instructions });
	if (cause && proposals.length === 0) throw new Error(`The reviewer failed: ${cause}`);
	if (proposals.length === 0) return "The reviewer found nothing to tidy.";
	if (!session.ctx.hasUI && !call.has("--yes")) {
		const shown = proposals.map((proposal) => `${proposal.action}\n${describeTidying(session, proposal)}`);
		const next = "Choose among them in the TUI, or add --yes to apply all that it proposes.";
		return joinParagraphs(shown, `${UNCHANGED} ${next}`);
	}
	const accepted: Tidying[] = [];
	for (const [index, proposal] of proposals.entries()) {
		const title = `${TIDY_TITLES[proposal.action]}? (${index + 1} of ${proposals.length})`;
		if (await call.confirm(title, describeTidying(session, proposal))) accepted.push(proposal);
	}
	return session.store.change({ session: session.id }, (draft) => {
		for (const proposal of accepted) applyTidying(proposal, session.catalog.entries(), draft);
		return draft.account || UNCHANGED;
	});
}

export const REVIEW_COMMANDS: Command[] = [
	{ name: "log", args: "[--all]", help: "What each review did and cost", flags: ["--all"], run: log },
	{ name: "review", args: "[focus]", help: "Review this session now", run: reviewNow },
	{ name: "tidy", help: "Have merges and retirements proposed", flags: ["--yes"], run: tidy },
];
