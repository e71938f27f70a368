import { chmodSync, globSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { isRunning } from "../../src/base/processes.ts";
import { gate, learns, PNPM, warmTest as test } from "../support/fixtures.ts";
import { until, write } from "../support/sandbox.ts";
import { inTurn } from "../support/scripted-model.ts";

const CONFLICT = "<<<<<<< HEAD\n§\nOne\n=======\n§\nTwo\n>>>>>>> theirs\n";
const jobsOf = (box) => box.jobs.map((path) => JSON.parse(readFileSync(path, "utf8")));
const words = (prefix, length) => Array.from({ length }, (_, index) => `${prefix}x${index}y`);

function useWindow(box, contextWindow) {
	const [main, cheap] = box.provider().models;
	box.providers({ scripted: box.provider({ models: [main, { ...cheap, contextWindow }] }) });
}

/** The words that are not exactly once in the new turns of these requests. */
function notOnce(typed, requests) {
	const sent = requests.map((request) => request.text.split("# New turns")[1]).join("\n");
	return typed.filter((word) => sent.split(word).length !== 2);
}

test("after a run of 429s, every word of 25 prompts reaches the model once, with no Pi open", {
	timeout: 240_000,
}, async ({ box }) => {
	useWindow(box, 13_000);
	box.config({ model: "cheap", dailyReviewTokens: 0 });
	const prompts = Array.from({ length: 25 }, (_, index) => words(`p${index}`, 150));
	await box.ask(prompts.map((prompt) => prompt.join(" ")));
	box.config({ model: "cheap" });
	box.model.reviewer = () => ({ status: 429, message: "too many tokens" });
	for (let round = 0; round < 3; round++) {
		await box.ask("thanks");
		box.changeJobs({ notBefore: 0 });
	}
	box.model.reviewer = () => "Nothing to save.";
	const refused = box.model.reviews.length;
	await box.ask("thanks");
	await until(() => box.jobs.length === 0);
	const answered = box.model.reviews.slice(refused);
	expect([refused, answered.length, notOnce(prompts.flat(), answered)]).toEqual([3, 2, []]);
});

test("after an overflow the job is split, and no word is cut", async ({ box }) => {
	useWindow(box, 7000);
	box.config({ model: "cheap" });
	const typed = words("w", 500);
	box.model.reviewer = inTurn({ status: 400, message: "This model's maximum context length is 4096 tokens" });
	await box.ask(typed.join(" "));
	box.changeJobs({ notBefore: 0 });
	await box.ask("thanks");
	await until(() => box.jobs.length === 0);
	const answered = box.model.reviews.slice(1);
	expect([answered.length, notOnce(typed, answered)]).toEqual([2, []]);
});

test.for([
	["MEMORY.md", CONFLICT, ""],
	["config.json", '{"minConfidence": 0,5}', "{}"],
])("while %s cannot be read, a job waits and uses no retry", async ([file, broken, mended], { box }) => {
	const reviewer = gate(learns(PNPM));
	box.model.reviewer = reviewer;
	await box.run(["-p", "no, use pnpm"]);
	await until(() => box.model.reviewing === 1);
	// This one's reviewer is forked, and waits for the first.
	await box.run(["-c", "-p", "and run the tests"]);
	write(box.store.path(file), broken);
	reviewer.open();
	await box.idle();
	await box.ask("thanks");
	expect([box.model.reviews.length, jobsOf(box).map((job) => job.attempts)]).toEqual([1, [0, 0]]);
	write(box.store.path(file), mended);
	await box.ask("thanks");
	expect([box.summaries(), box.jobs]).toEqual([[PNPM.summary], []]);
	expect(box.log.filter((review) => review.outcome === "failed")).toEqual([]);
});

test("an expired job is announced by pi -p, and again in the next UI", async ({ box }) => {
	box.config({ dailyReviewTokens: 0 });
	await box.ask("no, use pnpm");
	box.changeJobs({ created: 0 });
	expect((await box.ask("thanks")).stderr).toContain("1 prompt was not reviewed");
	expect((await box.ask("thanks")).stderr).toBe("");
	expect((await box.rpc()).notices).toEqual([expect.stringContaining("1 prompt was not reviewed")]);
});

test("a reviewer that slept for over a minute is not taken for dead", async ({ box }) => {
	const reviewer = gate(learns(PNPM));
	box.model.reviewer = reviewer;
	await box.run(["-p", "no, use pnpm"]);
	await until(() => box.model.reviewing === 1);
	const [pid] = box.reviewers();
	process.kill(pid, "SIGSTOP");
	const then = new Date(Date.now() - 65_000);
	for (const path of globSync(box.store.statePath("locks", "*", "*"))) utimesSync(path, then, then);
	await box.run(["-p", "thanks"]);
	expect(box.reviewers()).toEqual([pid]);
	process.kill(pid, "SIGCONT");
	reviewer.open();
	await box.idle();
	expect([box.model.reviews.length, box.log.map((review) => review.outcome)]).toEqual([1, ["skipped", "saved"]]);
});

test.for(["models.json", "auth.json"])(
	"a key command in %s may be relative to the project, of which nothing is loaded",
	async (file, { box }) => {
		chmodSync(write(join(box.project, "key.sh"), "#!/bin/sh\necho from-the-project\n"), 0o755);
		write(join(box.project, "AGENTS.md"), "Be brief.");
		box.config({ offerRules: false });
		write(join(box.project, ".pi/APPEND_SYSTEM.md"), "PROJECT RULE");
		write(
			join(box.project, ".pi/extensions/trace.ts"),
			"export default () => { if (process.env.PI_HINDSIGHT_REVIEWER) process.exit(1); };",
		);
		if (file === "models.json") box.providers({ scripted: box.provider({ apiKey: "!./key.sh" }) });
		else write(join(box.agentDir, file), { scripted: { type: "api_key", key: "!./key.sh" } });
		await box.run(["--approve", "-p", "no, use pnpm"]);
		// Pi touches auth.json until it exits, which is after the reviewer has released its locks.
		const reviewers = box.reviewers();
		await until(() => !reviewers.some(isRunning));
		expect(box.model.requests.map(({ headers }) => headers.authorization)).toEqual(
			Array(2).fill("Bearer from-the-project"),
		);
		expect(JSON.stringify(box.model.reviews[0].body)).not.toContain("PROJECT RULE");
	},
);

test("an absurdly long name is refused", async ({ box }) => {
	const pi = await box.rpc();
	const name = "claude-".repeat(300);
	for (const line of [`set-model ${name}`, `set-provider ${name}`, `set semanticModel ${name}`, `set ${name} 1`]) {
		expect(await pi.command(`/hindsight config ${line}`)).toContain("at most 256 characters, and this one has 2100");
	}
});
