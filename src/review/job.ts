/** A review that is still to be done: its kinds, and the states that it can be in. */

import { isRunning } from "../base/processes.ts";
import type { Project } from "../base/project.ts";
import { hash } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import type { Switches } from "../core/switches.ts";
import type { Conversation } from "./conversation.ts";

/** The wait before each retry. A job that fails after the last of them is given up. */
export const BACKOFF_SECONDS = [5, 30, 300, 3600];
/** For this long a new job is left to the Pi that wrote it, which has the right environment for it. */
const RESERVED_MS = 60_000;

const DIGEST_LIMIT = 60_000;
/** The system prompt, the tools, the stored entries and the answer. */
const RESERVED_TOKENS = 5000;
const CHARACTERS_PER_TOKEN = 2.5;

/** How many characters a job may give a model to read. */
export function budgetFor(model: { contextWindow: number } | undefined, limit: number = DIGEST_LIMIT): number {
	return Math.min(Math.max(((model?.contextWindow || 32_000) - RESERVED_TOKENS) * CHARACTERS_PER_TOKEN, 4000), limit);
}

export interface ModelChoice {
	provider: string;
	id: string;
}

/** What a new job of any kind is given. */
interface JobSettings {
	session: string;
	project: Project;
	model: ModelChoice;
	/** The session's key came from `--api-key`. It is never stored, so only a Pi that was given one can run the job. */
	needsKey?: boolean;
	/** The user asked for it, so it runs with `autoReflect` off too. */
	requested?: boolean;
	/** The steps of a job are clipped, so quotes and checks are tested against this file and those beside it. */
	sessionFile?: string;
	/** The reviewer is to write the day's journal too. Only notebooks/ knows what this holds. */
	journal?: object;
	/** The run's changes, for watched rules. Only watch/ knows what this holds. */
	watch?: object;
	/** What a `rules` job reads. Only rules/ knows what this holds. */
	reading?: object;
	/** The id of the lesson that an `arm` job is about. */
	lesson?: string;
	/** Jobs with different tags are never merged into one review. */
	batchTag?: string;
}

/** A job that learns holds turns. The others make proposals, most often for a command that waits. */
export type Task =
	| ({ kind: LearningKind } & Conversation)
	| ({ kind: Exclude<Kind, LearningKind>; steps?: never; turns?: never } & Pick<
			Conversation,
			"instructions" | "focus"
	  >);

export type Errand = Exclude<Task, Conversation> & Pick<JobSettings, "reading" | "batchTag">;

export type NewJob = Task & JobSettings;

export type Job = NewJob & {
	id: string;
	created: number;
	/** The Pi that wrote it. */
	pid: number;
	attempts: number;
	notBefore: number;
	/** Set while a reviewer works on it. If none does, that reviewer crashed. */
	claimed?: boolean;
	/** How many attempts may have overflowed the model's window. Each halves the budget of the next. */
	overflows?: number;
};

/** What a digest can be made of. child/message.ts writes each. */
export type DigestPart =
	| "rules"
	| "instructions"
	| "related instructions"
	| "instruction file"
	| "conversation"
	| "related lessons"
	| "all lessons"
	| "new preferences"
	| "watched rules"
	| "journal"
	| "focus"
	| "closing"
	| "check";

interface JobKind {
	/** The reviewer's system prompt, as a file of prompts/. */
	prompt: string;
	/** What it reads, in this order. */
	digest: DigestPart[];
	/** If this part is empty by the time of the review, no request is made. */
	subject?: DigestPart;
	tools: string[];
	/** It saves lessons while nobody waits, so it is retried and its failures become notices. */
	learns: boolean;
	/** One of many from old sessions. Any Pi in the project runs them, one at a time, which leaves a slot for live work. */
	backlog?: boolean;
	/** Any call of a tool is all the answer that it needs. */
	endsAtFirstCall?: boolean;
}

const REVIEW = {
	prompt: "reviewer",
	digest: [
		"rules",
		"conversation",
		"related instructions",
		"related lessons",
		"watched rules",
		"journal",
		"focus",
		"closing",
	],
	tools: ["learn_pattern", "amend_lesson", "retire_lesson", "recall", "rate_pattern"],
	learns: true,
} satisfies JobKind;

