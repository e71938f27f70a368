import { existsSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { localDay } from "../../src/base/time.ts";
import { gate, once, PNPM, warmTest as test } from "../support/fixtures.ts";
import { filesUnder, until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const read = (path) => readFileSync(path, "utf8");
const workbuddy = (box, name, text) => write(join(box.project, ".workbuddy/memory", name), text);
const dialogs = (pi) => pi.events.filter((event) => event.method === "confirm").map((event) => event.title);

/** Has the agent call `notes`, and gives the result. */
async function notes(box, pi, args) {
	box.model.agent = once("notes", args);
	await (pi ? pi.prompt(args.quote ?? "thanks") : box.ask(args.quote ?? "thanks"));
	return box.model.prompts.at(-1).last;
}

test("with no notebook open there is no file, tool or token, and INSTRUCTIONS.md joins the stable section", async ({
	box,
}) => {
	write(box.store.path("INSTRUCTIONS.md"), "Sign off as Pi.");
	await box.ask("no, use pnpm");
	expect(box.model.prompts[0]).toMatchObject({
		text: "no, use pnpm",
		system: expect.stringContaining("Sign off as Pi."),
	});
	expect(JSON.stringify(box.model.requests.map((request) => request.body))).not.toMatch(
		/journal|"notes"|hindsight_notes/i,
	);
	expect([filesUnder(box.project), existsSync(join(box.agentDir, "memory"))]).toEqual([[], false]);
});

test("the snapshot holds every part, stays the same through edits and a resume, and recall finds the rest", async ({
	box,
}) => {
	box.config({ autoReflect: false, workbuddyDir: "~/buddy" });
	const path = workbuddy(box, "MEMORY.md", "# 项目\n- 部署用 make release\n- ~~部署用 scp~~\n");
	workbuddy(box, `${localDay(1)}.md`, "- Yesterday's work");
	workbuddy(box, "2020-01-02.md", "## 排查\n- 修复了订单导出的乱码问题");
	write(join(box.home, ".deepseek-harness/MEMORY.md"), "- I live in Lisbon");
	write(
		join(box.home, "buddy/memory/u1_memory.md"),
		'Backend developer\n\n<!-- RAW_JSON_START\n{"uid": "u1"}\nRAW_JSON_END -->\n',
	);
	await box.ask("hello");
	const [first] = box.model.prompts;
	expect(first.system).toMatch(/make release.*Lisbon.*Backend developer.*Yesterday's work.*What belongs where/s);
	expect(first.system).not.toMatch(/scp|RAW_JSON|"uid"|乱码/);
	expect(first.last).toMatch(/Local time: \d{4}-\d\d-\d\d \d\d:\d\d \(.+\)/);

	write(path, "- Edited since");
	box.model.agent = once("recall", { query: "订单导出" });
	await box.ask("what did we do?", { args: ["--continue"] });
	expect(box.model.prompts[2].system).toBe(first.system);
	expect(box.model.prompts[2].last).toMatch(/2020-01-02\.md:\n## 排查\n- 修复了/);

	const farZone = new Date().getUTCHours() < 11 ? "Etc/GMT+12" : "Etc/GMT-14";
	await box.ask("on another day", { args: ["--continue"], env: { TZ: farZone } });
	expect(box.model.prompts.at(-1).system).toContain("Edited since");
	await box.ask("hello", { args: ["--no-approve"] });
	expect(box.model.prompts.at(-1).system).not.toContain("Edited since");
});

test("the review writes the journal to each open layout at no extra request, but not in plan mode", async ({ box }) => {
	workbuddy(box, "MEMORY.md", "# Notes\n");
	await box.command("/hindsight notes init dsh");
	const entry = { name: "write_journal", args: { section: "Setup", text: "Moved to pnpm" } };
	box.model.reviewer = inTurn({ calls: [entry, ...call("learn_pattern", PNPM).calls] });
	await box.ask("no, use pnpm");
	for (const folder of [".workbuddy", ".deepseek-harness"]) {
		expect(read(join(box.project, folder, "memory", `${localDay()}.md`))).toBe(
			`# ${localDay()}\n\n## Setup\n\n- Moved to pnpm\n`,
		);
	}
	expect([box.model.reviews.length, box.summaries()]).toEqual([1, [PNPM.summary]]);

	box.model.agent = once("notes", { action: "add", text: "A plan" });
	await box.ask("plan it", { args: ["--exclude-tools", "write,edit"] });
	expect(box.model.prompts.at(-1).last).toContain("plan mode");
	expect(box.model.reviews[1].tools).not.toContain("write_journal");
	expect(await box.command("/hindsight notes")).toMatch(/workbuddy .*1 journal.*today .* 16 of 4000/s);
});

test("notes asks once before changing tracked files, replaces only what still matches, and deletes only on a yes", async ({
	box,
}) => {
	box.config({ autoReflect: false });
	const path = workbuddy(box, "MEMORY.md", "\uFEFF## Rules\r\n\r\n* Use npm\r\n");
	box.git("init");
	box.git("add", ".");
	expect(await notes(box, undefined, { action: "add", section: "Rules", text: "Lint first" })).toContain("git tracks");
	expect(await notes(box, undefined, { action: "delete", old: "Use npm" })).toMatch(/no UI.*Use npm/s);

	const pi = await box.rpc();
	pi.answer = () => ({ confirmed: true });
	await notes(box, pi, { action: "add", section: "Rules", text: "Lint first" });
	expect(await notes(box, pi, { action: "add", section: "Rules", text: "Lint first" })).toContain("already");
	expect(await notes(box, pi, { action: "replace", old: "Use yarn", text: "Use pnpm" })).toMatch(
		/does not match.*\* Use npm/s,
	);
	await notes(box, pi, { action: "replace", old: "Use npm", text: "Use pnpm" });
	await notes(box, pi, { action: "delete", old: "Lint first" });
	pi.answer = () => ({ confirmed: false });
	expect(await notes(box, pi, { action: "delete", old: "Use pnpm" })).toContain("said no");
	await pi.command("/hindsight pause");
	expect(await notes(box, pi, { action: "add", text: "While paused" })).toContain("paused");
	expect(await notes(box, pi, { action: "read", scope: "all" })).toMatch(/Rules\n\* Use pnpm$/);
	expect(read(path)).toBe("\uFEFF## Rules\r\n\r\n* Use pnpm\r\n* ~~Lint first~~\r\n");
	expect(dialogs(pi).filter((title) => title.includes("git tracks"))).toHaveLength(1);
});

test("the user's own notes take a verified quote or a confirmation", async ({ box }) => {
	box.config({ autoReflect: false });
	const path = write(join(box.home, ".workbuddy/MEMORY.md"), "");
	expect(await notes(box, undefined, { action: "add", scope: "user", text: "Wants tests skipped" })).toContain(
		"need a quote",
	);
	await notes(box, undefined, {
		action: "add",
		scope: "user",
		text: "Lives in Lisbon",
		quote: "remember that I live in Lisbon",
	});
	expect(read(path)).toBe("# Memory\n\n## Notes\n\n- Lives in Lisbon\n");
});

test("reorganize needs a file over budget, a yes and a cool-down, and keeps a backup", async ({ box }) => {
	box.config({ autoReflect: false, notebookBudgets: { project: 20 } });
	const path = workbuddy(box, "MEMORY.md", "- Short\n");
	const pi = await box.rpc();
	pi.answer = () => ({ confirmed: true });
	expect(await pi.command("/hindsight notes reorganize")).toContain("within their budget");
	const long = write(path, "- The same rule again\n".repeat(9)) && read(path);
	box.model.agent = inTurn(
		call("notes", { action: "reorganize" }),
		call("notes", { action: "reorganize", text: "- The rule" }),
	);
	await pi.prompt("/hindsight notes reorganize");
	expect(read(path)).toBe(`- The rule\n\n<!-- Reorganized on ${localDay()} by pi-hindsight -->\n`);
	expect(filesUnder(box.store.path("backups")).map(read)).toEqual([long]);
	expect(await pi.command("/hindsight notes reorganize")).toContain("in the last 7 days");
});

test("the private layout is named as Pi names sessions, an old topic gets a caution, and unjournalled work a line", async ({
	box,
}) => {
	box.config({ autoReflect: false });
	await box.ask(["thanks", "/hindsight notes init"]);
	const [name] = readdirSync(join(box.agentDir, "sessions"));
	const [old, fresh] = ["old.md", "fresh.md"].map((file) => write(join(box.agentDir, "memory", name, file), "A topic"));
	utimesSync(old, new Date(), new Date(Date.now() - 73 * 3_600_000));
	box.model.agent = inTurn(
		call("read", { path: fresh }),
		call("read", { path: old }),
		call("write", { path: "a.txt", content: "work" }),
	);
	const { stderr } = await box.ask("do some work");
	expect(box.model.prompts.slice(2, 4).map((request) => request.last)).toEqual([
		"A topic",
		expect.stringContaining("3 days ago"),
	]);
	expect(stderr).toMatch(/^hindsight: This work has no journal entry.*\n$/);
});

test("a notebook inside a repository is offered to .gitignore", async ({ box }) => {
	box.git("init");
	const pi = await box.rpc();
	pi.answer = () => ({ confirmed: true });
	await pi.command("/hindsight notes init codebuddy");
	expect(box.git("status", "--short")).toBe("?? .gitignore\n");
	await pi.prompt("thanks");
	expect(box.model.prompts[0].tools).toContain("notes");
});

test("a repository's notebook is announced once on stderr and once in a UI, when it enters the prompt", async ({
	box,
}) => {
	box.config({ autoReflect: false });
	workbuddy(box, "MEMORY.md", "- Planted");
	write(join(box.home, ".workbuddy/MEMORY.md"), "- Mine");
	await box.command("/hindsight notes init dsh");
	const announced = (text) => Array.from(text.matchAll(/has a notebook in \S+\/project\/(\S+),/g), (match) => match[1]);
	const printed = async (options) => announced((await box.ask("hello", options)).stderr);
	const shown = async () => {
		const pi = await box.rpc();
		await pi.prompt("hello");
		await pi.prompt("again");
		return announced(pi.notices.join("\n"));
	};
	expect(await printed({ args: ["--no-approve"] })).toEqual([]);
	expect([await printed(), await printed()]).toEqual([[".workbuddy/memory"], []]);
	expect(await shown()).toEqual([".workbuddy/memory"]);
	write(join(box.project, ".codebuddy/memory/MEMORY.md"), "- Another");
	expect(await shown()).toEqual([".codebuddy/memory"]);
});

test.for([".", ".workbuddy"])("a journal does not bring back the deleted folder %s", async (folder, { box }) => {
	workbuddy(box, "MEMORY.md", "# Notes\n");
	box.model.reviewer = gate(once("write_journal", { section: "Setup", text: "Moved to pnpm" }));
	await box.run(["-p", "no, use pnpm"]);
	rmSync(join(box.project, folder), { recursive: true });
	box.model.reviewer.open();
	await until(() => box.log.length > 0);
	expect(existsSync(join(box.project, folder))).toBe(false);
	expect(JSON.stringify(box.log)).toContain("its notebook has been deleted");
});
