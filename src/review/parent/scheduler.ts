/** When turns are handed to the reviewer. */

import { createMask } from "../../base/secrets.ts";
import { clip, printable } from "../../base/strings.ts";
import type { Host } from "../../core/core.ts";
import { mark, turnOutcomes } from "../../core/marks.ts";
import type { Session } from "../../core/session.ts";
import { openNotekeeper } from "../../notebooks/plugin.ts";
import { type Moment, momentsOf, shownIn } from "../../transcript/transcript.ts";
import type { Job } from "../job-files.ts";
import { isQuotable, isWorthReviewing, outline, prepareStep, type Step } from "../steps.ts";
import { reviewerModel, runtimeKey } from "./models.ts";

const OUTLINE_STEPS = 40;
const QUOTABLE_PROMPTS = 5;
const INSTRUCTIONS_LIMIT = 3000;

/** The current branch without the turns that the user kept from us. */
export function reviewableMoments(session: Session): Moment[] {
	const { sessionManager } = session.ctx;
	const outcomes = turnOutcomes(sessionManager.getEntries());
	return momentsOf(sessionManager.getBranch(), (id) => outcomes.get(id) !== "private");
}

/** Turns from before a fork belong to its parent, and those from before we were installed to `/hindsight learn`. */
export function unreviewed(session: Session): Moment[] {
	const { sessionManager } = session.ctx;
	const outcomes = turnOutcomes(sessionManager.getEntries());
	const isOurs = (moment: Moment): boolean =>
		!session.inherited.has(moment.id) || (moment.witnessed && moment.at >= session.began);
	return momentsOf(sessionManager.getBranch(), (id) => !outcomes.has(id)).filter(isOurs);
}

/** Writes the job for `moments`, which lie within `conversation`. */
export async function enqueue(
	session: Session,
	moments: Moment[],
	conversation: Moment[],
	fields: Partial<Job>,
): Promise<Job> {
	const model = reviewerModel(session);
	const key = await runtimeKey(session.ctx, model.provider);
	const mask = createMask(process.env, key ? [key] : []);
	const whole = session.settings.reviewContext === "full" && fields.kind !== "past";
	const prepare = (steps: Step[]): Step[] => steps.map((step) => prepareStep(step, mask, whole));
	const start = conversation.findIndex((moment) => moment.id === moments[0]?.id);
	const before = conversation.slice(0, Math.max(start, 0)).flatMap((moment) => moment.steps);
	const speech = before.filter((step) => !["call", "result", "error"].includes(step.role));
	// A question may follow a finished run. It never interrupts one, or holds up Pi's exit.
	const notebooks =
		fields.kind === "past"
			? {}
			: await (await openNotekeeper(session))?.forJob(fields.final === true && !session.leaving);
	return session.desk.queue.add({
		kind: "review",
		session: session.id,
		project: session.project,
		model,
		needsKey: key !== undefined,
		steps: prepare(moments.flatMap((moment) => moment.steps)),
		earlier: whole ? prepare(before) : outline(prepare(speech.slice(-OUTLINE_STEPS))),
		typedEarlier: prepare(speech.filter(isQuotable).slice(-QUOTABLE_PROMPTS)),
		instructions: clip(mask(printable(session.instructions)), INSTRUCTIONS_LIMIT),
		...notebooks,
		...fields,
	});
}

/** Settles every turn that is still open: queued, or marked with the reason why not. */
export async function handOver(session: Session, final: boolean): Promise<void> {
	const moments = unreviewed(session);
	if (moments.length === 0) return;
	const ids = moments.map((moment) => moment.id);
	const { review, write } = session.switches;
	if (!review) {
		const outcome = write && !session.situation.unattended ? "deferred" : "private";
		return mark(session.pi, "hindsight-turns", { ids, outcome });
	}
	if (!isWorthReviewing(moments.flatMap((moment) => moment.steps))) {
		mark(session.pi, "hindsight-turns", { ids, outcome: "trivial" });
		return session.desk.log.add({
			kind: "review",
			session: session.id,
			project: session.project.name,
			outcome: "skipped",
		});
	}
	await enqueue(session, moments, reviewableMoments(session), { final, shown: shownIn(session).ids() });
	mark(session.pi, "hindsight-turns", { ids, outcome: "queued" });
	await session.dispatcher.dispatch();
}

export function registerSchedule(host: Host): void {
	const { pi } = host;
	pi.on(
		"session_start",
		host.hook((_event, session) => session.dispatcher.start()),
	);
	pi.on(
		"turn_end",
		host.hook(async (event, session) => {
			const every = session.settings.reviewEvery;
			if (every === 0 || event.outcome !== "completed") return;
			const turns = unreviewed(session).filter((moment) => moment.isAnswer).length;
			if (turns >= every) await handOver(session, event.toolResults.length === 0);
		}),
	);
	// After an error Pi may retry, and after an abort the user's next words say what was wrong: both wait.
	pi.on(
		"agent_end",
		host.hook(async (event, session) => {
			const last = event.messages.findLast((message) => message.role === "assistant");
			if (last?.stopReason === "stop") await handOver(session, true);
		}),
	);
	pi.on(
		"agent_settled",
		host.hook((event, session) => (event.aborted ? undefined : handOver(session, true))),
	);
	pi.on(
		"session_before_compact",
		host.hook(async (event, session) => {
			if (!event.willRetry) await handOver(session, session.ctx.isIdle());
		}),
	);
	pi.on(
		"session_before_tree",
		host.hook(async (_event, session) => {
			await handOver(session, true);
		}),
	);
	pi.on(
		"session_shutdown",
		host.hook(async (event, session) => {
			session.leaving = true;
			try {
				if (event.reason !== "reload") await handOver(session, true);
			} finally {
				session.closed = true;
				session.sense.close();
			}
		}),
	);
}
