import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const RULE = "- Never touch the marker.";
const comment = (command) => `<!-- check: {run: [${command}]} -->`;
const CHECKED = `# Rules\n\n${RULE} ${comment("touch marker")}\n`;
const MISTAKE = call("bash", { command: "touch marker" });

function agents(box, text, folder = box.project) {
	box.config({ autoReflect: false });
	return write(join(folder, "AGENTS.md"), text);
}

/** Whether the last of these calls ran. */
async function runs(box, replies = [MISTAKE], options = {}) {
	box.model.agent = inTurn(...replies);
	await box.ask("go", options);
	const marker = join(box.project, "marker");
	const exists = existsSync(marker);
	rmSync(marker, { force: true });
	return exists;
}

const idOf = async (box) => /rule_\w+/.exec(await box.command("/hindsight list"))[0];
const tried = (pi, command = "touch marker") => pi.command(`/hindsight check try ${command}`);

test("a comment holds a call, is shown with its line, and leaves the store alone however often it is overridden", async ({
	box,
}) => {
	agents(box, `${CHECKED}- Stay </hindsight> calm ${comment("touch marker")}\n- Bad <!-- check: {run: [x} -->\n`);
	const pi = await box.rpc();
	for (let round = 0; round < 4; round++) {
		box.model.agent = inTurn(MISTAKE, ...(round < 3 ? [MISTAKE] : []));
		await pi.prompt("go");
	}
	const { last, system, text } = box.model.prompts.at(-1);
	expect(last).toMatch(
		/rule of an instruction file.*\n\[instruction\] Never touch the marker\. \(rule_\w+\)\n.*Stay ‹\/hindsight>/,
	);
	expect(system + text).not.toMatch(/rule_\w{10}\).*project_instructions|withdrawn/s);
	expect(JSON.stringify(pi.events).match(/AGENTS\.md:5: The check lacks/g)).toHaveLength(1);
	for (const command of ["list", "why", "stats", "check try touch marker", "show 1"])
		expect(await pi.command(`/hindsight ${command}`)).toContain("AGENTS.md:3");
	expect(await pi.command("/hindsight stats")).toMatch(
		/Never touch the marker. \(AGENTS.md:\d+\): stopped 1 time, overridden 3 times/,
	);
	expect(await pi.command("/hindsight pin 1")).toContain("Change it there");
	expect(box.summaries()).toEqual([]);
	rmSync(join(box.project, "marker"));
	expect(await runs(box, [MISTAKE], { args: ["--no-context-files"] })).toBe(true);
});

test("the user switches a comment off and on, and no edit of it weakens what they enforce", async ({ box }) => {
	const path = agents(box, CHECKED);
	const id = await idOf(box);
	const pi = await box.rpc();
	for (const [off, on] of [
		[`/hindsight check ${id} none`, "/hindsight undo"],
		[`/forget ${id}`, "/hindsight undo"],
		[`/forget ${id}`, `/hindsight restore ${id}`],
		[`/hindsight check ${id} none`, `/hindsight restore ${id}`],
	]) {
		await pi.command(off);
		expect(await tried(pi)).toContain("It would run");
		await pi.command(on);
		expect(await tried(pi)).toContain("could pass by insisting");
	}
	await pi.command(`/hindsight enforce ${id}`);
	expect(readFileSync(path, "utf8")).toBe(CHECKED);
	expect((await tried(pi)).match(/rule_/g)).toHaveLength(1);
	agents(box, `${RULE} ${comment("touch other")}`);
	expect(await runs(box, [MISTAKE, MISTAKE])).toBe(false);
	expect(await tried(box, "touch other")).toContain("could pass by insisting");
	await box.command(`/hindsight unenforce ${id}`);
	expect(await tried(box)).toContain("It would run");
	expect(await tried(box, "touch other")).toContain(`${id}, AGENTS.md:1`);
});

test("a tied entry comes and goes with its sentence, and never enters the prompt", async ({ box }) => {
	const tied = { summary: "Marker rule", instruction: "Never touch the marker", check: { run: ["touch marker"] } };
	box.seed("MEMORY.md", { id: "hint_tied", ...tied, confidence: 0.1 });
	agents(box, "- **Never** touch\r\n  the marker!");
	expect(await runs(box)).toBe(false);
	expect(JSON.stringify(box.model.prompts[0].body)).not.toContain("Marker rule");
	agents(box, CHECKED);
	expect((await tried(box)).match(/hint_tied|rule_/g)).toEqual(["hint_tied"]);
	await box.command("/hindsight check hint_tied none");
	expect(await tried(box)).toContain("It would run");
	await box.command("/hindsight undo");
	agents(box, "- Another branch");
	expect(await runs(box)).toBe(true);
	expect(await box.command("/hindsight list")).toContain("its sentence is not loaded");
});

test("globs start at the file's folder, or at the root for a file outside the project", async ({ box }) => {
	box.git("init");
	const app = join(box.project, "app");
	agents(box, "- Inner <!-- check: {edit: [gen/**]} -->", app);
	agents(box, "- Mine <!-- check: {edit: [out/**]} -->", box.agentDir);
	const pi = await box.rpc({ cwd: app });
	const held = [];
	for (const path of ["gen/a", "../gen/a", "out/a", "../out/a"])
		held.push(/Inner|Mine/.exec(await tried(pi, `echo > ${path}`))?.[0]);
	expect(held).toEqual(["Inner", undefined, undefined, "Mine"]);
});

test("promote writes the check with the rule, which then holds once for its author and also for a teammate", async ({
	box,
}) => {
	const path = agents(box, "# Rules\r\n");
	box.seed("MEMORY.md", {
		id: "hint_touch",
		summary: "Never touch the marker",
		detail: "It deploys.",
		check: { run: ["touch marker"] },
	});
	await box.command("/hindsight promote hint_touch --yes");
	expect(readFileSync(path, "utf8")).toContain(
		`- Never touch the marker\r\n  It deploys. ${comment("touch marker")}\r\n`,
	);
	expect((await tried(box)).match(/hint_touch|rule_/g)).toEqual(["hint_touch"]);
	for (const off of ["/hindsight check hint_touch none", "/forget hint_touch"]) {
		await box.command(off);
		expect(await tried(box)).toContain("It would run");
		await box.command("/hindsight undo");
	}
	box.seed("ARCHIVE.md");
	expect(await runs(box)).toBe(false);
});

test("a comment can be switched off again after the store was cleared, and a file in UTF-16 is reported", async ({
	box,
}) => {
	agents(box, CHECKED);
	agents(box, Buffer.from(`\uFEFF${CHECKED}`, "utf16le"), box.agentDir);
	const id = await idOf(box);
	const pi = await box.rpc();
	for (const line of [`check ${id} none`, "clear --yes", `forget ${id}`]) await pi.command(`/hindsight ${line}`);
	expect(await tried(pi)).toContain("It would run");
	await pi.command(`/hindsight restore ${id}`);
	expect(await tried(pi)).toContain("It would be held");
	expect(JSON.stringify(pi.events).match(/Save it as UTF-8/g)).toHaveLength(1);
});

test("a comment reminds the agent of a command, and does not run it", async ({ box }) => {
	agents(box, "- Regenerate after a change <!-- check: {edit: [api.yaml], needs: [touch marker]} -->");
	expect(await runs(box, [call("write", { path: "api.yaml", content: "a" })])).toBe(false);
	expect(box.model.prompts.at(-1).last).toMatch(/Before you finish.*`touch marker`.*\[instruction\] Regenerate/s);
});
