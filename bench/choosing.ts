/** Time and memory of ranking at one store size. bench/cost.ts runs it in a process of its own. */

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { DEFAULTS } from "../src/base/settings.ts";
import { choose } from "../src/recall/choose.ts";
import { indexSome } from "../src/recall/entry-index.ts";
import { catalogOf, loadSet, manyLessons } from "./relevance-set.ts";

function memory() {
	globalThis.gc();
	const { heapUsed, external, rss } = process.memoryUsage();
	return { held: heapUsed + external, resident: rss };
}

function timed(work) {
	const start = performance.now();
	work();
	return performance.now() - start;
}

const size = Number(process.argv[2]);
const prompts = loadSet("web").prompts.map(({ prompt }) => prompt);
const catalog = catalogOf(manyLessons(size));
const before = memory();
const slices = [];
for (let done = false; !done; ) {
	slices.push(
		timed(() => {
			done = indexSome(catalog);
		}),
	);
}
const pass = () => prompts.map((prompt) => timed(() => choose(catalog, prompt, DEFAULTS)));
pass();
const times = [...pass(), ...pass(), ...pass()].sort((a, b) => a - b);
const indexed = memory();
const changes = Array.from({ length: 21 }, (_, number) => {
	appendFileSync(join(catalog.project.root, "MEMORY.md"), `\n§\nAdded by hand, number ${number}\n`);
	return timed(() => choose(catalog, prompts[0], DEFAULTS));
});
const change = changes.sort((a, b) => a - b)[changes.length >> 1];
const changed = memory();

const added = (after) =>
	["held", "resident"].map((key) => `${((after[key] - before[key]) / 2 ** 20).toFixed(0)} MB ${key}`).join(", ");
const entries = `${size.toLocaleString("en-US")} entries`;
console.log(
	JSON.stringify([
		[`Choosing lessons, warm, p95, ${entries}`, `${times[Math.floor(times.length * 0.95)].toFixed(2)} ms`],
		[`First prompt after a change on disk, ${entries}`, `${change.toFixed(0)} ms`],
		[`Longest pause while indexing in the background, ${entries}`, `${Math.max(...slices).toFixed(0)} ms`],
		[`Added memory, ${entries}`, added(indexed)],
		[`Added memory after ${changes.length} changes on disk, ${entries}`, added(changed)],
	]),
);
