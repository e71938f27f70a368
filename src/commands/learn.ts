/** `/hindsight learn`: reviews of the sessions that came before we did. */

import { existsSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type SessionInfo, SessionManager } from "@earendil-works/pi-coding-agent";
import { describe } from "../base/errors.ts";
import { lastOfEach } from "../base/objects.ts";
import { isRunning } from "../base/processes.ts";
import { isRepository } from "../base/project.ts";
import { count, oneLine, sum } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import { belongsToProject } from "../core/project-folders.ts";
import type { Session } from "../core/session.ts";
import { isBacklog, type JobWithState } from "../review/job.ts";
import type { TurnSource } from "../review/parent/scheduler.ts";
import { clipStep, isWorthReviewing, portionsWithin } from "../review/steps.ts";
import { readSessionFile } from "../transcript/session-file.ts";
import { stepsOf, type Turn } from "../transcript/turns.ts";
import type { Command, Features, Invocation } from "./invocation.ts";

const DEFAULT_DAYS = 30;
const GONE_LISTED = 5;
const JOB_CHARACTERS = 30_000;
const CHARACTERS_PER_TOKEN = 3.5;
/** The system prompt, the tools, the outline and the answer. */
const TOKENS_PER_REVIEW = 2500;

interface Backlog {
	source: TurnSource;
	portions: Turn[][];
}

function sizeOf(turn: Turn): number {
	return sum(turn.steps.map((step) => clipStep(step).text.length + 10));
}

async function sessionsSince({ ctx }: Session, since: number): Promise<SessionInfo[]> {
	const [usual, own] = [
		await SessionManager.listAll(),
		await SessionManager.listAll(ctx.sessionManager.getSessionDir()),
	];
	return lastOfEach([...usual, ...own], ({ path }) => path).filter(({ modified }) => modified.getTime() >= since);
}

/** Git keeps no trace of a removed worktree, so only the user knows whether such a folder was one. */
function goneFolders(session: Session, others: SessionInfo[]): string | undefined {
	const isGone = (cwd: string): boolean => isAbsolute(cwd) && !existsSync(cwd);
	const gone = [...new Set(others.map(({ cwd }) => cwd))].filter(isGone);
	if (gone.length === 0 || !isRepository(session.project)) return undefined;
	const isNamedAlike = (cwd: string): number => Number(cwd.includes(basename(session.project.root)));
	const listed = gone.sort((a, b) => isNamedAlike(b) - isNamedAlike(a)).slice(0, GONE_LISTED);
	return [
		`Sessions in ${count(gone.length, "folder that is", "folders that are")} gone were left out. If one was a worktree of this project: /hindsight project link <folder>`,
		...listed.map((cwd) => `  ${oneLine(cwd)}`),
	].join("\n");
}

/** Oldest first, so that a later change of mind replaces the earlier lesson. */
function findBacklog(
	{ session, transcript, scheduler, dispatcher: { queue } }: Features,
	sessions: SessionInfo[],
	since: number,
): Backlog[] {
	const infos = sessions.toSorted((a, b) => a.created.getTime() - b.created.getTime());
	const states = queue.turnStates();
	const running = scheduler.unsettledRuns().filter((run) => isRunning(run.pid));
	return infos.flatMap((info) => {
		try {
			const { turns } = readSessionFile(info.path, transcript.mask);
			// A turn that we watched and did not settle belongs to a Pi that is still running, or that was killed.
			const wasKilled = (turn: Turn): boolean =>
				turn.isPublic && turn.at >= info.created.getTime() && !running.some((run) => run.session === info.id);
			const isOpen = (turn: Turn): boolean =>
				turn.outcome === "deferred" || (!turn.outcome && (!turn.witnessed || wasKilled(turn)));
			const isDue = (turn: Turn): boolean => (states.has(turn.at) ? states.get(turn.at) === "given up" : isOpen(turn));
			const due = turns.filter((turn) => turn.at >= since && isDue(turn));
			// A fork has copies of these turns.
			for (const { at } of turns) states.set(at, "queued");
			const portions = portionsWithin(due, JOB_CHARACTERS, sizeOf).filter((some) => isWorthReviewing(stepsOf(some)));
			return portions.length > 0
				? [{ source: { session: info.id, sessionFile: info.path, cwd: info.cwd }, portions }]
				: [];
		} catch (error) {
			session.warn(`${info.path} was left out: ${describe(error)}`);
			return [];
		}
	});
}

function queued({ features }: Invocation): JobWithState[] {
	return features.dispatcher.jobs().filter(({ job }) => isBacklog(job));
}

/** A one-shot Pi has no later chance to start the next review, so it stays until they are done or cannot go on. */
async function waitForBacklog(call: Invocation): Promise<string> {
	for (let reported = 0; ; await sleep(200)) {
		await call.features.dispatcher.dispatch();
		const states = queued(call).map(({ state }) => state);
		if (states.length === 0) return "Done. /hindsight log shows what was learned.";
		const next = states.find((state) => state.name !== "blocked") ?? states[0];
		if (next && "why" in next) {
			return `Stopped with ${count(states.length, "review")} to go. ${next.why}\nSee /hindsight log. The next Pi in this project goes on when it can.`;
		}
		if (states.length !== reported) await call.say(`${count(states.length, "review")} to go`);
		reported = states.length;
	}
}

async function learn(call: Invocation): Promise<string> {
	const { session } = call;
	session.requireWritable();
	if (call.text === "cancel") {
		const jobs = queued(call);
		for (const { job } of jobs) call.features.dispatcher.queue.files.remove(job.id);
		return `Cancelled ${count(jobs.length, "review")}. /hindsight learn goes on from there.`;
	}
	const days = call.text ? Number(call.text) : DEFAULT_DAYS;
	if (!(days > 0)) throw new Error("Usage: /hindsight learn [days | cancel]");
	const since = Date.now() - days * DAY;
	const isHere = belongsToProject(session);
	const { here = [], others = [] } = Object.groupBy(await sessionsSince(session, since), ({ cwd }) =>
		isHere(cwd) ? "here" : "others",
	);
	const leftOut = goneFolders(session, others);
	if (leftOut) await call.say(leftOut);
	const backlog = findBacklog(call.features, here, since);
	const portions = backlog.flatMap((past) => past.portions);
	if (portions.length === 0 && queued(call).length === 0)
		return `No session of the last ${count(days, "day")} has turns left to review.`;
	if (portions.length > 0) {
		const tokens = Math.round(
			sum(portions.flat().map(sizeOf)) / CHARACTERS_PER_TOKEN + portions.length * TOKENS_PER_REVIEW,
		);
		const estimate = `That is ${count(portions.length, "review")} and about ${count(tokens, "token")}, within dailyReviewTokens.`;
		if (!(await call.confirm(`Learn from ${count(backlog.length, "past session")}?`, estimate)))
			return "Nothing was started.";
	}
	for (const past of backlog) {
		for (const portion of past.portions) {
			call.features.scheduler.queuePast(past.source, portion);
			await sleep(0);
		}
	}
	if (!session.ctx.hasUI) return waitForBacklog(call);
	return `Learning in the background: ${count(queued(call).length, "review")} to go. Stop with /hindsight learn cancel.`;
}

export const LEARN_COMMAND: Command = {
	name: "learn",
	args: "[days | cancel]",
	help: `Review this project's past sessions, of the last ${DEFAULT_DAYS} days by default`,
	flags: ["--yes"],
	complete: (words) => (words.length === 0 ? ["7", "30", "cancel"] : []),
	run: learn,
};
