import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, onTestFinished } from "vitest";
import { Store } from "../../src/store/store.ts";
import { Sandbox } from "./sandbox.ts";
import { call } from "./scripted-model.ts";
import { WarmPrint, WarmRpc } from "./warm-pi.ts";

export const test = base.extend({
	// biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's needs from this pattern
	box: async ({}, use) => {
		const box = await Sandbox.create();
		await use(box);
		await box.dispose();
	},
});

const warm = { print: new WarmPrint(), rpc: new WarmRpc() };

/** Its `box.ask`, `box.command` and `box.rpc` reuse a process. `box.run` always starts one. */
export const warmTest = test.extend({
	box: ({ box }, use) => use(Object.assign(box, { warm })),
});

export function tempFolder() {
	const folder = realpathSync(mkdtempSync(join(tmpdir(), "hindsight-")));
	onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
	return folder;
}

export function tempStore() {
	return new Store(tempFolder());
}

export function projectAt(root, name = root) {
	return { name, names: [name, root], root };
}

export const PNPM = {
	summary: "Use pnpm, not npm",
	type: "workflow",
	detail: "npm makes a second lockfile.",
	when: "installing packages, adding dependencies",
};

export const REFLOG = {
	id: "hint_reflog",
	summary: "Recover lost commits with git reflog",
	when: "work disappeared after a reset or rebase",
};

/** A model that calls a tool once, and then ends its turn. */
export function once(name, args) {
	return (request) => (request.afterTool ? "Done." : call(name, args));
}

export function learns(lesson) {
	return once("learn_pattern", lesson);
}

/** Holds a scripted reply back until the test opens it. */
export function gate(reply) {
	const { promise, resolve } = Promise.withResolvers();
	const script = (request) => promise.then(() => (typeof reply === "function" ? reply(request) : reply));
	return Object.assign(script, { open: resolve });
}
