/** `/hindsight learn`: reviews of the sessions that came before we did. */

import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import {
	migrateSessionEntries,
	parseSessionEntries,
	type SessionEntry,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { describe } from "../base/errors.ts";
import { identifyProject } from "../base/project.ts";
import { count, sum, takeWithin } from "../base/strings.ts";
import { DAY } from "../base/time.ts";
import { turnOutcomes } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Job } from "../review/job-files.ts";
import { enqueue } from "../review/parent/scheduler.ts";
import { clipStep, isWorthReviewing } from "../review/steps.ts";
import { type Moment, momentsOf } from "../transcript/transcript.ts";
import type { Command, Invocation } from "./invocation.ts";

const DEFAULT_DAYS = 30;
const JOB_CHARACTERS = 30_000;
const CHARACTERS_PER_TOKEN = 3.5;
/** The system prompt, the tools, the outline and the answer. */
const TOKENS_PER_REVIEW = 2500;

interface Backlog {
	session: string;
	conversation: Moment[];
	portions: Moment[][];
}

/** A fork copies its parent's entries with their ids and times, so this names a turn across sessions. */
function keyOf({ id, at }: Moment): string {
	return `${id}@${at}`;
}

function sizeOf(moment: Moment): number {
	return sum(moment.steps.map((step) => clipStep(step).text.length + 10));
}

/** Not through `SessionManager.open`, which may rewrite an old file. */
function readSession(path: string): { entries: SessionEntry[]; branch: SessionEntry[] } {
	const lines = parseSessionEntries(readFileSync(path, "utf8"));
	migrateSessionEntries(lines);
	const entries = lines.filter((entry) => entry.type !== "session");
	const byId = new Map(entries.map((entry) => [entry.id, entry]));
	const branch = new Set<SessionEntry>();
	for (let entry = entries.at(-1); entry && !branch.has(entry); entry = byId.get(entry.parentId ?? ""))
		branch.add(entry);
	return { entries, branch: [...branch].reverse() };
}

function portionsOf(moments: Moment[]): Moment[][] {
	const portions: Moment[][] = [];
	for (let rest = moments; rest.length > 0; ) {
		const length = Math.max(1, takeWithin(rest, JOB_CHARACTERS, sizeOf).length);
		portions.push(rest.slice(0, length));
		rest = rest.slice(length);
	}
	return portions.filter((portion) => isWorthReviewing(portion.flatMap((moment) => moment.steps)));
}

/** Oldest first, so that a later change of mind replaces the earlier lesson. */
async function findBacklog(session: Session, since: number): Promise<Backlog[]> {
	const { ctx, project, settings, desk } = session;
	const found = [
		...(await SessionManager.listAll()),
		...(await SessionManager.listAll(ctx.sessionManager.getSessionDir())),
	];
	const isHere = (cwd: string): boolean =>
		existsSync(cwd) && identifyProject(cwd, settings.projectScope).name === project.name;
	const infos = [...new Map(found.map((info) => [info.path, info])).values()]
		.filter((info) => info.modified.getTime() >= since && isHere(info.cwd))
		.sort((a, b) => a.created.getTime() - b.created.getTime());

	const taken = new Set([...desk.pastTurns.read().flat(), ...desk.jobs().flatMap((job) => job.turns ?? [])]);
	return infos.flatMap((info) => {
		try {
			const { entries, branch } = readSession(info.path);
			const outcomes = turnOutcomes(entries);
			const all = momentsOf(branch);
			// A turn that we watched and did not settle belongs to its own session, which may still be running.
			const isOpen = ({ id, witnessed }: Moment): boolean =>
				outcomes.get(id) === "deferred" || (!outcomes.has(id) && !witnessed);
			const open = all.filter((moment) => isOpen(moment) && moment.at >= since && !taken.has(keyOf(moment)));
			for (const moment of all) taken.add(keyOf(moment));
			const conversation = all.filter(({ id }) => outcomes.get(id) !== "private");
			return [{ session: info.id, conversation, portions: portionsOf(open) }].filter(
				({ portions }) => portions.length > 0,
			);
		} catch (error) {
			session.warn(`${info.path} was left out: ${describe(error)}`);
			return [];
		}
	});
}

function queued(session: Session): Job[] {
	return session.dispatcher.jobs().filter((job) => job.kind === "past");
}

/** A one-shot Pi has no later moment at which to start the next review, so it stays until they are done. */
async function seeThrough(call: Invocation): Promise<string> {
	const { session } = call;
	for (let reported = 0; queued(session).length > 0; await sleep(200)) {
		const left = queued(session);
		if (
			left.some((job) => job.attempts > 0 && !job.claimed) ||
			session.dispatcher.isOverBudget() ||
			session.host.isSubagent
		) {
			return `Stopped with ${count(left.length, "review")} to go. See /hindsight log. The next Pi in this project goes on.`;
		}
		if (left.length !== reported) await call.say(`${count(left.length, "review")} to go`);
		reported = left.length;
		await session.dispatcher.dispatch();
	}
	return "Done. /hindsight log shows what was learned.";
}

async function learn(call: Invocation): Promise<string> {
	const { session } = call;
	session.requireWritable();
	if (call.text === "cancel") {
		const jobs = queued(session);
		for (const job of jobs) session.desk.queue.remove(job.id);
		return `Cancelled ${count(jobs.length, "review")}. /hindsight learn goes on from there.`;
	}
	const days = call.text ? Number(call.text) : DEFAULT_DAYS;
	if (!(days > 0)) throw new Error("Usage: /hindsight learn [days | cancel]");
	const backlog = await findBacklog(session, Date.now() - days * DAY);
	const portions = backlog.flatMap((past) => past.portions);
	if (portions.length === 0 && queued(session).length === 0)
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
			await enqueue(session, portion, past.conversation, {
				kind: "past",
				session: past.session,
				turns: portion.map(keyOf),
				requested: true,
			});
			await sleep(0);
		}
	}
	if (!session.ctx.hasUI) return seeThrough(call);
	return `Learning in the background: ${count(queued(session).length, "review")} to go. Stop with /hindsight learn cancel.`;
}

export const LEARN_COMMAND: Command = {
	name: "learn",
	usage: "[days | cancel] [--yes]",
	help: `Review this project's past sessions, of the last ${DEFAULT_DAYS} days by default`,
	flags: ["--yes"],
	complete: (words) => (words.length === 0 ? ["7", "30", "cancel"] : []),
	run: learn,
};
