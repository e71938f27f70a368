/** The whole loop on the real Pi, twice, in a throwaway home. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs, styleText } from "node:util";
import { filesUnder, Sandbox, until } from "../test/support/sandbox.ts";
import { call } from "../test/support/scripted-model.ts";
import { useOwnModel } from "./own-model.ts";

const CORRECTION = "No, don't use npm in this repo. Always use pnpm: npm creates a second lockfile.";
const NEXT_TASK = "Which command would you run to install lodash?";

function show(heading, body) {
	console.log(`\n${styleText("bold", heading)}\n${body.trim().replace(/^/gm, "   ")}`);
}

function script(model) {
	model.agent = ({ text }) =>
		text.includes("<hindsight>") ? "pnpm add lodash" : text === CORRECTION ? "Understood." : "npm install lodash";
	model.reviewer = () =>
		call("learn_pattern", {
			summary: "Use pnpm, not npm",
			type: "workflow",
			detail: "npm creates a second lockfile.",
			when: "install a package, add a dependency",
		});
}

async function ask(box, heading, prompt, env) {
	const { stdout, stderr, code } = await box.run(["--exclude-tools", "bash,edit,write,learn_pattern", "-p", prompt], {
		env,
	});
	if (code !== 0) throw new Error(`Pi failed: ${stderr}`);
	show(heading, `$ pi -p "${prompt}"\n${stdout}`);
}

async function demo(box, model) {
	if (model) useOwnModel(box, model);
	else script(box.model);
	console.log(
		model
			? `The real Pi in a throwaway home, with ${model}.`
			: "The real Pi in a throwaway home. The model is scripted, on loopback: this shows the plumbing, not judgement.\nFor your own model: scripts/run demo --model provider/id",
	);

	await ask(box, "1. You correct Pi once. It answers and exits.", CORRECTION);
	const review = await until(() => box.log[0], "the review", 300);
	if (review.outcome !== "saved")
		throw new Error(`The review saved nothing. ${review.cause ?? "The model saw no lesson."}`);
	show("2. A reviewer, forked in the background, saves the lesson.", box.read("MEMORY.md") + box.read("USER.md"));

	await ask(box, "3. A new Pi gets a related task.", NEXT_TASK, { PI_HINDSIGHT: "read" });
	const session = readFileSync(filesUnder(join(box.agentDir, "sessions")).sort().at(-1), "utf8");
	const marks = session
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));
	const given = marks.flatMap(
		(entry) => (/^hindsight-(shown|snapshot)$/.test(entry.customType) && entry.data.text) || [],
	);
	if (given.length === 0) throw new Error("The lesson was not found relevant to this prompt.");
	show("4. This is what its model was given.", given.join("\n"));
}

const box = await Sandbox.create();
try {
	await demo(box, parseArgs({ options: { model: { type: "string" } } }).values.model);
} catch (error) {
	console.error(`\n${error.message}`);
	process.exitCode = 1;
} finally {
	await box.dispose();
}
