import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { readText } from "../../src/base/files.ts";
import { learns, once, PNPM, test } from "../support/fixtures.ts";
import { until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

if (!HAS_TMUX) console.warn("Left out: the TUI tests, which need tmux.");

async function open(box, columns, rows) {
	const terminal = new Terminal(box, columns, rows);
	await terminal.shows(/200k/);
	return terminal;
}

describe.runIf(HAS_TMUX)("in a terminal", () => {
	test.for([80, 140])(
		"of %i columns, the browser filters 1,000 entries and each key works",
		async (columns, { box }) => {
			const filler = Array.from({ length: 999 }, (_, number) => ({
				id: `hint_${number}`,
				summary: `Lesson ${number} ${"很长的说明".repeat(20)}`,
			}));
			box.seed("MEMORY.md", ...filler, {
				id: "hint_zh",
				summary: "不要强制推送\x1b[2J",
				project: box.project,
				session: "abc",
				confidence: 0.5,
			});
			const entry = () => box.store.entries("MEMORY.md").find(({ id }) => id === "hint_zh");
			const terminal = await open(box, columns);
			await terminal.enter("/hindsight");
			await terminal.shows(/1000 total.*→ +1 Lesson 0 很长[^\n]*… +global.*enter details.*undo/s);
			terminal.type("推送");
			await terminal.shows(/→ 1000 不要强制推送.*hint_zh, 50%/s);
			terminal.press("Enter");
			await terminal.shows(/pi --session abc/);
			terminal.press("C-p");
			await terminal.shows(/Pinned/);
			terminal.press("C-o");
			await terminal.shows(/\^o unwatch/);
			expect(entry().watched).toBe(true);
			terminal.press("C-g");
			await terminal.shows(/applies everywhere/);
			terminal.press("C-e");
			await terminal.shows(/Edit hint_zh/);
			await terminal.enter("到 main");
			await terminal.shows(/Edited/);
			terminal.press("C-x");
			await terminal.shows(/Nothing matches.*Forgot/s);
			expect(entry()).toBeUndefined();
			terminal.press("C-z");
			await terminal.shows(/Undone/);
			expect([entry().summary, entry().pinned, entry().project]).toEqual(["不要强制推送到 main", true, undefined]);
			terminal.press("C-r");
			await terminal.shows(/Redone/);
			expect(entry()).toBeUndefined();
		},
	);

	test("a failing command shows its own last lines, and its fix as one line below", async ({ box }) => {
		box.config({ autoReflect: false });
		box.seed("MEMORY.md", { id: "hint_db", summary: "Start compose first", error: "connect ECONNREFUSED" });
		box.model.agent = once("bash", { command: "printf 'connect ECONN%s\\n' REFUSED; exit 1" });
		const terminal = await open(box, 80);
		await terminal.enter("look around");
		const screen = await terminal.shows(/connect ECONNREFUSED.*↳ hindsight.*Start compose first.*Done/s);
		expect(screen).not.toContain("<hindsight>");
		expect(box.model.prompts[1].last).toContain("<hindsight>");
	});

	test("a held call is one calm line, other calls keep their frame, and a key enforces the check", async ({ box }) => {
		box.config({ autoReflect: false });
		box.seed("MEMORY.md", { id: "hint_reset", summary: "Never reset the database", check: { run: ["make reset"] } });
		box.model.agent = inTurn(call("bash", { command: "make reset" }), call("bash", { command: "echo fi$((1))ne" }));
		const terminal = await open(box, 80);
		await terminal.enter("look around");
		const screen = await terminal.shows(/↳ hindsight held make reset: Never reset the database.*\$ echo.*fi1ne.*Done/s);
		expect(screen).not.toMatch(/\$ make reset|<hindsight>/);
		await terminal.enter("/hindsight");
		await terminal.shows(/checked.*stopped 1 time.*\^f enforce/s);
		terminal.press("C-f");
		await terminal.shows(/Enforced hint_reset/);
	});

	test("a hold names the command that matched, and no tool's result shows the model's text", async ({ box }) => {
		box.config({ autoReflect: false });
		write(join(box.project, "AGENTS.md"), "- **Never** reset **/*.db. <!-- check: {run: [make reset]} -->\n");
		box.seed("MEMORY.md", { id: "hint_db", summary: "Start compose first", error: "connect ECONNREFUSED" });
		box.extension(
			"shell",
			`export default (pi) => pi.registerTool({
				name: "run_shell", label: "Shell", description: "Runs a command",
				parameters: { type: "object", properties: { command: { type: "string" } } },
				async execute({}, { command }) {
					if (command === "connect") throw new Error("connect ECONNREFUSED");
					return { content: [{ type: "text", text: "all is well" }] };
				},
			});`,
		);
		const commands = ["echo getting everything ready for the next step && make reset", "connect", "ls"];
		box.model.agent = inTurn(...commands.map((command) => call("run_shell", { command })));
		const terminal = await open(box, 80, 50);
		await terminal.enter("look around");
		const shown = /held make reset: Never reset \*\*\/\*\.db.*ECONNREFUSED.*all is well.*Done/s;
		expect(await terminal.shows(shown)).not.toContain("<hindsight>");
		terminal.press("C-o");
		expect(await terminal.shows(/Start compose first \(hint_db\)/)).not.toContain("<hindsight>");
	});

	test("a long hold is read whole, an override is marked, and the browser sets and tries a check", async ({ box }) => {
		box.config({ autoReflect: false });
		const summary = "Never touch the staging database, which the whole team shares";
		box.seed("MEMORY.md", { id: "hint_db", summary, project: box.project, confidence: 0.9, pinned: true });
		const terminal = await open(box, 80);
		await terminal.enter("/hindsight search staging");
		await terminal.shows(/\n 1\. Never touch.*\n {4}\S.*90%\)/);
		await terminal.enter("/hindsight");
		await terminal.shows(/\^k check.*\^t try/s);
		terminal.press("C-k");
		await terminal.shows(/The check of hint_db/);
		await terminal.enter("run: echo staging");
		await terminal.shows(/Set the check of hint_db.*no recent session/s);
		terminal.press("C-t");
		await terminal.shows(/The command to try/);
		await terminal.enter("echo staging");
		await terminal.shows(/Hindsight · 1 total.*It would be held.*hint_db.*holds it/s);
		terminal.press("Escape");
		await until(() => !terminal.screen.includes("1 total"));

		const insist = call("bash", { command: "echo staging --with --a-long --list --of --flags" });
		box.model.agent = inTurn(insist, insist);
		await terminal.enter("look around");
		await terminal.shows(/held echo staging.*\n +Never.*team shares.*overridden by echo.*\n +Never.*shares/s);
	});

	test.for([
		[80, 24],
		[50, 12],
	])("of %ix%i, a long enforced call runs only once it is read and chosen", async ([columns, rows], { box }) => {
		box.config({ autoReflect: false });
		box.seed("USER.md", { id: "user_ask", summary: "Ask before 提交", check: { run: ["cat"] }, enforced: true });
		const body = Array.from({ length: 60 }, (_, line) => `line ${line} of the message`).join("\n");
		box.model.agent = once("bash", { command: `cat > made <<EOF\n${body}\nEOF` });
		const terminal = await open(box, columns, rows);
		await terminal.enter("go");
		await terminal.shows(/let this call through\?.*Ask before 提交.*cat > made.*more lines.*\[Yes\].*\[No\]/s);
		// Someone who was typing their next prompt.
		terminal.press("Enter", "Right", "x", "Enter", "Right", "Enter");
		const turned = await terminal.shows(/Ask before 提交 \S+\n line [1-9].*→ \[Yes\].*enter read on/s);
		expect(turned).toMatch(/let this call through/);
		terminal.press("End");
		await terminal.shows(/line 59.*enter answer/s);
		expect(existsSync(join(box.project, "made"))).toBe(false);
		terminal.press("Enter");
		await until(() => existsSync(join(box.project, "made")));
	});

	test("a question is counted in the footer, and one key opens it", async ({ box }) => {
		box.seed("MEMORY.md", {
			id: "hint_q",
			summary: "Indent with tabs",
			quote: "tabs!",
			project: box.project,
			asks: ["preference", "global"],
		});
		const terminal = await open(box, 80);
		await terminal.shows(/1 pending \(alt\+h\)/);
		terminal.press("M-h");
		await terminal.shows(/preference for every project\?.*Indent with tabs.*You said: "tabs!".*\[Yes\]/s);
		terminal.press("Right", "Enter");
		await terminal.shows(/Approved hint_q/);
		await until(() => !terminal.screen.includes("1 pending"));
		expect(box.summaries("USER.md")).toEqual(["Indent with tabs"]);
	});

	test("a lesson is announced, its injection is one line that expands, and the settings have a model picker", async ({
		box,
	}) => {
		box.model.reviewer = learns(PNPM);
		const terminal = await open(box, 80);
		await terminal.enter("no, use pnpm");
		await terminal.shows(/💾 Learned: Use pnpm, not npm/);
		await terminal.enter("install lodash");
		expect(await terminal.shows(/↳ hindsight.*Use pnpm/)).not.toContain("second lockfile");
		terminal.press("C-o");
		await terminal.shows(/second lockfile/);

		await terminal.enter("/hindsight config");
		await terminal.shows(/→ model +session/);
		terminal.press("Enter");
		await terminal.shows(/scripted\/cheap/);
		await terminal.enter("chea");
		await until(() => readText(box.store.path("config.json"))?.includes('"model": "cheap"'));
	});
});
