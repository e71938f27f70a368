/** Records what each run changes while a rule is watched. Git works in the background, so no prompt waits for it. */

import { describe } from "../base/errors.ts";
import { lastOfEach } from "../base/objects.ts";
import { lazily } from "../base/package.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import type { Recorder } from "../review/parent/scheduler.ts";
import { type Entry, isPending } from "../store/entry.ts";
import { Feature } from "../transcript/feature.ts";
import { READING_TOOLS } from "../transcript/turns.ts";
import { CHANGES_LIMIT, type FileChange, fitChanges, type WatchedRun } from "./changes.ts";
import type { TreeSnapshot } from "./snapshot.ts";

export function watchedRules({ catalog, instructions }: Session): Entry[] {
	const tied = catalog.tied().some(({ watched }) => watched) ? instructions.entries() : [];
	const rules = [...catalog.entries(), ...catalog.promoted(), ...tied];
	const watched = rules.filter((rule) => rule.watched && !isPending(rule));
	return lastOfEach(watched, ({ id }) => id);
}

interface Run {
	snapshot: Promise<TreeSnapshot>;
	mayHaveChanged: boolean;
	/** Its changes cannot be told apart by turn, so one private turn keeps them all private. */
	isPrivate: boolean;
}

export class ChangeRecorder extends Feature implements Recorder {
	#run?: Run;
	/** Those of the runs that have ended. An interrupted run's wait here for the next review. */
	#files: FileChange[] = [];
	#working?: Promise<void>;
	#discarding?: Promise<void>;

	register(): void {
		const { session } = this;
		session.on("turn_start", () => this.#begin());
		session.on("message_end", () => {
			if (this.#run && this.transcript.isPrivate) this.#run.isPrivate = true;
		});
		session.on("tool_call", async ({ toolName }) => {
			if (!this.#run || READING_TOOLS.includes(toolName)) return;
			this.#run.mayHaveChanged = true;
			// Git has had the time of the model's answer. A fault is reported when the run ends.
			await Promise.allSettled([this.#run.snapshot.then(({ taken }) => taken), this.#working]);
		});
		session.on("agent_end", () => void this.finish());
		session.on("session_shutdown", async () => void (await Promise.all([this.finish(), this.#discarding])));
	}

	#begin(): void {
		const { session } = this;
		if (this.#run || !session.switches.review || watchedRules(session).length === 0) return;
		const { project, store } = session;
		const snapshot = lazily(() => import("./snapshot.ts")).then(({ TreeSnapshot }) => new TreeSnapshot(project, store));
		void Promise.allSettled([snapshot.then(({ taken }) => taken)]);
		this.#run = { snapshot, mayHaveChanged: false, isPrivate: false };
	}

	async #collect(run: Run): Promise<void> {
		const snapshot = await run.snapshot;
		try {
			this.#files.push(...(await snapshot.changes(this.transcript.mask)));
		} catch (error) {
			const cause = clip(oneLine(describe(error)), 300);
			this.session.warn(`Your watched rules were not applied, as git could not list the run's changes. ${cause}`);
		} finally {
			await snapshot.remove();
		}
	}

	finish(): Promise<void> | undefined {
		const run = this.#run;
		if (!run) return this.#working;
		this.#run = undefined;
		if (!run.mayHaveChanged || run.isPrivate) {
			this.#discarding = this.session.inBackground(async () => (await run.snapshot).remove());
			return this.#working;
		}
		const collecting = this.session.inBackground(() => this.#collect(run));
		const working: Promise<void> = Promise.all([this.#working, collecting]).then(() => {
			if (this.#working === working) this.#working = undefined;
		});
		this.#working = working;
		return working;
	}

	get hasChanges(): boolean {
		return this.#files.length > 0;
	}

	take(): WatchedRun | undefined {
		const files = fitChanges(this.#files.splice(0), CHANGES_LIMIT);
		const lessons = files.length > 0 ? watchedRules(this.session).map(({ id }) => ({ id })) : [];
		return lessons.length > 0 ? { lessons, files } : undefined;
	}
}
