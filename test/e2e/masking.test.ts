import { join } from "node:path";
import { expect } from "vitest";
import { learns, PNPM, warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

const TOKEN = `ghp_${"a1B2c3D4e5".repeat(4).slice(0, 36)}`;

test("the command that resumes a session has Pi's own id, in show, search and the browser", async ({ box }) => {
	box.model.reviewer = learns({ ...PNPM, summary: "Use pnpm, and never print its auth token:" });
	await box.ask("no, use pnpm for the złoty checkout");
	const [{ id, session }] = box.store.live();
	const resume = new RegExp(`pi --session ${session}`);
	expect(session).toMatch(/^[\da-f-]{36}$/);
	for (const line of [`show ${id}`, "search --sessions checkout"])
		expect(await box.command(`/hindsight ${line}`), line).toMatch(resume);
	for (const line of ["list", "log", "path", "project", "list --json", `pin ${id}`, "undo"])
		expect(await box.command(`/hindsight ${line}`), line).not.toContain("[secret]");
	if (!HAS_TMUX) return;
	const terminal = new Terminal(box, 80, 40);
	await terminal.shows(/main/);
	await terminal.enter("/hindsight list");
	await terminal.shows(/1 total/);
	terminal.type("/hindsight --all");
	terminal.press("Enter");
	await terminal.shows(/details/);
	terminal.press("Enter");
	await terminal.shows(resume);
});

test("no command shows a secret that was typed into a file by hand", async ({ box }) => {
	box.config({ autoReflect: false, reviewerExtensions: [`npm:${TOKEN}`] });
	write(join(box.project, "AGENTS.md"), `- Never ship with ${TOKEN} <!-- check: {run: [ship]} -->\n`);
	const leaky = { detail: `It is ${TOKEN}`, when: TOKEN, quote: `use ${TOKEN}`, misled: 2, repeated: 1 };
	box.seed(
		"MEMORY.md",
		{ ...leaky, id: "hint_a", summary: `Deploy with ${TOKEN}`, check: { run: ["deploy"], needs: [`login ${TOKEN}`] } },
		{ ...leaky, id: "hint_q", summary: `Ask with ${TOKEN}`, amends: "hint_a", asks: ["summary"], doubt: TOKEN },
		{ id: "hint_far", summary: "Elsewhere", project: `example.com/${TOKEN}` },
	);
	box.seed("ARCHIVE.md", { id: "hint_old", summary: `Once ${TOKEN}`, reason: `retired: ${TOKEN}` });
	const pi = await box.rpc();
	await pi.prompt(`deploy with ${TOKEN}`);
	const lines = `why, list, list --all, list --archived, list --json, show hint_a hint_q hint_old, search deploy, stats,
		stats --json, search --sessions deploy, pending, project, config show, check try deploy, check try ship, ${TOKEN},
		show ${TOKEN}, pin hint_a, enforce hint_a, watch hint_a, watch, pending keep hint_q, forget hint_a, undo, redo,
		restore hint_old, log`;
	for (const line of lines.split(/,\s+/)) {
		const answer = await pi.command(`/hindsight ${line}`);
		expect([answer !== "", answer.includes(TOKEN)], `${line}: ${answer}`).toEqual([true, false]);
	}
});
