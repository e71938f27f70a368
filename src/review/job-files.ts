/** Reviews that are still to be done: one JSON file each in state/jobs, removed once it is settled. */

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { fileVersion, listFolder, readJson, replaceFile } from "../base/files.ts";
import { isRunning } from "../base/lock.ts";
import type { Project } from "../base/project.ts";
import type { Said } from "../learn/quote.ts";
import type { Notebook } from "../notebooks/layouts.ts";
import type { Target } from "../notebooks/writing.ts";
import type { Store } from "../store/store.ts";
import type { Step } from "./steps.ts";

/** The wait before each retry. A job that fails after the last of them is given up. */
export const BACKOFF_SECONDS = [5, 30, 300, 3600];

export interface ModelChoice {
	provider: string;
	id: string;
}

export interface Job {
	id: string;
	created: number;
	/** The Pi that wrote it. */
	pid: number;
	/** `review` is of live turns, `past` of an old session. `tidy` and `check` have no turns. */
	kind: "review" | "past" | "tidy" | "check";
	session: string;
	project: Project;
	model: ModelChoice;
	/** The session's key came from `--api-key`. It is never stored, so only a Pi that was given one can retry. */
	needsKey?: boolean;
	steps: Step[];
	/** The conversation before `steps`: an outline, or with `reviewContext: "full"` all of it. */
	earlier: string | Step[];
	/** What the user typed before `steps`, which a quote may come from too. */
	typedEarlier: Said[];
	shown: string[];
	/** The run is over, so its outcome is known and patterns can be rated. */
	final: boolean;
	/** The project's own instructions, so that the reviewer does not save them again. */
	instructions?: string;
	notebooks?: Notebook[];
	/** Where the work is to be journalled, if anywhere. */
	journal?: { day: string; targets: Target[] };
	/** For a `past` job: the turns that it covers. */
	turns?: string[];
	/** The user asked for it, so it runs with `autoReflect` off too. */
	requested?: boolean;
	/** What the user asked this review to look at. */
	focus?: string;
	attempts: number;
	notBefore: number;
	/** Set while a reviewer works on it. If none does, that reviewer crashed. */
	claimed?: boolean;
}

export type NewJob = Pick<Job, "kind" | "session" | "project" | "model"> & Partial<Job>;

const OWNER_MS = 60_000;

/** Another Pi has only just written it, and is about to fork for it with the right environment. */
export function isSpokenFor({ pid, attempts, created }: Job): boolean {
	return pid !== process.pid && attempts === 0 && Date.now() - created < OWNER_MS && isRunning(pid);
}

export function modelName({ provider, id }: ModelChoice): string {
	return `${provider}/${id}`;
}

export class JobFiles {
	readonly #store: Store;
	/** A UI looks at the queue every second, and a job can be large. */
	#known = new Map<string, { version: string; job: Job }>();

	constructor(store: Store) {
		this.#store = store;
	}

	#path(id: string): string {
		return this.#store.statePath("jobs", `${id}.json`);
	}

	ids(): string[] {
		return listFolder(this.#store.statePath("jobs")).flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []);
	}

	/** Oldest first. A damaged file is reported and removed, so that it does not block the others. */
	list(onDamage: (error: unknown) => void): Job[] {
		const previous = this.#known;
		this.#known = new Map();
		return this.ids().flatMap((id) => {
			try {
				const version = fileVersion(this.#path(id));
				const known = previous.get(id);
				const job = known?.version === version ? known.job : readJson<Job>(this.#path(id));
				if (job && !(job.steps && job.project && job.model)) throw new Error(`${this.#path(id)} is not a review job.`);
				if (job) this.#known.set(id, { version, job });
				return job ?? [];
			} catch (error) {
				onDamage(error);
				if (!(error instanceof Error && "code" in error)) this.remove(id);
				return [];
			}
		});
	}

	add(fields: NewJob): Job {
		const created = Date.now();
		// The clock's finer digits keep jobs of one millisecond in order.
		const id = `${created}-${process.hrtime.bigint().toString().slice(-12)}-${randomUUID()}`;
		const job: Job = {
			steps: [],
			earlier: "",
			typedEarlier: [],
			shown: [],
			final: true,
			attempts: 0,
			notBefore: 0,
			...fields,
			id,
			created,
			pid: process.pid,
		};
		this.save(job);
		return job;
	}

	save(job: Job): void {
		replaceFile(this.#path(job.id), JSON.stringify(job));
	}

	has(id: string): boolean {
		return this.ids().includes(id);
	}

	remove(id: string): void {
		rmSync(this.#path(id), { force: true });
	}
}
