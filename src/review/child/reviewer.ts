/** The core in a forked reviewer: its jobs, and what its tools work on. */

import { join } from "node:path";
import { getAgentDir, loadProjectContextFiles, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { describe, Refusal } from "../../base/errors.ts";
import { realTarget } from "../../base/files.ts";
import { lazily, promptFile } from "../../base/package.ts";
import { pathWithin } from "../../base/paths.ts";
import { isRepository, type Project, repositoryRoot } from "../../base/project.ts";
import { createMask } from "../../base/secrets.ts";
import { joinParagraphs } from "../../base/strings.ts";
import { Core } from "../../core/core.ts";
import { type InstructionFile, instructionFiles } from "../../instructions/files.ts";
import { findRule } from "../../instructions/rules.ts";
import { type Amendment, amend } from "../../learn/amending.ts";
import { cleanCheck } from "../../learn/arming.ts";
import type { CheckToTry, LearningContext } from "../../learn/context.ts";
import type { Learned } from "../../learn/learner.ts";
import { checkTidying, type Tidying } from "../../learn/tidy.ts";
import type { Check } from "../../store/check.ts";
import type { Entry } from "../../store/entry.ts";
import type { Origin } from "../../store/history.ts";
import type { Conversation } from "../conversation.ts";
import { sentenceIn } from "../instructions.ts";
import { hasConversation, JOB_KINDS, type Job } from "../job.ts";
import { KEY_VARIABLE, type Launch } from "../launch.ts";
import { ReviewQueue } from "../queue.ts";
import { Attempt } from "./attempt.ts";
import { Material } from "./material.ts";

/** Work that another folder implements. Both texts are empty for a job that has none of it. */
export interface Duty {
	tools: ToolDefinition[];
	/** For the system prompt. */
	instructions?(): string;
	/** For the digest. */
	section(): string;
	finish?(): void;
}

type Duties = Record<"journal" | "watched rules" | "instruction file", Duty>;

export class Reviewer extends Core {
	readonly attempt: Attempt;
	readonly mayWrite = true;
	#material?: Material;
	#instructionFiles?: InstructionFile[];
	/** By the part of the digest that each writes. */
	readonly duties: Duties;
	/** The ids of the lessons that the model has been shown. */
	readonly seen = new Set<string>();

	constructor(launch: Launch, dutiesOf: (reviewer: Reviewer) => Duties) {
		super();
		this.attempt = new Attempt(new ReviewQueue(this.store), launch, this.settings);
		this.duties = dutiesOf(this);
	}

	/** The oldest of the jobs that this review covers. They share their kind, session, project and model. */
	get job(): Job {
		const [job] = this.attempt.jobs;
		if (!job) throw new Error("The review has not begun.");
		return job;
	}

	get conversations(): Conversation[] {
		return this.attempt.jobs.filter(hasConversation);
	}

	get origin(): Required<Pick<Origin, "session" | "jobs">> {
		return { session: this.job.session, jobs: this.attempt.jobs.map(({ id }) => id) };
	}

	protected identifyProject(): Project {
		const { project } = this.job;
		const start = this.conversations[0]?.cwd;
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
		this.#material ??= new Material(this.conversations, createMask(process.env, [process.env[KEY_VARIABLE] ?? ""]));
		return this.#material;
	}

	async #tryCheck(candidate: CheckToTry): Promise<string | undefined> {
		const { tryOnRecording } = await lazily(() => import("../../checks/trial.ts"));
		const { root } = this.project;
		const cwd = this.conversations[0]?.cwd ?? root;
		return tryOnRecording(candidate, { steps: this.material.recorded, sessionFile: this.job.sessionFile, cwd, root });
	}

	#findInstruction(quote: string): { sentence: string; root: string } | undefined {
		const { root, cwd = root } = this.project;
		const sentence = sentenceIn(this.job.instructions ?? "", quote);
		if (!sentence) return undefined;
		this.#instructionFiles ??= instructionFiles(loadProjectContextFiles({ cwd, agentDir: getAgentDir() }), root);
		return { sentence, root: this.#instructionFiles.find(({ text }) => findRule(text, sentence))?.root ?? root };
	}

	/** Only the lessons of a finished run can be rated. */
	contextFor(purpose: "learning" | "rating"): LearningContext {
		const jobs = this.conversations;
		const shown = new Set(jobs.filter((job) => purpose === "learning" || job.final).flatMap((job) => job.shown));
		const { origin, material } = this;
		return this.learningContext({
			origin,
			source: "review",
			evidence: material.evidence,
			shown,
			tryCheck: (candidate) => this.#tryCheck(candidate),
			findInstruction: (quote) => this.#findInstruction(quote),
		});
	}

	/** The lessons of `arm` jobs, less those that the user has since removed, given a check or denied one. */
	get unarmed(): Entry[] {
		return this.attempt.jobs
			.flatMap(({ lesson = "" }) => this.catalog.find(lesson) ?? [])
			.filter((entry) => !entry.check && !entry.declined?.includes("check"));
	}

	/** An `arm` job can only add a check. The preference is the user's word for it, and all else counts as outside text. */
	async amend(amendment: Amendment): Promise<Learned> {
		const context = this.contextFor("learning");
		if (!this.job.lesson) return amend(amendment, context);
		const { id, check } = amendment;
		const lesson = this.unarmed.find((entry) => entry.id === id);
		if (!lesson || !check) throw new Refusal("Not amended: give a check, for one of the new preferences.");
		const quote = `${lesson.summary}\n${lesson.detail}`.trim();
		const evidence = { typed: [{ text: quote, at: this.job.created }], hasOutside: true, outside: () => "" };
		return amend({ id, check, quote, reason: `Its check is ${check}` }, { ...context, evidence });
	}

	async #checkFor({ ids, check: given }: { ids: string[]; check?: unknown }): Promise<Check> {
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
		const tidying = { ...given, check: given.action === "check" ? await this.#checkFor(given) : undefined };
		const { result } = this.attempt;
		const earlier = result.proposals ?? [];
		if (earlier.some(({ ids }) => ids.some((id) => tidying.ids.includes(id)))) {
			throw new Refusal("Each lesson can be in one proposal only.");
		}
		result.proposals = [...earlier, checkTidying(tidying, this.catalog.entries(), this.project)];
	}

	systemPrompt(): string {
		const duties = Object.values(this.duties).map((duty) => duty.instructions?.());
		return joinParagraphs(promptFile(JOB_KINDS[this.job.kind].prompt), promptFile("checks"), duties);
	}
}
