/** Word ranking on the labelled sets. `--tuning` leaves out the held-out prompts. */

import { DEFAULTS } from "../src/base/settings.ts";
import { choose } from "../src/recall/choose.ts";
import { catalogOf, measure, printFigures, shownIds, trials } from "./relevance-set.ts";

function run({ lessons, prompts }) {
	const catalog = catalogOf(lessons);
	return prompts.map((prompt) => ({ prompt, ids: shownIds(choose(catalog, prompt.prompt, DEFAULTS)) }));
}

const rows = Object.entries(trials(process.argv.includes("--tuning")));
printFigures(rows.map(([name, stores]) => [name, measure(stores.flatMap(run))]));
