/** What hindsight costs, beside bare Pi. The model is scripted and answers at once, so every millisecond is ours or Pi's. */

import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { ROOT, Sandbox, write } from "../test/support/sandbox.ts";
import { call, inTurn } from "../test/support/scripted-model.ts";
import { manyLessons, storeText } from "./relevance-set.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 31);
const PROMPT = "rename the fullName column to displayName in the prisma schema, dont lose the data";
const AGENTS = Array.from(
	{ length: 10 },
	(_, at) => `- Never run \`make reset-${at}\`: the team shares it. <!-- check: {run: [make reset-${at}]} -->\n`,
).join("");
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const sizeOf = (request) => JSON.stringify(request.body).length;

function unpackedTarball(folder) {
	execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], { cwd: ROOT });
	execFileSync("tar", ["xzf", readdirSync(folder).find((name) => name.endsWith(".tgz"))], { cwd: folder });
	return join(folder, "package");
}

/** The cases take turns at going first, and each round's times are divided by that round's bare Pi, so that drift cancels. */
async function wallTimes(bundle, blank) {
	const cases = [
		["bare Pi"],
		["an extension that does nothing", blank],
		["installed", bundle],
		["source", ROOT],
		["installed, 100 entries and an AGENTS.md with ten checks", bundle, 100, AGENTS],
		["installed, 1,000 entries", bundle, 1000],
		["source, 1,000 entries", ROOT, 1000],
	];
	const runs = [];
	for (const [name, source, entries, instructions] of cases) {
		const box = await Sandbox.create({ packages: source ? [source] : [] });
		if (process.env.REVIEWS === "off") box.config({ autoReflect: false });
		if (entries) write(box.store.path("MEMORY.md"), storeText(manyLessons(entries)));
		if (instructions) write(join(box.project, "AGENTS.md"), instructions);
		runs.push({ name, box, times: [] });
	}
	for (let round = -2; round < ROUNDS; round++) {
		for (const { box, times } of runs.map((_, at) => runs.at((at + round) % runs.length))) {
			const start = performance.now();
			await box.run(["-p", PROMPT]);
			if (round >= 0) times.push(performance.now() - start);
			await box.idle();
		}
	}
	const [bare, , empty] = runs;
	const rows = runs.map(({ name, times }) => {
		const ratio = median(times.map((time, round) => time / bare.times[round]));
		return [`\`pi -p\`, ${name}`, `${median(times).toFixed(0)} ms, ${ratio.toFixed(3)}×`];
	});
	rows.push([
		"Characters added to a request, empty store",
		sizeOf(empty.box.model.prompts[0]) - sizeOf(bare.box.model.prompts[0]),
	]);
	for (const { box } of runs) await box.dispose();
	return rows;
}

async function reviewerInput(name, config) {
	const box = await Sandbox.create();
	box.config(config);
	const pi = await box.rpc();
	const command = (number) =>
		call("bash", { command: `seq -f "line %g of the output of step ${number}" 200 | head -c 3000` });
	for (let prompt = 0; prompt < 20; prompt++) {
		const reviewed = (reply) => () => box.idle().then(() => reply);
		box.model.agent = inTurn(
			command(1),
			reviewed(command(2)),
			reviewed("The change is in place and checked. ".repeat(17).slice(0, 600)),
		);
		await pi.prompt(`Task ${prompt}: move the next handler to the new router and check that it still works`);
		await box.idle();
	}
	const sizes = box.model.reviews.map(sizeOf);
	await box.dispose();
	const total = sizes.reduce((sum, size) => sum + size, 0);
	const [middle, last] = [sizes[sizes.length >> 1], sizes.at(-1)];
	return [
		`Reviewer input over 20 prompts, ${name}`,
		`${total} characters in ${sizes.length} requests (middle one ${middle}, last ${last})`,
	];
}

function inProcess(entries) {
	const output = execFileSync(process.execPath, ["--expose-gc", join(ROOT, "bench/choosing.ts"), String(entries)]);
	return JSON.parse(output);
}

const packing = await Sandbox.create();
const blank = write(join(packing.home, "blank.ts"), "export default function () {}\n");
const rows = [...(await wallTimes(unpackedTarball(packing.home), blank)), ...inProcess(1000), ...inProcess(10_000)];
await packing.dispose();
if (!process.argv.includes("--quick")) {
	rows.push(
		await reviewerInput("default", {}),
		await reviewerInput("every turn in full", { reviewEvery: 1, reviewContext: "full" }),
	);
}
console.log(
	`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, medians of ${ROUNDS} rounds\n\n| Figure | Measured |\n|---|---|`,
);
for (const row of rows) console.log(`| ${row.join(" | ")} |`);
