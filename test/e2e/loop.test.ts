import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { Store } from "../../src/store/store.ts";
import { gate, learns, once, PNPM, warmTest as test } from "../support/fixtures.ts";
import { filesUnder, until, write } from "../support/sandbox.ts";
import { call, inTurn, never } from "../support/scripted-model.ts";

const echo = (word) => call("bash", { command: `echo ${word}` });
const newTurns = (request) => request.text.split("# New turns")[1];

test("a correction in a one-shot run is saved after Pi has gone, and shown to the next Pi", async ({ box }) => {
	const reviewer = gate(learns(PNPM));
	box.model.reviewer = reviewer;
	expect(await box.run(["-p", "no, use pnpm"])).toEqual({ stdout: "Done.\n", stderr: "", code: 0 });
	expect(box.read("MEMORY.md") + box.read("USER.md")).toBe("");
	reviewer.open();
	await box.idle();

	const [entry] = box.store.entries("MEMORY.md");
	expect(entry).toMatchObject({ ...PNPM, confidence: 0.6, project: box.project });
	expect(box.model.reviews).toHaveLength(1);
	expect(box.model.reviews[0].tools.sort()).toEqual(["learn_pattern", "recall"]);
	expect(filesUnder(join(box.agentDir, "sessions"))).toHaveLength(1);

	await box.ask("install lodash");
	expect(box.model.prompts[1].last).toContain(`[60%] Use pnpm, not npm (${entry.id})\n  npm makes a second lockfile.`);
	expect(box.summaries()).toHaveLength(1);
	expect(box.model.reviews[1].system).toBe(box.model.reviews[0].system);
	expect(box.model.reviews[1].tools.sort()).toEqual([
		"amend_lesson",
		"learn_pattern",
		"rate_pattern",
		"recall",
		"retire_lesson",
	]);
	expect(newTurns(box.model.reviews[1]).split("\n\n")[0]).toBe("\n[user] install lodash\n[assistant] Done.");

	box.config({ autoReflect: false });
	const elsewhere = join(box.home, "elsewhere");
	mkdirSync(elsewhere);
	await box.ask("install lodash", { cwd: elsewhere });
	expect(box.model.prompts[2].text).toBe("install lodash");
});

test("a notice waits for a UI, and is shown once", async ({ box }) => {
	box.model.reviewer = learns(PNPM);
	await box.ask("no, use pnpm");
	await box.ask("thanks");
	const first = await box.rpc();
	expect(first.notices).toEqual([
		expect.stringMatching(
			/^💾 Learned: Use pnpm, not npm\n +For this project\. Take it back with \/forget hint_\w+\.$/,
		),
	]);
	await first.quit();
	expect((await box.rpc()).notices).toEqual([]);
});

test("thanks costs nothing, short corrections are reviewed, and the outcomes differ", async ({ box }) => {
	await box.ask(["thanks!", "ok"]);
	expect(box.model.reviews).toEqual([]);
	await box.ask("不对，用 pnpm");
	box.model.reviewer = learns(PNPM);
	await box.ask("no, use pnpm");
	box.model.reviewer = () => ({ status: 401, message: "bad key" });
	await box.ask("no, use yarn");
	expect(box.log.map((review) => review.outcome)).toEqual(["skipped", "skipped", "nothing", "saved", "failed"]);
});

test("turn_end forks every reviewEvery turns, agent_end for the rest, and each turn is reviewed once", async ({
	box,
}) => {
	box.config({ reviewEvery: 2 });
	const afterReview = (reply) => () => until(() => box.log.length === 1).then(() => reply);
	box.model.agent = inTurn(echo("alpha"), echo("beta"), afterReview("All three done."));
	await box.ask("run the steps");
	await box.ask("and one more", { args: ["--continue"] });
	const [first, second, third] = box.model.reviews.map(newTurns);
	expect(first).toMatch(/\[user\] run the steps\n\[call\] bash echo alpha\n\[call\] bash echo beta\n\n/);
	expect(second).toContain("All three done.");
	expect(second).not.toMatch(/alpha|beta/);
	expect(third).not.toContain("All three done.");
	expect(box.model.reviews[2].text).toMatch(
		/in outline.*\n\[user\] run the steps\n(?:\[call\].*\n)+\[assistant\] All three done/,
	);
	expect(box.model.reviews).toHaveLength(3);
});

test("a run that Pi retries is reviewed after the retry", async ({ box }) => {
	box.settings({ retry: { baseDelayMs: 1 } });
	const queuedBeforeRetry = [];
	box.model.agent = inTurn({ status: 500 }, () => {
		queuedBeforeRetry.push(...box.jobs, ...box.log);
		return "Second try worked.";
	});
	await box.ask("no, use pnpm");
	expect(queuedBeforeRetry).toEqual([]);
	expect(box.model.reviews.map(newTurns)).toEqual([
		expect.stringMatching(/no, use pnpm\n\[assistant\] Second try worked/),
	]);
});

