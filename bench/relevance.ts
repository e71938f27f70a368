/** Word ranking on the labelled sets. `--tuning` leaves the held-out prompts unread. */

import { DEFAULTS } from "../src/base/settings.ts";
import { choose } from "../src/recall/choose.ts";
import { catalogOf, loadSet, measure, printFigures, promptsFor, shownIds } from "./relevance-set.ts";

function run(catalog, prompts) {
	return prompts.map((prompt) => ({ prompt, ids: shownIds(choose(catalog, prompt.prompt, DEFAULTS)) }));
}

const web = loadSet("web");
const mixed = loadSet("mixed");
const catalog = catalogOf(web.lessons);
const rows = [
	["web, tuning half", run(catalog, web.tuning)],
	["mixed (all tuned on)", run(catalogOf(mixed.lessons), mixed.prompts)],
	[
		"mixed, stores of one entry",
		mixed.lessons.flatMap((lesson) => run(catalogOf([lesson]), promptsFor(lesson, mixed.prompts))),
	],
];
if (!process.argv.includes("--tuning")) {
	rows.splice(1, 0, ["web, held-out half", run(catalog, web.heldOut)], ["web, whole", run(catalog, web.prompts)]);
}
printFigures(rows.map(([name, results]) => [name, measure(results)]));
