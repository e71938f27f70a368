import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { until } from "../support/sandbox.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

test.runIf(HAS_TMUX)("the browser's yes to retiring a lesson retires it, as the command's does", async ({ box }) => {
	box.seed("USER.md", { id: "user_old", summary: "Format with black", asks: ["retirement"], doubt: "ruff is used" });
	const terminal = new Terminal(box, 80);
	await terminal.shows(/1 pending/);
	await terminal.enter("/hindsight");
	await terminal.shows(/Format with black.*Retire this lesson\?/s);
	terminal.press("C-y");
	await terminal.shows(/Retired user_old/);
	await until(() => !terminal.screen.includes("1 pending"));
	expect([box.summaries("USER.md"), box.summaries("ARCHIVE.md")]).toEqual([[], ["Format with black"]]);
});

test.runIf(HAS_TMUX)("the browser shows the check that a yes would arm, and a purge asks first", async ({ box }) => {
	box.seed("MEMORY.md", { id: "hint_new", summary: "Use pnpm", status: "pending", check: { run: ["npm install"] } });
	const terminal = new Terminal(box, 80);
	await terminal.shows(/1 pending/);
	await terminal.enter("/hindsight");
	await terminal.shows(/Use pnpm/);
	terminal.press("C-y");
	await terminal.shows(/Use pnpm.*Check: \{run: \[npm install\]\}.*\[Yes\]/s);
	terminal.press("Right", "Enter");
	await terminal.shows(/Approved hint_new/);
	terminal.press("Escape");
	await until(() => !terminal.screen.includes("1 total"));
	await terminal.enter("/forget pnpm --purge");
	await terminal.shows(/Erase which.*1\. Use pnpm/s);
	terminal.press("Enter");
	await terminal.shows(/cannot be undone.*Use pnpm/s);
	terminal.press("Left", "Enter");
	await terminal.shows(/Nothing was changed/);
	expect(box.summaries()).toEqual(["Use pnpm"]);
});
