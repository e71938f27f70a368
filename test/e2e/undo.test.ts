import { expect } from "vitest";
import { warmTest as test } from "../support/fixtures.ts";

test("undo takes back this project's last change, and redo makes it again", async ({ box }) => {
	box.seed("MEMORY.md", { id: "hint_ours", summary: "Lint first", project: box.project });
	const pi = await box.rpc();
	await pi.command("/forget hint_ours");
	const theirs = { type: "workflow", confidence: 0.6, tags: [], summary: "Use cargo", detail: "", project: "/other" };
	await box.store.change({}, (draft) => draft.add("MEMORY.md", theirs));
	expect(await pi.command("/hindsight undo")).toMatch(/Undone: Forgot hint_ours: Lint first\n.*for this project/);
	expect(box.summaries()).toEqual(["Use cargo", "Lint first"]);
	expect(await pi.command("/hindsight redo")).toContain("Redone: Forgot hint_ours");
	expect(box.summaries()).toEqual(["Use cargo"]);
	expect(await pi.command("/hindsight help")).toContain("redo");
});
