/**
 * Words and meaning together, beside words alone. It installs the runtime and the default model into .cache.
 * `--url <address> --model <name>` measures a server's model instead. `--tuning` leaves out the held-out prompts.
 */

import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { DEFAULTS } from "../src/base/settings.ts";
import { EmbeddingServer, LocalModel } from "../src/meaning/embedder.ts";
import { installRuntime, isRuntimeInstalled } from "../src/meaning/runtime.ts";
import { Vectors } from "../src/meaning/vectors.ts";
import { chooseAmong } from "../src/recall/choose.ts";
import { indexOf } from "../src/recall/entry-index.ts";
import { matchEntries } from "../src/recall/fusion.ts";
import { Store } from "../src/store/store.ts";
import {
	catalogOf,
	loadSet,
	manyLessons,
	measure,
	printFigures,
	scratchFolder,
	shownIds,
	trials,
} from "./relevance-set.ts";

const options = {
	url: { type: "string" },
	model: { type: "string", default: DEFAULTS.semanticModel },
	tuning: { type: "boolean" },
};
const { url, model, tuning } = parseArgs({ options }).values;
const folder = fileURLToPath(new URL("../.cache/semantic", import.meta.url));
if (!url && !isRuntimeInstalled(folder)) await installRuntime(folder);
const embedder = url ? new EmbeddingServer(url, model) : new LocalModel({ folder, model, download: true });
const meaning = new Vectors(new Store(scratchFolder()), embedder, () => false);

async function scored({ lessons, prompts }) {
	const catalog = catalogOf(lessons);
	await meaning.catchUp(catalog.entries());
	const rows = [];
	for (const prompt of prompts)
		rows.push({ catalog, prompt, similarities: await meaning.similarities(prompt.prompt, catalog.entries()) });
	return rows;
}

/** A `bar` other than 1 shows what a stricter or a looser threshold would give. */
function figures(rows, withMeaning, bar = 1) {
	return measure(
		rows.map(({ catalog, prompt, similarities }) => {
			const matches = matchEntries(catalog, prompt.prompt, 6, withMeaning ? similarities : undefined);
			const scaled = matches.map((match) => ({ ...match, relevance: match.relevance / bar }));
			return { prompt, ids: shownIds(chooseAmong(scaled, catalog.project, DEFAULTS, () => false)) };
		}),
	);
}

function curve(name, rows) {
	console.log(`\n${name}, by threshold:\n`);
	const line = (label, withMeaning) =>
		[0.7, 0.8, 0.9, 1, 1.1, 1.2].map((bar) => [`${label}, ${bar}`, figures(rows, withMeaning, bar)]);
	printFigures([...line("words", false), ...line("words and meaning", true)]);
}

const sets = {};
for (const [name, stores] of Object.entries(trials(tuning))) {
	sets[name] = [];
	for (const store of stores) sets[name].push(...(await scored(store)));
}
console.log(`Words and meaning, with ${embedder.name}:\n`);
printFigures(Object.entries(sets).map(([name, rows]) => [name, figures(rows, true)]));
const curved = tuning ? "web, tuning half" : "web, held-out half";
curve(curved, sets[curved]);

if (!url && !tuning) {
	const catalog = catalogOf(manyLessons(1000));
	const start = performance.now();
	await meaning.catchUp(catalog.entries());
	console.log(`\nEmbedding 1,000 entries: ${((performance.now() - start) / 1000).toFixed(0)} s`);
	indexOf(catalog);
	const times = [];
	for (const { prompt } of loadSet("web").prompts) {
		const before = performance.now();
		matchEntries(catalog, prompt, 6, await meaning.similarities(prompt, catalog.entries()));
		times.push(performance.now() - before);
	}
	const at = (share) => times.sort((a, b) => a - b)[Math.floor(times.length * share)].toFixed(0);
	console.log(`A prompt at 1,000 entries, warm: median ${at(0.5)} ms, p95 ${at(0.95)} ms`);
}
embedder.close();
