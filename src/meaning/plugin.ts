/** Recall by meaning is loaded only where it is on, so a default install starts no slower for it. */

import { lazily } from "../base/package.ts";
import type { Settings } from "../base/settings.ts";
import type { Store } from "../store/store.ts";
import type { Client, MeaningSearch } from "./search.ts";

/** Keeps one `MeaningSearch` for as long as the settings name the same model. */
export class SenseKeeper {
	readonly #store: Store;
	readonly #client: Client;
	#open?: { source: string; sense: MeaningSearch };

	constructor(store: Store, client: Client) {
		this.#store = store;
		this.#client = client;
	}

	async get(settings: Settings): Promise<MeaningSearch | undefined> {
		const module = settings.semantic ? await lazily(() => import("./search.ts")) : undefined;
		const source = `${settings.semanticModel} ${settings.semanticUrl}`;
		if (!module || this.#open?.source !== source) this.close();
		if (module) this.#open ??= { source, sense: new module.MeaningSearch(this.#store, settings, this.#client) };
		return this.#open?.sense;
	}

	close(): void {
		this.#open?.sense.close();
		this.#open = undefined;
	}
}