test("an aborted run is reviewed with what the user says next, or else at shutdown", async ({ box }) => {
	const pi = await box.rpc();
	const interrupt = async (message) => {
		const requests = box.model.prompts.length;
		box.model.agent = inTurn(never);
		await pi.send({ type: "prompt", message });
		await until(() => box.model.prompts.length > requests);
		await pi.send({ type: "abort" });
	};
	await interrupt("install lodash");
	expect(box.jobs).toEqual([]);
	await pi.prompt("no, use pnpm");
	await box.idle();
	expect(newTurns(box.model.reviews[0])).toMatch(
		/install lodash\n\[event\] The user interrupted.*\n\[user\] no, use pnpm/,
	);
	await interrupt("never touch the lockfile");
	await pi.quit();
	await box.idle();
	expect(newTurns(box.model.reviews[1])).toContain("never touch the lockfile");
});

test("what is left is reviewed before compaction", async ({ box }) => {
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const pi = await box.rpc();
	await pi.prompt("thanks");
	box.model.agent = inTurn(never);
	await pi.send({ type: "prompt", message: "never touch the lockfile" });
	await until(() => box.model.prompts.length === 2);
	await pi.send({ type: "abort" });
	await pi.send({ type: "compact" });
	await until(() => box.model.reviews.length === 1);
	expect(box.model.reviews[0].text).toContain("[user] never touch the lockfile");
});

test("the full context is unclipped, and each review extends the one before", async ({ box }) => {
	box.config({ reviewEvery: 1, reviewContext: "full" });
	const long = `start ${"lorem ipsum ".repeat(500)}end`;
	box.model.agent = () => long;
	await box.ask("first question");
	await box.ask("second question", { args: ["--continue"] });
	const [first, second] = box.model.reviews.map((request) => request.text.split("\n\nOnly the last")[0]);
	expect(first).toContain(long);
	expect(second.startsWith(`${first.trimEnd()}\n\n[user] second question`)).toBe(true);
});

test("the reviewer takes the configured model, else the session's, and none of the user's prompt files", async ({
	box,
}) => {
	write(join(box.agentDir, "APPEND_SYSTEM.md"), "Talk like a pirate.");
	await box.ask("no, use pnpm", { args: ["--model", "scripted/cheap"] });
	box.config({ model: "main" });
	await box.ask("no, use pnpm", { args: ["--model", "scripted/cheap"] });
	expect(box.model.reviews.map((request) => request.body.model)).toEqual(["cheap", "main"]);
	expect(box.model.reviews[0].system).toBe(
		["reviewer", "checks"].map((name) => readFileSync(`prompts/${name}.md`, "utf8").trim()).join("\n\n"),
	);
});

test("the agent can save and recall, by words and by id", async ({ box }) => {
	box.config({ autoReflect: false });
	box.model.agent = learns(PNPM);
	await box.ask("remember the package manager");
	await box.ask("remember the package manager");
	expect(box.model.prompts.at(-1).last).toContain("Already known");
	const [entry, ...others] = box.store.entries("MEMORY.md");
	expect(others).toEqual([]);
	for (const query of ["which lockfile do we keep", entry.id]) {
		box.model.agent = once("recall", { query });
		await box.ask("hello");
		expect(box.model.prompts.at(-1).last).toContain("Use pnpm, not npm");
	}
	expect(box.model.reviews).toEqual([]);
});

test("PI_HINDSIGHT=off does nothing, read never writes, and PI_HINDSIGHT_DIR moves the store", async ({ box }) => {
	box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM });
	await box.ask("install lodash", { env: { PI_HINDSIGHT: "off" } });
	expect(box.model.prompts[0]).toMatchObject({ text: "install lodash", tools: ["read", "bash", "edit", "write"] });
	await box.ask("install lodash", { env: { PI_HINDSIGHT: "read" } });
	expect(box.model.prompts[1].text).toContain("hint_pnpm");
	expect(box.model.prompts[1].tools).not.toContain("learn_pattern");
	expect(await box.command("/forget hint_pnpm", { env: { PI_HINDSIGHT: "read" } })).toContain("PI_HINDSIGHT is read");
	expect(filesUnder(box.store.folder)).toEqual([box.store.path("MEMORY.md")]);

	box.model.reviewer = learns(PNPM);
	box.store = new Store(join(box.home, "moved"));
	await box.ask("no, use pnpm", { env: { PI_HINDSIGHT_DIR: "../moved" } });
	expect(box.summaries()).toEqual([PNPM.summary]);
});
