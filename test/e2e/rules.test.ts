import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { once, warmTest as test } from "../support/fixtures.ts";
import { until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

const GIT = "# Git\r\n\r\n- Stage files by name. Never use `git add -A`.\r\n- Keep commits small.\r\n";
const DOCS =
	"\r\n# Docs\r\n\r\n- 改动 src 之后必须更新 CHANGELOG.md。\r\n- Never publish. <!-- check: {run: [npm publish]} -->\r\n";
const ADD = { quote: "use git add -A", check: "{run: [git add -A]}", mistake: "git add --all", fix: "git add a.ts" };
const CHANGELOG = {
	quote: "改动 src 之后必须更新 CHANGELOG.md",
	check: { edit: ["src/**"], also: ["CHANGELOG.md"] },
	mistake: ["edit src/a.ts: x"],
	fix: ["edit src/a.ts: x", "edit CHANGELOG.md: x"],
};
const PUBLISH = { quote: "Never publish", check: "{run: [npm publish]}", mistake: "npm publish", fix: "npm pack" };

const proposes = (...all) => ({
	calls: [
		...all.map((args) => ({ name: "propose_check", args })),
		{ name: "note_rules", args: { quotes: ["Keep commits small", "Not in the file"] } },
	],
});
const readings = (box) => box.model.reviews.filter(({ tools }) => tools.includes("propose_check"));
const reads = (script) => (request) => (request.tools.includes("propose_check") ? script(request) : "Nothing to save.");
const agents = (box, text) => write(join(box.project, "AGENTS.md"), text);

async function answerTo(box, command) {
	box.model.agent = once("bash", { command });
	await box.ask("go on");
	return box.model.prompts.at(-1).last;
}

test("rules are proposed, tried, accepted and shared", async ({ box }) => {
	box.config({ autoReflect: false });
	const path = agents(box, GIT + DOCS);
	await answerTo(box, "git add -A; mkdir src; echo x > src/a.ts");
	box.model.reviewer = inTurn(
		proposes({ ...ADD, quote: "Never use git stash" }, { ...ADD, check: "{run: [git add]}" }, CHANGELOG, PUBLISH),
		proposes(ADD),
	);
	const list = await box.command("/hindsight rules");
	expect(box.model.reviews[1].text).toMatch(/does not stand in the file.*objects to its fix.*has a check already/s);
	expect(list).toContain("AGENTS.md has 2 rules that hindsight can hold the agent to.");
	expect(list).toContain("[x] Never use `git add -A`.\n    {run: [git add -A]}  broken 1 time in 1 session");
	expect(list).toMatch(/\[ \] 改动.*\n.*would remind in 1 of 1 run\n1 other takes judgement/);
	expect(box.store.live()).toEqual([]);

	expect(await box.command("/hindsight rules --yes")).toContain("Accepted 1 check");
	expect(box.store.live()).toMatchObject([{ instruction: "Never use `git add -A`.", check: { run: ["git add -A"] } }]);
	expect(box.read("MEMORY.md")).not.toContain("quote:");
	expect(await answerTo(box, "git add -A")).toContain("Never use `git add -A`.");
	expect(box.model.prompts.at(-1).system.match(/git add -A/g)).toHaveLength(1);

	const shared = (GIT + DOCS).replace("-A`.", "-A`. <!-- check: {run: [git add -A]} -->");
	expect(await box.command("/hindsight rules --share")).toMatch(/^\+- Stage files by name.*<!-- check/m);
	expect(readFileSync(path, "utf8")).toBe(GIT + DOCS);
	const withoutReload = ["/hindsight rules --share --yes", "/hindsight check try git add -A"];
	expect(await box.command(withoutReload)).toContain("It would be held");
	expect(readFileSync(path, "utf8")).toBe(shared);
	expect(box.store.live()).toEqual([]);
	expect((await answerTo(box, "git add -A")).match(/Never use/g)).toHaveLength(1);
	expect(await box.command("/hindsight rules")).toContain("AGENTS.md has 1 rule that");
	expect(box.model.reviews).toHaveLength(2);
});

test("the instructions are read after a reviewed run, and later only where they changed", async ({ box }) => {
	agents(box, GIT);
	box.model.reviewer = reads(() => proposes(ADD));
	box.config({ offerRules: false });
	await box.ask("fix the header");
	expect(readings(box)).toHaveLength(0);

	box.config({ autoReflect: false });
	await box.ask("fix the logo");
	box.config({ dailyReviewTokens: 0 });
	// A warm process would live on, and keep its waiting jobs for itself.
	await box.run(["-p", "fix the links"]);
	expect(readings(box)).toHaveLength(0);

	box.config({});
	const pi = await box.rpc();
	await pi.prompt("fix the footer");
	await until(() =>
		pi.notices.includes("Hindsight · 1 rule of AGENTS.md can be checked. Choose with /hindsight rules."),
	);
	expect(box.store.live()).toEqual([]);
	await pi.prompt("fix the menu");
	await pi.command("/hindsight rules --yes");
	await pi.command(`/forget ${box.store.live()[0].id}`);
	await pi.quit();
	await box.idle();
	expect(readings(box)).toHaveLength(1);

	agents(box, GIT.replaceAll("\r", "") + DOCS);
	box.model.reviewer = reads(() => proposes(CHANGELOG));
	await box.ask("fix the title");
	expect(readings(box)).toHaveLength(2);
	expect(readings(box)[1].text).toMatch(/Other parts.*git add -A.*to read now\s+# Docs/s);
	expect(await box.command("/hindsight rules")).toMatch(/has 1 rule that.*CHANGELOG.*You declined 1/s);
	expect(await box.command("/hindsight rules --all")).toContain("has 2 rules that");
});

test.runIf(HAS_TMUX)("in a terminal, a line that is left unticked is declined", async ({ box }) => {
	box.config({ autoReflect: false });
	agents(box, GIT + DOCS);
	await answerTo(box, "git add -A; mkdir src; echo x > src/a.ts");
	box.model.reviewer = () => proposes(ADD, CHANGELOG);
	const terminal = new Terminal(box, 80);
	await terminal.shows(/200k/);
	await terminal.enter("/hindsight rules");
	const list = /\[x\] Never use git add -A. +broken 1 time.*\[ \] 改动.*would remind in 1 of 1 run.*takes judgement/s;
	await terminal.shows(list);
	terminal.press("Escape");
	await terminal.shows(/Nothing was changed/);
	await terminal.enter("/hindsight rules");
	await terminal.shows(list);
	terminal.press("Enter");
	await terminal.shows(/Accepted 1 check/);
	await terminal.enter("/hindsight rules");
	await terminal.shows(/no new rule.*You declined 1/s);
	await terminal.enter("/hindsight rules --share");
	await terminal.shows(/Change AGENTS.md.*<!-- check/s);
});

test("a reading that fails is not repeated after every run", async ({ box }) => {
	agents(box, GIT);
	box.model.reviewer = reads(() => ({ status: 500 }));
	await box.ask("fix the header");
	await box.ask("fix the footer");
	expect(readings(box)).toHaveLength(1);
	expect(await box.command("/hindsight rules")).toContain("The reviewer failed");
});

test("a small window gets the file in parts, and what is past the limit is named", async ({ box }) => {
	box.providers({ scripted: box.provider({ models: [{ id: "main", contextWindow: 29_000 }] }) });
	const lines = Array.from({ length: 1100 }, (_, n) => `- Rule ${n}: ${"keep it plain ".repeat(6)}`);
	agents(box, lines.join("\n"));
	const answer = await box.command("/hindsight rules");
	const unread = Number(/AGENTS.md was not read from line (\d+) on/.exec(answer)[1]);
	const read = readings(box).flatMap(({ text }) => text.split("to read now")[1].match(/- Rule \d+/g));
	expect(read).toEqual(lines.slice(0, unread - 1).map((line) => line.split(":")[0]));
	expect(Math.max(...readings(box).map(({ text }) => text.length))).toBeLessThan(63_000);
});

test("an objection to what the instructions say is a second correction", async ({ box }) => {
	box.config({ offerRules: false });
	box.git("init");
	const filler = Array.from({ length: 200 }, (_, n) => `- Module ${n} has its own owner.\n`).join("");
	const cwd = join(box.project, "web");
	write(join(cwd, "AGENTS.md"), `${filler}\nThese are generated, so never edit them:\n- the client in sdk/\n`);
	const ask = (prompt) => box.ask(prompt, { cwd, args: ["-c"] });
	const edit = once("write", { path: "sdk/client.ts", content: "x" });
	box.model.agent = edit;
	await ask("add a field");

	const lesson = {
		summary: "Hands off the sdk",
		type: "workflow",
		detail: "",
		instruction: "never edit them",
		check: '{edit: ["web/sdk/**"]}',
	};
	box.model.agent = () => "Sorry.";
	box.model.reviewer = inTurn(
		call("learn_pattern", lesson),
		call("learn_pattern", { ...lesson, quote: "hands off", instruction: "Never touch it" }),
		call("learn_pattern", { ...lesson, quote: "hands off" }),
	);
	await ask("no! hands off");
	const { text } = box.model.reviews.at(-1);
	expect(text).toMatch(/never edit them:\s+- the client in sdk.*had to object.*do not have those words/s);
	expect(text).not.toContain("own owner");
	expect(box.store.live()).toMatchObject([{ repeated: 1, instruction: "These are generated, so never edit them:" }]);

	box.model.agent = edit;
	box.model.reviewer = once("learn_pattern", { ...lesson, summary: "Leave it alone", quote: "I said leave it alone" });
	await box.ask("I said leave it alone", { cwd });
	expect(box.model.prompts.at(-1).last).toContain("Hands off the sdk");
	expect(box.store.live()).toMatchObject([{ repeated: 2, summary: "Hands off the sdk" }]);
});
