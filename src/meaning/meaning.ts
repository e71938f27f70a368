/** Recall by meaning. Its code is loaded only where it is on, so a default install starts no slower. */

import { lazily } from "../base/package.ts";
import type { Core, Meaning } from "../core/core.ts";
import type { Similarities } from "../recall/fusion.ts";
import type { MeaningSearch } from "./search.ts";

export class LazyMeaning implements Meaning {
	readonly #core: Core;
	readonly #budgetMs?: number;
	/** Kept for as long as the settings name the same model. */
	#open?: { model: string; search: MeaningSearch };

	constructor(core: Core, budgetMs?: number) {
		this.#core = core;
		this.#budgetMs = budgetMs;
	}

	async #search(): Promise<MeaningSearch | undefined> {
		const { settings } = this.#core;
		const module = settings.semantic ? await lazily(() => import("./search.ts")) : undefined;
		const model = `${settings.semanticModel} ${settings.semanticUrl}`;
		if (!module || this.#open?.model !== model) this.close();
		if (module) this.#open ??= { model, search: new module.MeaningSearch(this.#core, this.#budgetMs) };
		return this.#open?.search;
	}

	async similarities(text: string): Promise<Similarities | undefined> {
		return (await this.#search())?.similarities(text, this.#core.catalog.entries());
	}

	async warmUp(): Promise<void> {
		(await this.#search())?.warmUp(this.#core.catalog.entries());
	}

	close(): void {
		this.#open?.search.close();
		this.#open = undefined;
	}
}
