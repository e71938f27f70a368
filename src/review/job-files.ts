/** Reviews that are still to be done: one JSON file each in state/jobs, removed once it is settled. */

import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { fileVersion, listFolder, readJson, replaceFile } from "../base/files.ts";
import type { Store } from "../store/store.ts";
import type { Job, NewJob } from "./job.ts";
import { JOB_KINDS } from "./job.ts";

export class JobFiles {
	readonly #store: Store;
	/** Parsed jobs are kept, because a UI looks at the queue twice a second and a job can be large. */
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
				if (job && !(job.kind in JOB_KINDS && job.project && job.model))
					throw new Error(`${this.#path(id)} is not a review job.`);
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
		const job: Job = { ...fields, id, created, pid: process.pid, attempts: 0, notBefore: 0 };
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
