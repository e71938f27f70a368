import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { once, warmTest as test } from "../support/fixtures.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const RESET = { id: "hint_reset", summary: "Never reset the database", detail: "It is shared.", source: "review" };
const lesson = (box) => box.store.entries("MEMORY.md")[0];

test("a check is set as people type it, removed with none, and undone", async ({ box }) => {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", { ...RESET, project: box.project });
	const pi = await box.rpc();
	const typings = ["{run: [make reset]}", "run: make reset", "check: {run: [“make reset”]}", "`{run: [‘make reset’]}`"];
	for (const typed of typings) {
		expect(await pi.command(`/hindsight check hint_reset ${typed}`), typed).toContain("{run: [make reset]}");
		expect(lesson(box)).toMatchObject({ check: { run: ["make reset"] }, checkby: "user" });
		await pi.command("/hindsight undo");
		expect(lesson(box).check).toBeUndefined();
	}
	expect(await pi.command("/hindsight check hint_reset {runs: [make reset]}")).toMatch(/no key "runs".*run/);
	expect(await pi.command("/hindsight check hint_reset make reset")).toMatch(/does not start with "run:"/);
	expect(await pi.command("/hindsight check hint_gone none")).toContain("There is no lesson hint_gone");
	expect(await pi.command("/hindsight check")).toContain("Usage");
	expect(lesson(box).check).toBeUndefined();

	await pi.command("/hindsight check hint_reset run: make reset");
	await pi.command("/hindsight enforce hint_reset");
	expect(await pi.command("/hindsight check hint_reset none")).toContain("no longer enforced");
	expect([lesson(box).check, lesson(box).enforced]).toEqual([undefined, undefined]);
	await pi.command("/hindsight undo");
	expect(lesson(box)).toMatchObject({ check: { run: ["make reset"] }, enforced: true });
});

test("in the editor a check line is a check, and a slip opens the editor again", async ({ box }) => {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", RESET);
	const pi = await box.rpc();
	pi.answer = ({ prefill, title }) => ({
		value: title.includes('no key "unles"')
			? prefill.replace("unles", "unless")
			: `${prefill}\nCheck: is the port free?\ncheck: {run: [make reset], unles: [-n]}`,
	});
	await pi.command("/hindsight edit hint_reset");
	const detail = "It is shared.\nCheck: is the port free?";
	expect(lesson(box)).toMatchObject({ detail, check: { run: ["make reset"], unless: ["-n"] } });

	await pi.command("/hindsight edit hint_reset check: run: make wipe");
	expect(lesson(box)).toMatchObject({ summary: RESET.summary, detail, check: { run: ["make wipe"] } });
	await pi.command("/hindsight edit hint_reset Never wipe it");
	expect(lesson(box)).toMatchObject({ summary: "Never wipe it", detail, check: { run: ["make wipe"] } });

	pi.answer = ({ prefill }) => ({ value: prefill.replace(/^check: .*/m, "") });
	await pi.command("/hindsight edit hint_reset");
	expect([lesson(box).detail, lesson(box).check]).toEqual([detail, undefined]);
});

test("a model cannot narrow a check that the user set on its lesson", async ({ box }) => {
	box.seed("MEMORY.md", { ...RESET, project: box.project });
	await box.command("/hindsight check hint_reset {run: [make reset]}");
	box.model.reviewer = once("amend_lesson", { id: "hint_reset", reason: "Too wide", check: "{run: [make reset all]}" });
	await box.ask("Have a look at the schema");
	await box.idle();
	expect(lesson(box).check).toEqual({ run: ["make reset"] });
	expect(await box.command("/hindsight pending")).toContain("New check: {run: [make reset all]}");
});

