/**
 * How the work of `/hindsight import` grows: from finding and reading the source to the written history. The store and
 * the archive grow with the import, so anything that compares each new lesson with each old one shows.
 */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { purgeHash } from "../src/learn/purge-hash.ts";
import { writeEntry } from "../src/store/format.ts";
import { Store } from "../src/store/store.ts";
import { seeded } from "./random.ts";

const SIZES = [500, 5000];
const RUNS = 3;
const AIM = 12;
const VOCABULARY = 20_000;

// The command looks for other tools' memory in the home folder.
const home = mkdtempSync(join(tmpdir(), "hindsight-growth-"));
Object.assign(process.env, { HOME: home, USERPROFILE: home, PI_CODING_AGENT_DIR: home });
const { IMPORT_COMMAND } = await import("../src/import/command.ts");

/** Words follow Zipf's law, as in real text: a few are in many lessons. */
function sentences(seed) {
	const random = seeded(seed);
	const word = () => {
		const digits = [...String(Math.floor(20 * (VOCABULARY / 20) ** random()))];
		return digits.map((digit) => `${"bdfgklmprt"[digit]}o`).join("");
	};
	return () => `Run ${word()} ${word()} before the ${word()} ${word()} in ${word()} ${word()}`;
}

async function cpuOfImport(size, seed) {
	const folder = mkdtempSync(join(home, "store-"));
	const sentence = sentences(seed);
	const fill = (file, length, line) => writeFileSync(join(folder, file), Array.from({ length }, line).join("\n\n"));
	const entry = (id, rest) =>
		writeEntry(id, { type: "workflow", confidence: 0.6, tags: [], summary: sentence(), detail: sentence(), ...rest });
	const retired = [
		() => ({ reason: "forgotten" }),
		() => ({ reason: "forgotten", summary: "(purged)", hash: purgeHash(sentence()) }),
		() => ({ reason: "cleared" }),
		() => ({ reason: "over capacity" }),
	];
	fill("MEMORY.md", size, (_, number) => entry(`hint_live${number}`));
	fill("ARCHIVE.md", size / 2, (_, number) => entry(`hint_old${number}`, retired[number % retired.length]()));
	fill("list.md", size, () => `- ${sentence()}\n  ${sentence()}`);

	const store = new Store(folder);
	const project = { name: folder, names: [folder], root: folder };
	const session = {
		id: "bench",
		store,
		instructions: { files: [] },
		project,
		ctx: { cwd: folder },
		requireWritable() {},
	};
	const start = process.cpuUsage();
	const answer = await IMPORT_COMMAND.run({ session, text: "list.md", has: () => false, confirm: async () => true });
	const { user, system } = process.cpuUsage(start);
	if (store.live().length < 1.9 * size) throw new Error(`Too little was imported: ${answer}`);
	return (user + system) / 1000;
}

try {
	await cpuOfImport(SIZES[0], 0);
	const medians = [];
	for (const size of SIZES) {
		const times = [];
		for (let run = 1; run <= RUNS; run++) times.push(await cpuOfImport(size, size + run));
		medians.push(times.sort((a, b) => a - b)[RUNS >> 1]);
		console.log(`Import of ${size} into ${size} live and ${size / 2} archived: ${medians.at(-1).toFixed(0)} ms of CPU`);
	}
	console.log(`Growth: ${(medians[1] / medians[0]).toFixed(1)}× (aim: ${AIM}× at most)`);
} finally {
	rmSync(home, { recursive: true, force: true });
}
