/** The labelled sets in bench/relevance, and the three figures that are measured on them. */

import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Catalog } from "../src/recall/catalog.ts";
import { writeEntry } from "../src/store/format.ts";
import { Store } from "../src/store/store.ts";

function readLines(set, name) {
	const text = readFileSync(new URL(`relevance/${set}/${name}.jsonl`, import.meta.url), "utf8");
	return text
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));
}

/** Within each kind, the 1st, 3rd, 5th… prompts are for tuning, and the others are held out. */
export function loadSet(set) {
	const prompts = readLines(set, "prompts");
	const kinds = [...Map.groupBy(prompts, (prompt) => prompt.kind).values()];
	const half = (parity) => kinds.flatMap((kind) => kind.filter((_, index) => index % 2 === parity));
	return { lessons: readLines(set, "lessons"), prompts, tuning: half(0), heldOut: half(1) };
}

/** The web set's lessons over and over, each copy with words of its own, so that the vocabulary grows as well. */
export function manyLessons(amount) {
	const { lessons } = loadSet("web");
	return Array.from({ length: amount }, (_, index) => {
		const lesson = lessons[index % lessons.length];
		const detail = `${lesson.detail} Seen in module${index} of service${index % 97}.`;
		return { ...lesson, id: `hint_${index}`, created: new Date().toISOString(), source: "review", detail };
	});
}

export function storeText(lessons) {
	return `${lessons.map(({ id, ...content }) => writeEntry(id, content)).join("\n\n")}\n`;
}

export function scratchFolder() {
	const folder = mkdtempSync(join(tmpdir(), "hindsight-bench-"));
	process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
	return folder;
}
process.setMaxListeners(0);

export function catalogOf(lessons) {
	const folder = scratchFolder();
	writeFileSync(join(folder, "MEMORY.md"), storeText(lessons));
	return new Catalog(new Store(folder), { name: folder, names: [folder], root: folder });
}

/** A new user's store of each lesson, with the prompts that want it and all those that want nothing. */
function storesOfOne({ lessons, prompts }) {
	return lessons.map((lesson) => ({
		lessons: [lesson],
		prompts: prompts.filter((prompt) => prompt.kind === "none" || prompt.relevant[0] === lesson.id),
	}));
}

/** By name, each row of a table of figures: its stores, each with the prompts that are put to it. */
export function trials(tuningOnly) {
	const sets = ["web", "backend", "freelance", "mixed", "apps"].map(loadSet);
	const [web, backend, freelance, mixed, apps] = sets;
	const tuning = {
		"web, tuning half": [{ ...web, prompts: web.tuning }],
		"web, extra prompts": [{ ...web, prompts: readLines("web", "extra-prompts") }],
		backend: [backend],
		freelance: [freelance],
		mixed: [mixed],
		"mixed, stores of one": storesOfOne(mixed),
	};
	const heldOut = {
		"web, held-out half": [{ ...web, prompts: web.heldOut }],
		"web, whole": [web],
		apps: [apps],
		"apps, stores of one": storesOfOne(apps),
		"apps, among all lessons": [{ ...apps, lessons: sets.flatMap((set) => set.lessons) }],
	};
	return tuningOnly ? tuning : { ...tuning, ...heldOut };
}

export function shownIds(choices) {
	return choices.filter((choice) => !choice.leftOut).map((choice) => choice.item.id);
}

/** `results` pairs each prompt with the ids that it got. Each figure is a count and a total. */
export function measure(results) {
	const share = (rows, test) => [rows.filter(test).length, rows.length];
	const hit = (rows) => share(rows, ({ prompt, ids }) => ids.some((id) => prompt.relevant.includes(id)));
	const ofKind = (...kinds) => results.filter(({ prompt }) => kinds.includes(prompt.kind));
	const injected = results.flatMap(({ prompt, ids }) =>
		ids.map((id) => [...prompt.relevant, ...prompt.acceptable].includes(id)),
	);
	return {
		hit: hit(results.filter(({ prompt }) => prompt.relevant.length > 0)),
		precision: share(injected, Boolean),
		silence: share(ofKind("none"), ({ ids }) => ids.length === 0),
		"direct, error, path": hit(ofKind("direct", "error", "path")),
		paraphrase: hit(ofKind("paraphrase")),
	};
}

export function printFigures(rows) {
	const cell = ([count, total]) => (total ? `${((100 * count) / total).toFixed(1)}% (${count}/${total})` : "");
	console.log(`| | ${Object.keys(rows[0][1]).join(" | ")} |\n|---|---|---|---|---|---|`);
	for (const [name, figures] of rows) console.log(`| ${name} | ${Object.values(figures).map(cell).join(" | ")} |`);
}
