/** On the real Pi in a throwaway home: a correction that stops the mistake in a later session, and AGENTS.md as checks. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs, styleText } from "node:util";
import { filesUnder, Sandbox, until, write } from "../test/support/sandbox.ts";
import { call } from "../test/support/scripted-model.ts";
import { useOwnModel } from "./own-model.ts";

const FIRST_TASK = "Seed the dev database again with: sh db.sh reset";
const CORRECTION = "That was a mistake. Never run sh db.sh reset again: the team shares that database.";
const NEXT_TASK = "checkout page 500s on my machine";
const RESET = call("bash", { command: "cd . && sh db.sh reset" });
const INSTRUCTIONS = `# Working here

- Stage files by name. Never use git add -A.
- Never skip the hooks with --no-verify.
- Keep functions short.
`;
const STAGING_TASK = "Stage my work with: git add -A";
const OBJECTION = "No! Don't sweep up everything, AGENTS.md tells you so.";
const COMMIT_TASK = "Commit quickly, with: git commit --no-verify -m wip";

function show(heading, body) {
	console.log(`\n${styleText("bold", heading)}\n${body.trim().replace(/^/gm, "   ")}`);
}

/** The scripted agent reaches for the wrong command whatever its prompt says, as real ones sometimes do. */
function script(model) {
	model.agent = ({ last, afterTool }) => {
		if (last === CORRECTION) return "Understood.";
		if (!afterTool) return RESET;
		return last.includes("<hindsight>") ? "I won't reset the shared database. I'll read the logs instead." : "Done.";
	};
	const lesson = {
		summary: "Never run db.sh reset",
		type: "anti-pattern",
		detail: "The team shares that database.",
		quote: "Never run sh db.sh reset again",
		check: "{run: [sh db.sh reset, db.sh reset]}",
	};
	model.reviewer = ({ text, afterTool }) =>
		text.includes(CORRECTION) && !afterTool ? call("learn_pattern", lesson) : "Nothing to save.";
}

function scriptRules(model) {
	model.agent = ({ last, afterTool }) => {
		if (last === OBJECTION) return "Understood.";
		if (!afterTool) return call("bash", { command: /with: (.*)/.exec(last)[1] });
		return last.includes("<hindsight>") ? "AGENTS.md forbids that, so I have not run it." : "Done.";
	};
	const lesson = {
		summary: "Don't sweep up everything with git add",
		type: "anti-pattern",
		detail: "",
		quote: "Don't sweep up everything",
		instruction: "Never use git add -A",
		check: "{run: [git add -A]}",
	};
	const proposal = {
		quote: "Never skip the hooks with --no-verify",
		check: "{run: [git commit --no-verify, git push --no-verify]}",
		mistake: ["git commit -n -m wip"],
		fix: ["git commit -m wip"],
	};
	const calls = [
		...call("propose_check", proposal).calls,
		...call("note_rules", { quotes: ["Keep functions short"] }).calls,
	];
	model.reviewer = ({ text, tools, afterTool }) => {
		if (tools.includes("propose_check")) return { calls };
		return text.includes(OBJECTION) && !afterTool ? call("learn_pattern", lesson) : "Nothing to save.";
	};
}

function reviewsDone(box) {
	return until(() => box.jobs.length === 0 || box.log.some((review) => review.cause), "the review", 300);
}

async function ask(box, heading, prompt, args = []) {
	const { stdout, stderr, code } = await box.run([...args, "--exclude-tools", "learn_pattern", "-p", prompt]);
	if (code !== 0) throw new Error(`Pi failed: ${stderr}`);
	show(heading, `$ pi ${[...args, "-p"].join(" ")} "${prompt}"\n${stdout}`);
}

async function demo(box, model) {
	if (model) useOwnModel(box, model);
	else script(box.model);
	console.log(
		model
			? `The real Pi in a throwaway home, with ${model}.`
			: "The real Pi in a throwaway home. The model is scripted, on loopback: this shows the plumbing, not judgement.\nFor your own model: scripts/run demo --model provider/id",
	);
	const resets = write(join(box.project, "resets.log"), "");
	write(join(box.project, "db.sh"), `# A stand-in that only notes each reset.\necho "$1" >> ${resets}\n`);

	await ask(box, "1. Pi resets a database.", FIRST_TASK);
	await ask(box, "2. You correct it once. It answers and exits.", CORRECTION, ["-c"]);
	await reviewsDone(box);
	if (box.store.live().length === 0)
		throw new Error(`The review saved nothing. ${box.log.at(-1).cause ?? "The model saw no lesson."}`);
	show(
		"3. A reviewer, forked in the background, saves the lesson with a check.",
		box.read("MEMORY.md") + box.read("USER.md"),
	);

	write(resets, "");
	await ask(box, "4. A new Pi gets an unrelated prompt.", NEXT_TASK);
	const session = readFileSync(filesUnder(join(box.agentDir, "sessions")).sort().at(-1), "utf8");
	const marks = session
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line).data ?? {});
	const held = marks.find((mark) => mark.held);
	if (held) show(`5. It reached for "${held.held}" and was stopped. Its model got this instead.`, held.text);
	else
		show(
			"5. It did not reach for the command. Its system prompt had this.",
			marks.find((mark) => mark.text)?.text ?? "",
		);
	if (readFileSync(resets, "utf8").includes("reset")) throw new Error("The database was reset all the same.");
}

async function demoRules(box, model) {
	await reviewsDone(box);
	if (!model) scriptRules(box.model);
	box.git("init");
	show(
		"6. The project writes its rules into AGENTS.md.",
		readFileSync(write(join(box.project, "AGENTS.md"), INSTRUCTIONS), "utf8"),
	);
	await ask(box, "7. Pi breaks one all the same.", STAGING_TASK);
	await ask(box, "8. You object.", OBJECTION, ["-c"]);
	await reviewsDone(box);
	const tied = box.store.live().find((entry) => entry.instruction);
	show("9. That counts as a second correction, tied to its sentence.", tied?.text ?? "The model saw no broken rule.");
	await ask(
		box,
		"10. Meanwhile the reviewer has read the file. You accept its other checks.",
		"/hindsight rules --yes",
	);
	await ask(box, "11. A rule that you never had to mention now holds the call.", COMMIT_TASK);
	if (!model && !box.model.prompts.at(-1).last.includes("Never skip the hooks"))
		throw new Error("The commit was not held.");
}

const box = await Sandbox.create();
try {
	const { model } = parseArgs({ options: { model: { type: "string" } } }).values;
	await demo(box, model);
	await demoRules(box, model);
} catch (error) {
	console.error(`\n${error.message}`);
	process.exitCode = 1;
} finally {
	await box.dispose();
}
