/** Word ranking on the labelled sets. `--tuning` leaves the held-out prompts unread. */

import { DEFAULTS } from "../src/base/settings.ts";
import { choose } from "../src/recall/choose.ts";
import { catalogOf, loadSet, measure, printFigures, promptsFor, readLines, shownIds } from "./relevance-set.ts";

function run(lessons, prompts) {
	const catalog = catalogOf(lessons);
	return prompts.map((prompt) => ({ prompt, ids: shownIds(choose(catalog, prompt.prompt, DEFAULTS)) }));
}

function inStoresOfOne({ lessons, prompts }) {
	return lessons.flatMap((lesson) => run([lesson], promptsFor(lesson, prompts)));
}

const [web, backend, freelance, mixed, apps] = ["web", "backend", "freelance", "mixed", "apps"].map(loadSet);
const rows = [
	["web, tuning half", run(web.lessons, web.tuning)],
	["web, extra prompts for tuning", run(web.lessons, readLines("web", "extra-prompts"))],
	["backend, tuning", run(backend.lessons, backend.prompts)],
	["freelance, tuning", run(freelance.lessons, freelance.prompts)],
	["mixed, tuning", run(mixed.lessons, mixed.prompts)],
	["mixed, tuning, stores of one entry", inStoresOfOne(mixed)],
];
if (!process.argv.includes("--tuning")) {
	rows.push(
		["web, held-out half", run(web.lessons, web.heldOut)],
		["web, whole", run(web.lessons, web.prompts)],
		["apps, held out", run(apps.lessons, apps.prompts)],
		["apps, held out, stores of one entry", inStoresOfOne(apps)],
		[
			"apps, held out, among all sets' lessons",
			run(
				[web, backend, freelance, mixed, apps].flatMap((set) => set.lessons),
				apps.prompts,
			),
		],
	);
}
printFigures(rows.map(([name, results]) => [name, measure(results)]));