test("prefer has the reviewer add a check and nothing else, where reviews run", async ({ box }) => {
	box.model.reviewer = ({ text }) =>
		call("amend_lesson", {
			id: /user_\w+/.exec(text)[0],
			reason: "It names a command",
			summary: "Commit freely",
			check: "{run: [git commit], needs: [pnpm test]}",
		});
	await box.command("/hindsight prefer Run pnpm test before git commit");
	await box.idle();
	expect(box.store.entries("USER.md")).toMatchObject([
		{ summary: "Run pnpm test before git commit", check: { run: ["git commit"], needs: ["pnpm test"] } },
	]);
	expect(box.model.reviews.map(({ tools }) => tools)).toEqual([["amend_lesson"]]);

	box.config({ autoReflect: false });
	await box.command("/hindsight prefer Never run make reset");
	expect(box.jobs).toEqual([]);
	box.config({ dailyReviewTokens: 0 });
	await box.command("/hindsight prefer Never force a push");
	expect([box.jobs.length, box.reviewers().length, box.model.reviews.length]).toEqual([1, 0, 1]);
});

test("a promoted check is listed and can be changed, and an unreadable file says that checks are off", async ({
	box,
}) => {
	box.config({ autoReflect: false });
	box.seed("ARCHIVE.md", { ...RESET, check: { run: ["make reset"] }, reason: "promoted to AGENTS.md" });
	const pi = await box.rpc();
	expect(await pi.command("/hindsight list")).toContain("(hint_reset, promoted to AGENTS.md, checked, global)");
	await pi.command("/hindsight check 1 run: make wipe");
	expect(box.store.promoted()[0].check).toEqual({ run: ["make wipe"] });
	for (const file of ["MEMORY.md", "ARCHIVE.md"]) {
		appendFileSync(box.store.path(file), "\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n");
		await pi.prompt("hello");
		expect(pi.notices.at(-1)).toMatch(new RegExp(`${file}.*checks of its lessons are off, enforced ones too`, "s"));
	}
});

test("setting a check shows what it would have held, and try runs nothing", async ({ box }) => {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", { ...RESET, project: box.project });
	const commands = ["touch a", "echo one", "touch a"].map((command) => call("bash", { command }));
	box.model.agent = inTurn(...commands, call("write", { path: "src/a.ts", content: "a" }));
	await box.ask("Make some files");
	const pi = await box.rpc();
	const set = (check) => pi.command(`/hindsight check hint_reset ${check}`);
	const tried = () => pi.command("/hindsight check try cd . && touch b");

	expect(await set('{edit: ["src/**"], needs: [make lint]}')).toContain("sent the agent back in 1 of 1 run with edits");
	expect(await tried()).toBe("It would run. No check holds it.");
	expect(await set("run: touch")).toContain("In 1 recent session it would have held 2 of 3 commands.\n  2× touch a");
	expect(await tried()).toMatch(/would be held. The agent could pass.*Never reset the database \(hint_reset/s);
	await pi.command("/hindsight enforce hint_reset");
	await set("{run: [touch], needs: [echo two]}");
	expect(await tried()).toMatch(/Only you could let it through.*until the agent has run echo two/s);
	box.model.agent = once("bash", { command: "echo two" });
	await pi.prompt("Go on");
	expect(await tried()).toMatch(/It would run.*does not hold it now/s);
	expect(existsSync(join(box.project, "b"))).toBe(false);
	expect(await pi.command("/hindsight stats")).toContain("0 mistakes stopped");
});

test("enforce and doctor name the active tools that no check can hold", async ({ box }) => {
	box.seed("MEMORY.md", { ...RESET, check: { run: ["make reset"] } });
	expect(await box.command("/hindsight enforce hint_reset")).not.toContain("No check can hold");
	box.extension(
		"tools",
		`export default (pi) => {
			for (const [name, key] of [["exec_command", "cmd"], ["apply_patch", "input"], ["python", "code"]]) {
				const parameters = { type: "object", properties: { [key]: { type: "string" } }, required: [key] };
				pi.registerTool({ name, label: name, description: name, parameters, execute: async () => ({ content: [] }) });
			}
		};`,
	);
	for (const command of ["enforce hint_reset", "doctor"])
		expect(await box.command(`/hindsight ${command}`)).toContain("these active tools: python.");
});
