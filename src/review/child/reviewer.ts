/** The core in a forked reviewer: what the model is asked, and what its tools work on. */

import { join } from "node:path";
import { describe, Refusal } from "../../base/errors.ts";
import { realTarget } from "../../base/files.ts";
import { readStoreText } from "../../base/legacy-encodings.ts";
import { lazily, promptFile } from "../../base/package.ts";
import type { Project } from "../../base/project.ts";
import { isRepository, pathWithin, repositoryRoot } from "../../base/project.ts";
import { createMask, safeText } from "../../base/secrets.ts";
import { clip, indentContinuation, oneLine, takeWithin } from "../../base/strings.ts";
import { localDay } from "../../base/time.ts";
import { Core } from "../../core/core.ts";
import { cleanCheck } from "../../learn/arming.ts";
import type { CheckToTry, LearningContext } from "../../learn/context.ts";
import type { Tidying } from "../../learn/tidy.ts";
import { checkTidying } from "../../learn/tidy.ts";
import { renderItems } from "../../recall/block.ts";
import type { Check } from "../../store/check.ts";
import type { Origin } from "../../store/history.ts";
import { neighbouringTurns } from "../../transcript/session-file.ts";
import { stepsOf, typedIn } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";
import type { Job } from "../job.ts";
import { hasConversation, isBacklog, JOB_KINDS } from "../job.ts";
import type { Launch } from "../launch.ts";
import { KEY_VARIABLE } from "../launch.ts";
import { ReviewQueue } from "../queue.ts";
import { Attempt } from "./attempt.ts";
import type { Digest } from "./digest.ts";
import {
	briefConversation,
	digestText,
	earlierWords,
	fromRoot,
	joinSections,
	section,
	wholeConversation,
} from "./digest.ts";
import { Material } from "./material.ts";
import { describeLessons, lessonsToTidy, nearestEntries, nearestForgotten } from "./stored-lessons.ts";

const RULES_LIMIT = 8000;
const LISTED_LIMIT = 3000;
const MAX_SHOWN = 12;

export class Reviewer extends Core {
	readonly attempt: Attempt;
	readonly mayWrite = true;
	#material?: Material;
	#stableBlocks: string[] = [];
	/** The ids of the lessons that the model has been shown. */
	readonly seen = new Set<string>();

	constructor(launch: Launch) {
		super();
		this.attempt = new Attempt(new ReviewQueue(this.store), launch, this.settings);
	}

	/** The oldest of the jobs that this review covers. They share their kind, session, project and model. */
	get job(): Job {
		const [job] = this.attempt.jobs;
		if (!job) throw new Error("The review has not begun.");
		return job;
	}

