/** Reviews that are still to be done: one JSON file each in state/jobs, removed once it is settled. */

import { randomUUID } from "node:crypto";
import { fileVersion } from "../base/files.ts";
import { JOB_KINDS, type Job, type NewJob } from "./job.ts";
import { JsonFolder } from "./json-folder.ts";

export class JobFiles extends JsonFolder<Job> {
	/** Parsed jobs are kept, because a UI looks at the queue twice a second and a job can be large. */
	#known = new Map<string, { version?: string; job: Job }>();

	/** Oldest first. A damaged file is reported and removed, so that it does not block the others. */
	list(onDamage: (error: unknown) => void): Job[] {
		const previous = this.#known;
		this.#known = new Map();
		return this.ids().flatMap((id) => {
			try {
				const path = this.path(id);
				const known = previous.get(id);
				// A job that has expired is read only once, so a job's version is taken from its second reading on.
				const version = known && fileVersion(path);
				const job = known && known.version === version ? known.job : this.read(id);
				if (job && !(job.kind in JOB_KINDS && job.project && job.model))
					throw new Error(`${path} is not a review job.`);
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
		this.write(job.id, job);
	}

	/** Puts parts in a job's place in the order. A crash halfway leaves the job, which is then split the same way again. */
	split(job: Job, parts: Job[]): Job[] {
		const saved = parts.map((part, index) => ({ ...part, id: `${job.id}~${String(index).padStart(4, "0")}` }));
		for (const part of saved) this.save(part);
		this.remove(job.id);
		return saved;
	}
}
