/** The search of past sessions as a plugin. Nothing is loaded, opened or read until the first search. */

import { rmSync } from "node:fs";
import { lazily } from "../base/package.ts";
import type { PastAnswer, PastSearch, Plugin } from "../core/core.ts";
import type { Session } from "../core/session.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { Searcher } from "./searcher.ts";

export class HistoryPlugin implements Plugin {
	readonly #session: Session;
	readonly #transcript: Transcript;
	#searcher?: Searcher;

	constructor(session: Session, transcript: Transcript) {
		this.#session = session;
		this.#transcript = transcript;
	}

	register(): void {
		const session = this.#session;
		const deleteUnwantedCache = session.hook((_event: unknown): undefined => {
			if (!session.settings.searchSessions && session.mayWrite)
				rmSync(session.store.cachePath("sessions"), { recursive: true, force: true });
		});
		session.pi.on("before_agent_start", deleteUnwantedCache);
	}

	async searcher(): Promise<Searcher> {
		const { Searcher } = await lazily(() => import("./searcher.ts"));
		this.#searcher ??= new Searcher(this.#session, this.#transcript);
		return this.#searcher;
	}

	async recallPast(search: PastSearch, budget: number): Promise<PastAnswer | undefined> {
		return this.#session.settings.searchSessions ? (await this.searcher()).recall(search, budget) : undefined;
	}

	close(): void {
		this.#searcher?.close();
	}
}
