/**
 * The search of past sessions in a running Pi. Nothing is loaded, opened or read until the first search. Where there is
 * a UI, it reads on after a search that did not get through all sessions.
 */

import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import { count } from "../base/strings.ts";
import type { PastAnswer, PastSearch } from "../core/core.ts";
import { isOff } from "../core/switches.ts";
import { toolText } from "../tools/tool.ts";
import { Feature } from "../transcript/feature.ts";
import type { Cache } from "./cache.ts";
import type { Results } from "./past.ts";

const LISTED_EXCHANGES = 10;
const STATUS = "hindsight-sessions";
/** Reading on takes turns of this length with pauses of this length, so that it uses half a core at most. */
const TURN_MS = 500;

export class PastSessions extends Feature {
	/** The cache where nothing may be written. */
	#temporary?: Cache;
	#readingOn?: AbortController;

	register(): void {
		const { session } = this;
		session.on("before_agent_start", () => {
			if (!session.settings.searchSessions && session.mayWrite)
				rmSync(session.store.cachePath("sessions"), { recursive: true, force: true });
		});

		session.on("session_shutdown", () => {
			this.#readingOn?.abort();
			this.#temporary?.close();
			this.#temporary = undefined;
		});
	}

	async #searchFor(search: PastSearch, readingMs?: number): Promise<Results> {
		const { Cache } = await lazily(() => import("./cache.ts"));
		const { searchPast } = await lazily(() => import("./past.ts"));
		const { searchContextOf } = await lazily(() => import("./search-context.ts"));
		const { session } = this;
		if (session.mode !== "on") this.#temporary ??= new Cache("");
		const cache = this.#temporary ?? session.store.cachePath("sessions", "index-1.db");
		return searchPast(cache, search, searchContextOf(session, this.transcript), readingMs);
	}

	/** Why sessions may not be searched now, if there is a reason. */
	get #obstacle(): string | undefined {
		const { session } = this;
		if (!session.settings.searchSessions) return "The setting searchSessions is off. Turn it on in /hindsight config.";
		if (session.settingsUnreadable)
			return "config.json cannot be read, so it is unknown which projects are off. Correct it.";
		return isOff(session) ? "Hindsight is off in this project. Turn it on with /hindsight on." : undefined;
	}

	async search(search: PastSearch): Promise<Results> {
		const { session } = this;
		if (this.#obstacle) throw new Error(this.#obstacle);
		this.#readingOn?.abort();
		if (session.mayWrite) session.store.create();
		const results = await this.#searchFor(search);
		if (results.unread > 0 && !session.closed && session.ctx.hasUI)
			void session.inBackground(() => this.#readOn(search, results.unread));
		// A value in the environment may be a secret now that was not there when the session was read.
		for (const line of results.hits.flatMap((hit) => hit.lines)) line.text = this.transcript.mask(line.text);
		return results;
	}

	/** It waits while the agent works, so that no prompt pays for it. */
	async #readOn(search: PastSearch, unread: number): Promise<void> {
		const { session } = this;
		this.#readingOn?.abort();
		this.#readingOn = new AbortController();
		const { signal } = this.#readingOn;
		const rest = { ...search, limit: 0, signal, onProgress: undefined };
		try {
			for (let left = unread; left > 0 && !this.#obstacle; ) {
				session.ctx.ui.setStatus(STATUS, `hindsight: ${count(left, "past session")} to read`);
				await sleep(TURN_MS, undefined, { signal, ref: false });
				if (!session.ctx.isIdle() || this.#obstacle) continue;
				left = (await this.#searchFor(rest, TURN_MS)).unread;
			}
		} catch (error) {
			if (!signal.aborted) throw error;
		} finally {
			if (!session.closed) session.ctx.ui.setStatus(STATUS, undefined);
		}
	}

	/** For the `recall` tool, where a fault in this search must not cost the lessons. */
	async recall(search: PastSearch, budget: number): Promise<PastAnswer | undefined> {
		if (!this.session.settings.searchSessions) return undefined;
		try {
			const { remarksOn, renderRecord } = await lazily(() => import("./answer.ts"));
			const results = await this.search(search.query ? search : { ...search, limit: LISTED_EXCHANGES });
			const preface = toolText("excerpts", { recall: this.session.toolName("recall") });
			const record = renderRecord(results, { preface, budget, withFolder: search.allProjects });
			const noRoom =
				record.found === 0 && results.hits.length > 0 ? ["Past sessions match too: use scope sessions."] : [];
			return { ...record, remarks: [...noRoom, ...remarksOn(results)] };
		} catch (error) {
			search.signal?.throwIfAborted();
			return { found: 0, text: "", remarks: [`Past sessions were not searched: ${describe(error)}`] };
		}
	}
}
