/** Stores that sync through a repository in memory, whose faults a test can choose. */

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { Curator } from "../../src/learn/curate.ts";
import { exchange } from "../../src/sync/exchange.ts";
import { readSources, toSnapshot, toSources } from "../../src/sync/snapshot.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

export class MemoryRemote {
	url = "memory";
	commits = [{ sources: {}, clock: {} }];
	/** Each runs once, at the next push. */
	beforePush;
	afterPush;

	get text() {
		return JSON.stringify(this.commits.at(-1));
	}

	async #fire(hook) {
		const action = this[hook];
		this[hook] = undefined;
		await action?.();
	}

	async fetch() {
		const head = this.commits.at(-1);
		const push = async (sources, clock) => {
			await this.#fire("beforePush");
			if (this.commits.at(-1) !== head) return false;
			this.commits.push({ sources, clock });
			await this.#fire("afterPush");
			return true;
		};
		return { ...head, others: 0, push };
	}
}

export function killed() {
	throw new Error("killed");
}

export class Machine {
	store = tempStore();
	curator = new Curator(this.store, projectAt("/shop"), {});

	constructor(remote) {
		this.remote = remote;
	}

	/** Gives the notices. */
	async sync() {
		const { plans, stopped } = await exchange(this.store, this.remote, { project: "/shop" }, async () => true);
		if (stopped) throw new Error(stopped);
		return plans.flatMap((plan) => plan.notices).join("\n");
	}

	learn(id, summary, more = {}, file = "MEMORY.md") {
		const content = {
			type: "workflow",
			confidence: 0.6,
			tags: [],
			session: randomUUID(),
			summary,
			detail: "",
			...more,
		};
		return this.store.change({}, (draft) => draft.add(file, content, id));
	}

	get(id) {
		return this.store.live().find((entry) => entry.id === id);
	}

	patch(id, changes) {
		return this.store.change({}, (draft) => draft.patch(this.get(id), changes));
	}

	rate(id) {
		return this.store.change({}, (draft) => {
			draft.patch(this.get(id), { helped: (this.get(id).helped ?? 0) + 1 });
			draft.evidence.push(`helped ${id}`);
		});
	}

	summaries(file = "MEMORY.md") {
		return this.store.entries(file).map((entry) => entry.summary);
	}

	read(file) {
		return readFileSync(this.store.path(file), "utf8");
	}

	write(file, text) {
		write(this.store.path(file), text);
	}

	edit(file, from, to) {
		this.write(file, this.read(file).replace(from, to));
	}

	get content() {
		return toSources(toSnapshot(readSources(this.store)));
	}
}

export function machines(number) {
	const remote = new MemoryRemote();
	return { remote, all: Array.from({ length: number }, () => new Machine(remote)) };
}

export async function syncAll(...all) {
	const notices = [];
	for (const machine of [...all, ...all]) notices.push(await machine.sync());
	return notices.filter(Boolean).join("\n");
}
