import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { gate, learns, PNPM, warmTest as test } from "../support/fixtures.ts";
import { PACKAGE, until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const PORT = {
	id: "hint_port",
	type: "common-error",
	summary: "Stop the compose database first",
	error: "listen EADDRINUSE: address already in use",
};
const FAIL = "printf '\\033[31mError: listen EADDRINUSE: address already in use\\033[0m at /srv/a.js:12:3\\n'; exit 1";
const times = (request, text) => request.text.split(text).length - 1;

function seed(box) {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM }, PORT, {
		id: "hint_file",
		summary: "Amounts are integer cents",
		files: ["src/money.ts"],
	});
	box.seed("USER.md", { id: "user_brief", summary: "Answer briefly" });
}

test("over 20 prompts with saves, a reload and a resume, each request is a prefix of the next", async ({ box }) => {
	seed(box);
	box.extension("again", `export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });`);
	let pi = await box.rpc();
	for (let turn = 0; turn < 20; turn++) {
		if (turn === 3) await pi.command("/hindsight prefer Use British spelling");
		if (turn === 5)
			appendFileSync(box.store.path("MEMORY.md"), "\n§ hint_hand\n---\nRebuild the kumquat index nightly\n");
		if (turn === 8) await pi.command("/again");
		if (turn === 10) await pi.command("/forget user_brief");
		if (turn === 14) pi = await pi.quit().then(() => box.rpc({ args: ["--continue"] }));
		box.model.agent =
			turn % 6 === 1 ? learns({ type: "workflow", summary: `Shard ${turn} is special`, detail: "" }) : () => "Done.";
		await pi.prompt(turn % 2 ? "install lodash" : "look at the kumquat index");
	}
	const { prompts } = box.model;
	for (const [index, request] of prompts.slice(1).entries()) {
		const before = prompts[index].body;
		expect(JSON.stringify(request.body.messages.slice(0, before.messages.length))).toBe(
			JSON.stringify(before.messages),
		);
		expect(request.body.tools).toEqual(before.tools);
	}
	const last = prompts.at(-1);
	expect(last.system).toContain("[USER] Answer briefly");
	expect(
		["(hint_pnpm)", "(hint_hand)", "British spelling", "no longer holds. Disregard it. (user_brief)"].map((text) =>
			times(last, text),
		),
	).toEqual([1, 1, 1, 1]);
	expect(prompts[4].last).toContain("[USER] Use British spelling");
});

test("a lesson comes again once compaction or a branch has dropped it, and no file is written", async ({ box }) => {
	seed(box);
	box.settings({ compaction: { keepRecentTokens: 1 } });
	const versions = () => ["MEMORY.md", "USER.md"].map((file) => statSync(box.store.path(file)).ctimeMs);
	const before = versions();
	const pi = await box.rpc();
	for (const prompt of ["install lodash", "hello"]) await pi.prompt(prompt);
	await pi.send({ type: "compact" });
	await pi.prompt("install zod");
	expect(box.model.prompts.at(-1).last).toContain("hint_pnpm");
	const { messages } = await pi.send({ type: "get_fork_messages" });
	await pi.send({ type: "fork", entryId: messages[0].entryId });
	await pi.prompt("install zod");
	expect(box.model.prompts.at(-1).last).toContain("hint_pnpm");
	expect(versions()).toEqual(before);
});

test.for(["steer", "follow_up"])("a %s message gets its lessons, at no extra request", async (type, { box }) => {
	seed(box);
	const first = gate(type === "steer" ? call("bash", { command: "true" }) : "Done.");
	box.model.agent = inTurn(first);
	const pi = await box.rpc();
	const run = pi.prompt("hello");
	await until(() => box.model.prompts.length === 1);
	await pi.send({ type, message: "install lodash" });
	first.open();
	await run;
	expect(box.model.prompts).toHaveLength(2);
	expect([times(box.model.prompts[1], "install lodash"), times(box.model.prompts[1], "hint_pnpm")]).toEqual([1, 1]);
});

test.for(["before", "after"])(
	"preferences survive an extension that replaces the system prompt %s us",
	async (order, { box }) => {
		seed(box);
		const other = write(
			join(box.home, "replace.ts"),
			`export default (pi) => { pi.on("before_agent_start", () => ({ systemPrompt: "Replaced." })); };`,
		);
		const paths = order === "before" ? [other, PACKAGE] : [PACKAGE, other];
		await box.ask("install lodash", { args: ["--no-extensions", ...paths.flatMap((path) => ["-e", path])] });
		expect(box.model.prompts[0].system).toMatch(/^Replaced\.\n\n<hindsight>.*Answer briefly/s);
		expect(box.model.prompts[0].last).toContain("hint_pnpm");
	},
);