	get #conversations(): Conversation[] {
		return this.attempt.jobs.filter(hasConversation);
	}

	get origin(): Required<Pick<Origin, "session" | "jobs">> {
		return { session: this.job.session, jobs: this.attempt.jobs.map(({ id }) => id) };
	}

	protected identifyProject(): Project {
		const { project } = this.job;
		const start = this.#conversations[0]?.cwd;
		if (!start) return project;
		// A past session may have started in another subfolder than the Pi that queued it, or in another worktree.
		const cwd = realTarget(start);
		const worktree = isRepository(project) ? repositoryRoot(cwd) : undefined;
		return { ...project, cwd: join(project.root, pathWithin(worktree ?? project.root, cwd) ?? "") };
	}

	/** The session warns the user of the same things, so here they only go to stderr. */
	warn(message: string): void {
		console.error(message);
	}

	/** For a fault that does not fail the review. */
	readonly report = (error: unknown): void => {
		this.attempt.queue.notices.post({ project: this.project.name, level: "warning", text: describe(error) });
	};

	get material(): Material {
		this.#material ??= new Material(this.#conversations, createMask(process.env, [process.env[KEY_VARIABLE] ?? ""]));
		return this.#material;
	}

	async #tryCheck(candidate: CheckToTry): Promise<string | undefined> {
		const { tryOnRecording } = await lazily(() => import("../../checks/calls.ts"));
		const { root } = this.project;
		const cwd = this.#conversations[0]?.cwd ?? root;
		return tryOnRecording(candidate, { steps: this.material.recorded, sessionFile: this.job.sessionFile, cwd, root });
	}

	/** Only the lessons of a finished run can be rated. */
	contextFor(purpose: "learning" | "rating"): LearningContext {
		const jobs = this.#conversations;
		const shown = new Set(jobs.filter((job) => purpose === "learning" || job.final).flatMap((job) => job.shown));
		const tryCheck: LearningContext["tryCheck"] = (candidate) => this.#tryCheck(candidate);
		return this.learningContext({
			origin: this.origin,
			source: "review",
			evidence: this.material.evidence,
			shown,
			tryCheck,
		});
	}

	async #checkFor({ ids }: Pick<Tidying, "ids">, given: unknown): Promise<Check> {
		try {
			const check = cleanCheck(given);
			const lesson = this.catalog.find(ids[0] ?? "");
			const fault = lesson && (await this.#tryCheck({ check, lesson }));
			if (fault) throw new Error(fault);
			return check;
		} catch (error) {
			throw new Refusal(`Not proposed. ${describe(error)}`, { cause: error });
		}
	}

	async propose(given: Omit<Tidying, "check"> & { check?: unknown }): Promise<void> {
		const tidying = {
			...given,
			check: given.action === "check" ? await this.#checkFor(given, given.check) : undefined,
		};
		const { result } = this.attempt;
		const earlier = result.proposals ?? [];
		if (earlier.some(({ ids }) => ids.some((id) => tidying.ids.includes(id)))) {
			throw new Refusal("Each lesson can be in one proposal only.");
		}
		result.proposals = [...earlier, checkTidying(tidying, this.catalog.entries(), this.project)];
	}

	#duties(): { prompt: string; section: string }[] {
		return this.plugins.flatMap((plugin) => plugin.reviewDuty?.() ?? []);
	}

	systemPrompt(): string {
		return [
			promptFile(JOB_KINDS[this.job.kind].prompt),
			promptFile("checks"),
			...this.#duties().map((duty) => duty.prompt),
		].join("\n\n");
	}

	/** The parts of the message that a provider can cache. */
	get stableBlocks(): string[] {
		return this.#stableBlocks;
	}

	async message(budget: number): Promise<string> {
		// A file that cannot be read fails the attempt now, before any token is spent.
		this.store.live();
		const { job } = this;
		if (job.kind === "check") return digestText("check");
		const rules = clip(safeText(readStoreText(this.store.path("REVIEW.md")) ?? "").trim(), RULES_LIMIT);
		const head = joinSections([
			section("rules", rules),
			section("instructions", job.instructions && `  ${indentContinuation(job.instructions)}`),
		]);
		if (job.kind === "tidy") {
			const lessons = lessonsToTidy(this.catalog, budget - head.length).map(
				(entry) => `${describeLessons([entry], this.project)}\n  saved: ${entry.created?.slice(0, 10) ?? "unknown"}`,
			);
			return joinSections([head, digestText("today", { day: localDay() }), section("lessons", lessons.join("\n"))]);
		}
		const { stable, rest } = this.#conversation(job, budget);
		this.#stableBlocks = stable.length > 0 && head ? [`${head}\n\n`, ...stable] : stable;
		const tail = [
			...(await this.#lessonSections()),
			...this.#duties().map((duty) => duty.section),
			section("focus", this.#conversations.findLast(({ focus }) => focus)?.focus),
			digestText("closing"),
		];
		return stable.length > 0
			? `${this.#stableBlocks.join("")}\n${joinSections([rest, ...tail])}`
			: joinSections([head, rest, ...tail]);
	}

	#conversation(job: Job & Conversation, budget: number): Digest {
		const { material } = this;
		const isWhole = (this.settings.reviewContext === "full" && !isBacklog(job)) || Array.isArray(job.earlier);
		if (isWhole) return wholeConversation(material, budget);
		const hasPrompt = material.steps.some((step) => step.role === "user");
		const start = material.steps[0]?.at ?? 0;
		// Sessions from before we were installed are read only when the user asks for it.
		const others = (hasPrompt ? neighbouringTurns(job.sessionFile, this.project.root, createMask()) : []).filter(
			(turn) => turn.isTalk && !turn.isAnswer && turn.at < start && (turn.outcome === "queued" || isBacklog(job)),
		);
		const earlier = earlierWords(material, stepsOf(others));
		// Whatever the digest gives as the user's words can be quoted.
		material.evidence.typed.unshift(...typedIn(earlier));
		const brief = briefConversation(material, earlier, budget, job.earlier as string | undefined);
		// The calls' relative paths start where Pi did, so the shortened ones have to start there too.
		return { stable: [], rest: fromRoot(brief, this.project.cwd ?? this.project.root) };
	}

	async #lessonSections(): Promise<string[]> {
		const jobs = this.#conversations;
		const { steps, deliveries } = this.material;
		const entries = this.catalog.entries();
		const changes = this.store.history.read().filter((change) => change.session === this.job.session);
		// What a failed attempt saved is put before the model, so that it is not saved again in other words.
		const ofThisJob = changes.filter((change) => change.jobs?.some((id) => this.origin.jobs.includes(id)));
		const saved = new Set(ofThisJob.flatMap((change) => change.steps.map((step) => step.id)));
		const near = new Set([
			...entries.filter((entry) => saved.has(entry.id)),
			...(await nearestEntries(steps, this.catalog, (text) => this.similarities(text))),
		]);

		const shownIds = new Set(jobs.flatMap((job) => job.shown));
		const listedIds = new Set(jobs.at(-1)?.listed);
		const inContext = entries.filter((entry) => shownIds.has(entry.id));
		const inFull = inContext.filter((entry) => !listedIds.has(entry.id)).slice(-MAX_SHOWN);
		const shown = inContext.filter((entry) => near.has(entry) || inFull.includes(entry));
		const isFinal = jobs.some((job) => job.final);
		// The list serves to rate a lesson, or to see that the user repeats one.
		const needsList = isFinal || steps.some((step) => step.role === "user");
		const listed = takeWithin(
			inContext.filter((entry) => needsList && !shown.includes(entry)),
			LISTED_LIMIT,
			(entry) => entry.summary.length + 25,
		);
		const known = [...near].filter((entry) => !shown.includes(entry));
		for (const entry of [...shown, ...known]) this.seen.add(entry.id);

		const history = { deliveries, evidence: changes.flatMap((change) => change.evidence ?? []) };
		const summaries = renderItems(listed.map((entry) => ({ ...entry, detail: "", quote: undefined })));
		const forgotten = nearestForgotten(steps, this.catalog).map((entry) => `- ${oneLine(safeText(entry.summary))}`);
		return [
			section("known", describeLessons(known, this.project)),
			section(
				isFinal ? "shown" : "shown so far",
				[describeLessons(shown, this.project, history), summaries].filter(Boolean).join("\n"),
			),
			section("forgotten", forgotten.join("\n")),
		];
	}
}
