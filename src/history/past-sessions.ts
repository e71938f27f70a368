/** The search of past sessions. Nothing is loaded, opened or read until the first search. */

import { rmSync } from "node:fs";
import { describe } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import type { PastAnswer, PastSearch } from "../core/core.ts";
import type { Session } from "../core/session.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { Searcher } from "./searcher.ts";

export class PastSessions {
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
		session.pi.on("session_shutdown", () => this.#searcher?.close());
	}

	async searcher(): Promise<Searcher> {
		const { Searcher } = await lazily(() => import("./searcher.ts"));
		this.#searcher ??= new Searcher(this.#session, this.#transcript);
		return this.#searcher;
	}

	/** For the `recall` tool, where a fault in this search must not cost the lessons. */
	async recall(search: PastSearch, budget: number): Promise<PastAnswer | undefined> {
		if (!this.#session.settings.searchSessions) return undefined;
		try {
			return await (await this.searcher()).recall(search, budget);
		} catch (error) {
			search.signal?.throwIfAborted();
			return { found: 0, text: "", remarks: [`Past sessions were not searched: ${describe(error)}`] };
		}
	}
}