test("a failing tool brings its fix and a cited file its lesson, once each, and the reviewer sees neither as talk", async ({
	box,
}) => {
	seed(box);
	box.config({});
	write(join(box.project, "src/money.ts"), "export {}");
	const [fail, read] = [call("bash", { command: FAIL }), call("read", { path: "./src/money.ts" })];
	box.model.agent = inTurn(
		call("bash", { command: "cat missing" }),
		{ calls: [...fail.calls, ...fail.calls] },
		read,
		fail,
		read,
	);
	await box.ask("get it going");
	const { prompts } = box.model;
	expect(prompts[1].text).not.toContain("<hindsight>");
	expect(prompts[2].text).toMatch(/EADDRINUSE.*<hindsight>.*Stop the compose database/s);
	expect(prompts[3].last).toMatch(/^export \{\}.*integer cents/s);
	expect([times(prompts[5], "hint_port"), times(prompts[5], "hint_file")]).toEqual([1, 1]);
	const [turns, shown] = box.model.reviews[0].text.split("# Lessons that the agent was shown");
	expect(turns).not.toMatch(/compose database|integer cents/);
	expect(shown).toMatch(/hint_port.*hint_file/s);
});

test("tool calls that run side by side all work, though the first is still loading their code", async ({ box }) => {
	box.config({ autoReflect: false });
	const together = (name, ...all) => ({ calls: all.map((args) => ({ name, args })) });
	const lessons = ["Rotate the webhook certificate", "Vacuum the ledger"];
	box.model.agent = inTurn(
		together("recall", { query: "webhook" }, { query: "ledger" }),
		together("read", { path: "gone.ts" }, { path: "lost.ts" }),
		together("learn_pattern", ...lessons.map((summary) => ({ summary, type: "workflow", detail: "" }))),
	);
	expect((await box.ask("look around")).stderr).toBe("");
	expect(box.model.prompts[1].text.match(/Nothing stored matches/g)).toHaveLength(2);
	expect(box.summaries().sort()).toEqual(lessons);
});

test("a codemode script sees its results unchanged, the model gets their lessons, and the reviewer its calls", async ({
	box,
}) => {
	seed(box);
	box.config({});
	write(join(box.project, "src/money.ts"), "export {}");
	const code = `return JSON.stringify([await tools.read({ path: "src/money.ts" }), (await tools.bash({ command: ${JSON.stringify(FAIL)} })).exit_code]);`;
	box.model.agent = inTurn(call("codemode", { code }));
	await box.ask("get it going", { args: ["--tools", "+codemode"] });
	expect(box.model.prompts[1].last).toContain('["export {}",1]');
	expect(box.model.prompts[1].last).toMatch(/integer cents.*Stop the compose database/s);
	expect(box.model.reviews[0].text).toMatch(
		/\(in a script\) read src\/money.ts.*\(in a script\) bash printf.*\[error\].*EADDRINUSE/s,
	);
});

test("a follow-up borrows the topic, and an edited entry is shown again", async ({ box }) => {
	box.config({ autoReflect: false, alwaysShownChars: 0 });
	const pi = await box.rpc();
	await pi.prompt("install lodash");
	box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM });
	await pi.prompt("thanks");
	expect(box.model.prompts.at(-1).last).toBe("thanks");
	await pi.prompt("do the same for the other one");
	expect(box.model.prompts.at(-1).last).toContain("Use pnpm, not npm");
	await pi.command("/hindsight edit hint_pnpm Use pnpm 10, not npm");
	await pi.prompt("install zod");
	expect(box.model.prompts.at(-1).last).toContain("Use pnpm 10");
});

test("preferences past the budget get a line in the list, and the user is told", async ({ box }) => {
	const filler = Array.from({ length: 70 }, (_, number) => ({
		id: `user_${number}`,
		summary: `Preference ${number} ${"blah ".repeat(15)}`,
	}));
	box.seed("USER.md", ...filler, { id: "user_last", summary: "Write changelog entries in the past tense" });
	const { stderr } = await box.ask("ship it", { args: ["--no-session"] });
	expect(stderr).toContain("past the budget");
	expect(box.model.prompts[0].system).toContain("[rule] Write changelog entries in the past tense (user_last)");
});
