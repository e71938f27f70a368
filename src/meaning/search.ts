/** Meaning as an optional signal: it answers within a budget or not at all, and a failure is told once. */

import { isAbsolute } from "node:path";
import { describe } from "../base/errors.ts";
import { expandHome } from "../base/paths.ts";
import type { Settings } from "../base/settings.ts";
import type { Core } from "../core/core.ts";
import type { Similarities } from "../recall/fusion.ts";
import type { Entry } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { type Embedder, EmbeddingServer, LocalModel } from "./embedder.ts";
import { isRuntimeInstalled } from "./runtime.ts";
import { Vectors } from "./vectors.ts";

/** The first answer includes loading the model. */
const FIRST_BUDGET_MS = 1500;
const BUDGET_MS = 300;
/** This many new entries are embedded before the prompt. More are done in the background. */
const EMBED_AT_ONCE = 8;

export type EmbeddingSettings = Pick<Settings, "semanticModel" | "semanticUrl">;

export function runtimeFolder(store: Store): string {
	return store.statePath("semantic");
}

export function isFolder(model: string): boolean {
	return isAbsolute(expandHome(model));
}

/** With `onDownload`, what is missing of the model is fetched. */
export function openEmbedder(
	store: Store,
	{ semanticModel, semanticUrl }: EmbeddingSettings,
	onDownload?: (text: string) => void,
): Embedder {
	if (semanticUrl) return new EmbeddingServer(semanticUrl, semanticModel);
	const folder = runtimeFolder(store);
	if (!isRuntimeInstalled(folder)) throw new Error("The embedding runtime is not installed");
	return new LocalModel({ folder, model: expandHome(semanticModel), download: onDownload !== undefined }, onDownload);
}

export class MeaningSearch {
	readonly #core: Core;
	readonly #budgetMs?: number;
	#vectors?: Vectors;
	#isClosed = false;
	#hasAnswered = false;
	/** A request that overran is still out, so another would only wait behind it. */
	#isLate = false;
	#isCatchingUp = false;

	/** `budgetMs` replaces the short waits that suit a prompt. */
	constructor(core: Core, budgetMs?: number) {
		this.#core = core;
		this.#budgetMs = budgetMs;
		try {
			this.#vectors = new Vectors(core.store, openEmbedder(core.store, core.settings), () => core.mayWrite);
		} catch (error) {
			this.#fail(error);
		}
	}

	#fail(error: unknown): undefined {
		if (this.#isClosed) return;
		this.close();
		this.#core.warn(
			`Recall by meaning failed, so words alone are used. ${describe(error)}. Run /hindsight semantic on to mend it.`,
		);
	}

	close(): void {
		this.#isClosed = true;
		this.#vectors?.embedder.close();
		this.#vectors = undefined;
	}

	/** Loads the model and embeds what is new, without anyone waiting. */
	warmUp(entries: readonly Entry[]): void {
		const vectors = this.#vectors;
		if (!vectors || this.#isCatchingUp) return;
		this.#isCatchingUp = true;
		Promise.all([vectors.load(), vectors.catchUp(entries)])
			.catch((error) => this.#fail(error))
			.finally(() => {
				this.#isCatchingUp = false;
			});
	}

	async #inTime<T>(work: (vectors: Vectors) => Promise<T>): Promise<T | undefined> {
		if (!this.#vectors || this.#isLate) return undefined;
		const overrun = Promise.withResolvers<undefined>();
		const timer = setTimeout(
			() => {
				this.#isLate = true;
				this.#core.warn("The embedding model was not ready in time, so words alone were used. It joins in when it is.");
				overrun.resolve(undefined);
			},
			this.#budgetMs ?? (this.#hasAnswered ? BUDGET_MS : FIRST_BUDGET_MS),
		);
		const answer = work(this.#vectors)
			.catch((error) => this.#fail(error))
			.finally(() => {
				clearTimeout(timer);
				this.#hasAnswered = true;
				this.#isLate = false;
			});
		return Promise.race([answer, overrun.promise]);
	}

	async similarities(text: string, entries: readonly Entry[]): Promise<Similarities | undefined> {
		if (entries.length === 0 || !text.trim()) return undefined;
		return this.#inTime(async (vectors) => {
			const missing = vectors.missing(entries);
			if (missing.length > EMBED_AT_ONCE) this.warmUp(entries);
			else await vectors.catchUp(missing);
			return vectors.similarities(text, entries);
		});
	}
}
