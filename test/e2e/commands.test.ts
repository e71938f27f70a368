import { appendFileSync } from "node:fs";
import { expect } from "vitest";
import { PNPM, warmTest as test } from "../support/fixtures.ts";

function seed(box) {
	box.seed("USER.md", { id: "user_brief", summary: "Answer briefly" });
	box.seed(
		"MEMORY.md",
		{ id: "hint_low", summary: "Lint before pushing", confidence: 0.5 },
		{ id: "hint_high", ...PNPM, confidence: 0.9, project: box.project },
		{ id: "hint_other", summary: "Use cargo", project: "example.com/other" },
	);
}

test("list, stats and path print to stdout, and no model is asked", async ({ box }) => {
	expect(await box.command("/hindsight")).toContain("No lessons yet");
	seed(box);
	expect(await box.command("/hindsight list")).toBe(
		[
			"3 total: 1 user, 2 learned",
			"1. Answer briefly (user_brief, preference, global)",
			"2. Use pnpm, not npm (hint_high, 90%)",
			"3. Lint before pushing (hint_low, 50%, global)\n",
		].join("\n"),
	);
	expect(await box.command("/forget 3")).toContain("Forgot hint_low");
	expect(await box.command("/hindsight --all")).toContain("Use cargo (hint_other, example.com/other)");
	expect(await box.command("/hindsight stats")).toMatch(/^1 lesson taught · 0 mistakes stopped[^█░]*$/);
	expect(await box.command("/hindsight path")).toBe(`${box.store.path("MEMORY.md")}\n${box.store.path("USER.md")}\n`);
	expect(await box.command("/hindsight lst")).toMatch(/no command "lst".*Usage/s);
	expect(box.model.requests).toEqual([]);
});

test("JSON mode's stdout stays JSON", async ({ box }) => {
	const { stdout, stderr } = await box.run(["--mode", "json", "/hindsight list"]);
	expect(stderr).toContain("No lessons yet");
	expect(
		stdout
			.trim()
			.split("\n")
			.map((line) => JSON.parse(line).type),
	).toEqual(["session"]);
});

test("a number is the row that the user last saw, and no answer enters the context", async ({ box }) => {
	box.config({ autoReflect: false });
	seed(box);
	const pi = await box.rpc();
	expect(await pi.command("/forget 2")).toContain("No list has been shown yet");
	await pi.command("/hindsight list");
	appendFileSync(box.store.path("MEMORY.md"), "\n§ hint_new\nconfidence: 0.95\n---\nAdded since\n");
	expect(await pi.command("/forget 2")).toContain("Forgot hint_high");
	expect(await pi.command("/forget 2")).toContain("There is no lesson hint_high");
	expect(await pi.command("/forget 9")).toContain("no row 9");
	expect(await pi.command("/forget user_brief")).toContain("Answer briefly");
	await pi.prompt("hello");
	expect(box.model.prompts[0].text).toBe("hello");
});

test("prefer saves the exact text, and clear asks first and can be undone", async ({ box }) => {
	seed(box);
	const pi = await box.rpc();
	await pi.command('/hindsight prefer Pass  --project to "tsc": always');
	await pi.command("/hindsight prefer --project Tabs here");
	expect(box.store.entries("USER.md").slice(1)).toMatchObject([
		{ summary: 'Pass  --project to "tsc": always', confidence: 1 },
		{ summary: "Tabs here", project: box.project },
	]);
	expect(box.store.entries("USER.md")[1].project).toBeUndefined();

	const before = box.read("MEMORY.md");
	expect(await box.command("/hindsight clear")).toContain("--yes");
	expect(await pi.command("/hindsight clear")).toContain("Nothing was changed");
	pi.answer = () => ({ confirmed: true });
	await pi.command("/hindsight clear");
	expect([box.read("MEMORY.md"), box.summaries("ARCHIVE.md").length, box.summaries("USER.md").length]).toEqual([
		"",
		3,
		3,
	]);
	await pi.command("/hindsight undo");
	expect(box.read("MEMORY.md")).toBe(before);
	await box.command("/hindsight clear --yes");
	expect(box.summaries()).toEqual([]);
});

test("config changes one key, and refuses what makes no sense", async ({ box }) => {
	box.config('{\n  // mine\n  "maxInjected": 2\n}\n');
	const pi = await box.rpc();
	expect(await pi.command("/hindsight config set-model chep")).toMatch(/no model "chep".*scripted\/cheap/);
	expect(await pi.command("/hindsight config set-provider scriptd")).toMatch(/Near matches: scripted/);
	expect(await pi.command("/hindsight config set minConfidence 7")).toContain("from 0 to 1");
	for (const change of ["set-model scripted/cheap", "toggle", "set reviewEvery 1"])
		await pi.command(`/hindsight config ${change}`);
	expect(await pi.command("/hindsight config")).toMatch(
		/model: cheap.*autoReflect: false.*maxInjected: 2.*reviewEvery: 1/s,
	);
	expect(box.read("config.json")).toContain("// mine");
});

test("a broken config.json is named with its line, lessons are still shown, and it is not overwritten", async ({
	box,
}) => {
	const broken = '{\n  "inject": false\n  "maxInjected": 2\n}';
	box.config(broken);
	box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM });
	const { stderr, code } = await box.ask(["install lodash", "/hindsight config toggle"]);
	expect(stderr.match(/config\.json is not valid JSON at line 3/g)).toHaveLength(1);
	expect([code, box.read("config.json")]).toEqual([0, broken]);
	expect(box.model.prompts[0].text).toContain("hint_pnpm");
});
