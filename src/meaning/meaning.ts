/**
 * Meaning as an optional signal: it answers within a budget or not at all, and a failure is told once. The rest of its
 * code is loaded only where it is on, so a default install starts no slower.
 */

import { describe } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import type { Core, Meaning } from "../core/core.ts";
import type { Similarities } from "../recall/fusion.ts";
import type { Vectors } from "./vectors.ts";

/** The first answer includes loading the model. */
const FIRST_BUDGET_MS = 1500;
const BUDGET_MS = 300;
/** This many new entries are embedded before the prompt. More are done in the background. */
const EMBED_AT_ONCE = 8;

/** Kept for as long as the settings name the same model. */
interface Model {
	name: string;
	/** Absent once it has failed. */
	vectors?: Vectors;
	hasAnswered?: boolean;
	/** A request that overran is still out, so another would only wait behind it. */
	isLate?: boolean;
	isCatchingUp?: boolean;
}

export class LazyMeaning implements Meaning {
	readonly #core: Core;
	readonly #budgetMs?: number;
	#model?: Model;

	/** `budgetMs` replaces the short waits that suit a prompt. */
	constructor(core: Core, budgetMs?: number) {
		this.#core = core;
		this.#budgetMs = budgetMs;
	}

	/** Gives undefined where meaning is off or has failed. */
	async #use<T>(work: (vectors: Vectors, model: Model) => Promise<T>): Promise<T | undefined> {
		const { settings, store } = this.#core;
		if (!settings.semantic) return void this.close();
		const { openVectors } = await lazily(() => import("./vectors.ts"));
		const name = `${settings.semanticModel} ${settings.semanticUrl}`;
		const model: Model = this.#model?.name === name ? this.#model : { name };
		try {
			if (model !== this.#model) {
				this.close();
				this.#model = model;
				model.vectors = openVectors(store, settings, () => this.#core.mayWrite);
			}
			return model.vectors && (await work(model.vectors, model));
		} catch (error) {
			if (model !== this.#model) return undefined;
			this.close();
			this.#model = { name };
			this.#core.warn(
				`Recall by meaning failed, so words alone are used. ${describe(error)}. Run /hindsight semantic on to mend it.`,
			);
			return undefined;
		}
	}

	async warmUp(): Promise<void> {
		void this.#use(async (vectors, model) => {
			if (model.isCatchingUp) return;
			model.isCatchingUp = true;
			await Promise.all([vectors.load(), vectors.catchUp(this.#core.catalog.entries())]);
			model.isCatchingUp = false;
		});
	}

	similarities(text: string): Promise<Similarities | undefined> {
		const overrun = Promise.withResolvers<undefined>();
		const answer = this.#use(async (vectors, model) => {
			const entries = this.#core.catalog.entries();
			if (model.isLate || entries.length === 0 || !text.trim()) return undefined;
			const giveUp = (): void => {
				model.isLate = true;
				this.#core.warn("The embedding model was not ready in time, so words alone were used. It joins in when it is.");
				overrun.resolve(undefined);
			};
			const timer = setTimeout(giveUp, this.#budgetMs ?? (model.hasAnswered ? BUDGET_MS : FIRST_BUDGET_MS));
			try {
				if (vectors.missing(entries).length > EMBED_AT_ONCE) void this.warmUp();
				else await vectors.catchUp(entries);
				return await vectors.similarities(text, entries);
			} finally {
				clearTimeout(timer);
				model.hasAnswered = true;
				model.isLate = false;
			}
		});
		return Promise.race([answer, overrun.promise]);
	}

	close(): void {
		this.#model?.vectors?.embedder.close();
		this.#model = undefined;
	}
}
