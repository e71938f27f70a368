/** Word ranking on the labelled sets. `--tuning` leaves the held-out prompts unread. */

import { DEFAULTS } from "../src/base/settings.ts";
import { choose } from "../src/recall/choose.ts";
import { catalogOf, loadSet, measure, printFigures, shownIds } from "./relevance-set.ts";

function run(catalog, prompts) {
	return prompts.map((prompt) => ({ prompt, ids: shownIds(choose(catalog, prompt.prompt, DEFAULTS)) }));
}

/** A new user's store: each lesson alone, against the prompts that want it and all those that want nothing. */
function runAlone(lessons, prompts) {
	const wanted = (lesson) => prompts.filter((prompt) => prompt.kind === "none" || prompt.relevant[0] === lesson.id);
	return lessons.flatMap((lesson) => run(catalogOf([lesson]), wanted(lesson)));
}

const web = loadSet("web");
const mixed = loadSet("mixed");
const catalog = catalogOf(web.lessons);
const rows = [
	["web, tuning half", run(catalog, web.tuning)],
	["mixed (all tuned on)", run(catalogOf(mixed.lessons), mixed.prompts)],
	["mixed, stores of one entry", runAlone(mixed.lessons, mixed.prompts)],
];
if (!process.argv.includes("--tuning")) {
	rows.splice(1, 0, ["web, held-out half", run(catalog, web.heldOut)], ["web, whole", run(catalog, web.prompts)]);
}
printFigures(rows.map(([name, results]) => [name, measure(results)]));