const TABLE = {
	/** New turns of a live session. */
	review: { ...REVIEW, tools: [...REVIEW.tools, "report_breach"] },
	/** Turns of an old session, for `/hindsight learn`. */
	past: { ...REVIEW, backlog: true },
	/** A check for what was typed after `/hindsight prefer`. It has no turns. */
	arm: {
		prompt: "arm",
		digest: ["rules", "new preferences"],
		subject: "new preferences",
		tools: ["amend_lesson"],
		learns: true,
	},
	/** The stored lessons, for `/hindsight tidy`. */
	tidy: { prompt: "tidy", digest: ["rules", "instructions", "all lessons"], tools: ["propose_change"], learns: false },
	/** Sections of an instruction file, for `/hindsight rules`. */
	rules: {
		prompt: "rules",
		digest: ["rules", "instruction file"],
		subject: "instruction file",
		tools: ["propose_check", "note_rules"],
		learns: false,
	},
	/** A test of the connection, for `/hindsight doctor`. */
	check: { prompt: "reviewer", digest: ["check"], tools: ["recall"], learns: false, endsAtFirstCall: true },
} satisfies Record<string, JobKind>;

type Kind = keyof typeof TABLE;
type LearningKind = { [Name in Kind]: (typeof TABLE)[Name]["learns"] extends true ? Name : never }[Kind];

export const JOB_KINDS: Record<Kind, JobKind> = TABLE;

export function hasConversation(job: Job): job is Job & Conversation {
	return JOB_KINDS[job.kind].learns;
}

export function isBacklog(job: Job): boolean {
	return JOB_KINDS[job.kind].backlog ?? false;
}

export function modelName({ provider, id }: ModelChoice): string {
	return `${provider}/${id}`;
}

/** Jobs with the same key can be merged into one review. */
export function batchKeyOf(job: Job): string {
	return hash([job.kind, job.session, modelName(job.model), job.project.name, job.batchTag].join("\n"));
}

/** What the Pi that looks at a job is able to do. */
export interface Runner {
	session: string;
	switches: Switches;
	isSubagent: boolean;
	unattended: boolean;
	isOverBudget: boolean;
	/** Why the store cannot be read, if it cannot. */
	storeFault?: string;
	hasKey(provider: string): boolean;
}

export type JobState =
	| { name: "running" | "ready" }
	/** Another Pi is about to start it. */
	| { name: "reserved" }
	/** `failed` ends with time. The others last until the user does what `why` says. */
	| { name: "failed" | "blocked" | "over budget"; why: string };

export interface JobWithState {
	job: Job;
	state: JobState;
}

function whyBlocked(job: Job, runner: Runner): string | undefined {
	if (!runner.switches.write) return "Hindsight is paused, off or read-only here, or cannot read its settings.";
	if (runner.storeFault) return runner.storeFault;
	if (runner.isSubagent) return "A subagent starts no reviews. Run this in your own Pi.";
	const isForAnyPi = job.requested && (job.session === runner.session || isBacklog(job));
	if (runner.unattended && !isForAnyPi) return "A Pi with --no-session does not review other sessions.";
	if (!job.requested && !runner.switches.review) return "autoReflect is off. Turn it on with /hindsight config toggle.";
	if (job.needsKey && !runner.hasKey(job.model.provider)) {
		return `The key for ${job.model.provider} came from --api-key and was not stored. Start Pi with the same --api-key, or choose another model with /hindsight config set-model.`;
	}
	return undefined;
}

export function jobState(job: Job, runner: Runner): JobState {
	if (job.claimed) return { name: "running" };
	const why = whyBlocked(job, runner);
	if (why) return { name: "blocked", why };
	if (runner.isOverBudget) {
		return {
			name: "over budget",
			why: "Today's review tokens are spent. Wait until tomorrow, or raise dailyReviewTokens.",
		};
	}
	if (job.notBefore > Date.now())
		return { name: "failed", why: `It failed, and is retried at ${localTime(job.notBefore)}.` };
	const isFresh = job.attempts === 0 && Date.now() - job.created < RESERVED_MS;
	return { name: isFresh && job.pid !== process.pid && isRunning(job.pid) ? "reserved" : "ready" };
}
