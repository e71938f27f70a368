/**
 * A simulation, with no model: does earned confidence drive wrong lessons out?
 *
 * The store, the ranking, the rating and the upkeep are the real ones. A fifth of the lessons are wrong. Each run is
 * a session of three prompts on random subjects, and each lesson shown gets a verdict that is right 75% of the time.
 */

import { writeFileSync } from "node:fs";
import { DEFAULTS } from "../src/base/settings.ts";
import { rate } from "../src/learn/rating.ts";
import { runUpkeep } from "../src/learn/upkeep.ts";
import { Catalog } from "../src/recall/catalog.ts";
import { choose } from "../src/recall/choose.ts";
import { Store } from "../src/store/store.ts";
import { seeded } from "./random.ts";
import { loadSet, scratchFolder, shownIds, storeText } from "./relevance-set.ts";

const RUNS = 200;
const WINDOW = 25;
const LESSONS = 50;
const PROMPTS_PER_RUN = 3;
const ACCURACY = 0.75;
const SEEDS = Number(process.env.SEEDS ?? 20);

async function simulate(seed, rated) {
	const random = seeded(seed);
	const shuffled = loadSet("web").lessons.map((lesson) => [
		random(),
		{ ...lesson, confidence: 0.6, created: new Date().toISOString() },
	]);
	const lessons = shuffled
		.sort(([a], [b]) => a - b)
		.slice(0, LESSONS)
		.map(([, lesson]) => lesson);
	const wrong = new Set(lessons.slice(0, LESSONS / 5).map((lesson) => lesson.id));
	const store = new Store(scratchFolder());
	writeFileSync(store.path("MEMORY.md"), storeText(lessons));
	const project = { name: store.folder, names: [store.folder], root: store.folder };
	const catalog = new Catalog(store, project);
	const injected = (lesson) => shownIds(choose(catalog, lesson.when, DEFAULTS));

	const windows = Array.from({ length: RUNS / WINDOW }, () => ({ wrong: 0, all: 0 }));
	for (let run = 0; run < RUNS; run++) {
		const subjects = Array.from({ length: PROMPTS_PER_RUN }, () => lessons[Math.floor(random() * LESSONS)]);
		const shown = new Set(subjects.flatMap(injected));
		const origin = { session: `run-${run}` };
		for (const id of shown) {
			const window = windows[Math.floor(run / WINDOW)];
			window.all++;
			window.wrong += Number(wrong.has(id));
			const blamed = wrong.has(id) === random() < ACCURACY;
			if (rated) await rate(id, blamed ? "misled" : "helped", undefined, { store, origin, shown });
		}
		await runUpkeep(store, project, DEFAULTS.minConfidence, origin);
		// Every run is a new session, so no verdict can be a repeat, and reading the history would only be slow.
		store.history.rewrite([]);
	}
	const right = lessons.filter((lesson) => !wrong.has(lesson.id));
	return { windows, kept: right.filter((lesson) => injected(lesson).includes(lesson.id)).length / right.length };
}

const percent = (share) => `${(share * 100).toFixed(1)}%`;
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const spans = Array.from({ length: RUNS / WINDOW }, (_, at) => `${at * WINDOW + 1}-${(at + 1) * WINDOW}`);
const firstSeed = Number(process.env.FIRST_SEED ?? 101);
console.log(`Simulation, seeds ${firstSeed}-${firstSeed + SEEDS - 1}. Share of injections that were wrong, by runs:\n`);
console.log(
	`| Confidence | ${spans.join(" | ")} | Right lessons in use (worst seed) |\n|${"---|".repeat(spans.length + 2)}`,
);
for (const [name, rated] of Object.entries({ fixed: false, earned: true })) {
	const results = [];
	for (let seed = firstSeed; seed < firstSeed + SEEDS; seed++) results.push(await simulate(seed, rated));
	const shares = spans.map(
		(_, at) =>
			total(results.map(({ windows }) => windows[at].wrong)) / total(results.map(({ windows }) => windows[at].all)),
	);
	const kept = results.map((result) => result.kept);
	console.log(
		`| ${name} | ${shares.map(percent).join(" | ")} | ${percent(total(kept) / SEEDS)} (${percent(Math.min(...kept))}) |`,
	);
}
