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
	return { held: heapUsed + external, rss };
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
const after = memory();
appendFileSync(join(catalog.project.root, "MEMORY.md"), "\n§\nAdded by hand\n");
const change = timed(() => choose(catalog, prompts[0], DEFAULTS));

const megabytes = (key) => ((after[key] - before[key]) / 2 ** 20).toFixed(0);
const entries = `${size.toLocaleString("en-US")} entries`;
console.log(
	JSON.stringify([
		[`Choosing patterns, warm, p95, ${entries}`, `${times[Math.floor(times.length * 0.95)].toFixed(2)} ms`],
		[`First prompt after a change on disk, ${entries}`, `${change.toFixed(0)} ms`],
		[`Longest pause while indexing in the background, ${entries}`, `${Math.max(...slices).toFixed(0)} ms`],
		[`Added memory, ${entries}`, `${megabytes("held")} MB held, ${megabytes("rss")} MB resident`],
	]),
);
