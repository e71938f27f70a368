import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

test.runIf(HAS_TMUX)("the browser's yes to retiring a lesson retires it, as the command's does", async ({ box }) => {
	box.seed("USER.md", { id: "user_old", summary: "Format with black", asks: ["retirement"], doubt: "ruff is used" });
	const terminal = new Terminal(box, 80);
	await terminal.shows(/1 pending/);
	await terminal.enter("/hindsight");
	await terminal.shows(/Format with black/);
	terminal.press("C-y");
	await terminal.shows(/Retired user_old/);
	expect([box.summaries("USER.md"), box.summaries("ARCHIVE.md")]).toEqual([[], ["Format with black"]]);
});
