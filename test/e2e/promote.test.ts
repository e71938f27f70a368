import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PNPM, warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const RELEASE = {
	id: "hint_release",
	summary: "Release the package",
	when: "publishing, cutting a release",
	detail: "First bump the version, then run `make dist`, and finally push the tag.",
};
const SKILL = ".pi/skills/release/SKILL.md";

function seed(box, ...entries) {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", ...entries);
}

async function request(box, options, prompt = "hello") {
	await box.ask(prompt, options);
	return box.model.prompts.at(-1);
}

const copies = ({ system }, text) => system.split(text).length - 1;

test.for([
	[["AGENTS.md", "AGENTS.override.md"], "AGENTS.override.md"],
	[["CLAUDE.MD"], "CLAUDE.MD"],
])("among %s, the lesson goes to the file that Pi reads, and is sent once", async ([files, home], { box }) => {
	seed(box, { id: "hint_pnpm", ...PNPM });
	for (const file of files) write(join(box.project, file), `Rules of ${file}\n`);
	await box.command("/hindsight promote hint_pnpm --yes");
	expect(readdirSync(box.project).sort()).toEqual(files);
	const sent = await request(box, {}, "install lodash");
	expect([copies(sent, PNPM.summary), sent.text]).toEqual([1, "install lodash"]);
	expect(sent.system).toMatch(new RegExp(`Rules of ${home}\\n\\n## Lessons learned\\n\\n- Use pnpm`));
});

test("a promoted lesson still arrives wherever Pi has not loaded the instructions", async ({ box }) => {
	seed(box, { id: "hint_pnpm", ...PNPM });
	box.seed("USER.md", { id: "user_tabs", summary: "Indent with tabs", confidence: 1 });
	await box.command("/hindsight promote hint_pnpm user_tabs --yes");
	const expectFromUs = async (options) => {
		const sent = await request(box, options, "install lodash");
		expect(sent.system).toMatch(/\[USER\] Indent with tabs.*\[note\] Use pnpm, not npm/s);
		expect([copies(sent, PNPM.summary), sent.last]).toEqual([1, expect.stringContaining(PNPM.detail)]);
	};
	await expectFromUs({ args: ["--no-context-files"] });
	mkdirSync(join(box.home, "other"));
	await expectFromUs({ cwd: join(box.home, "other") });
	write(join(box.project, "AGENTS.md"), "# Another branch\n\n- Never say: Use pnpm, not npm\n".toUpperCase());
	await expectFromUs();
	expect(await box.command("/hindsight promote hint_pnpm --yes")).toContain("/hindsight restore hint_pnpm");
});

test("it stays until a reload, then leaves our list, and its check holds once throughout", async ({ box }) => {
	seed(box, { id: "hint_pnpm", ...PNPM, check: { run: ["touch marker"] } });
	box.extension(
		"reloader",
		`export default (pi) => pi.registerCommand("again", { handler: (_args, ctx) => ctx.reload() });`,
	);
	const pi = await box.rpc();
	await pi.command("/hindsight promote hint_pnpm --yes");
	const attempt = async () => {
		box.model.agent = inTurn(call("bash", { command: "touch marker" }));
		await pi.prompt("hello");
		const sent = box.model.prompts.at(-1);
		expect([copies(sent, PNPM.summary), sent.last.match(/hint_pnpm/g)]).toEqual([1, ["hint_pnpm"]]);
		return sent;
	};
	expect((await attempt()).system).toContain("[note] Use pnpm");
	await pi.command("/again");
	const reloaded = await attempt();
	expect(reloaded.system).toContain("- Use pnpm");
	expect(reloaded.text).not.toContain("withdrawn");
	expect(await pi.command("/hindsight stats")).toContain("stopped 2 times");
});

test("a procedure is offered as a skill, and still arrives wherever that is not loaded", async ({ box }) => {
	seed(box, RELEASE);
	box.git("init");
	expect(await box.command("/hindsight promote hint_release")).toContain("--skill release-the-package");
	const pi = await box.rpc();
	pi.answer = () => ({ confirmed: true });
	await pi.command("/hindsight promote hint_release");
	expect(readFileSync(join(box.project, ".pi/skills/release-the-package/SKILL.md"), "utf8")).toContain(
		"## Release the package\n\n1. First bump the version\n2. then run `make dist`\n3. and finally push the tag.\n",
	);
	const { system } = await request(box, { args: ["--approve"] });
	expect(system).toContain("Use when the task involves: publishing, cutting a release.</description>");
	expect(system).not.toContain("hint_release");

	mkdirSync(join(box.project, "src"));
	for (const options of [
		{ args: ["--no-approve"] },
		{ args: ["--approve", "--no-skills"] },
		{ args: ["--approve", "--tools", "edit"] },
		{ args: ["--approve"], cwd: join(box.project, "src") },
	])
		expect((await request(box, options)).system).toContain("[note] Release the package");
});

test("an existing skill gains a step and an occasion, and counts as loaded once Pi has that description", async ({
	box,
}) => {
	seed(box, { id: "hint_sign", summary: "Sign the tag", when: "tagging: any kind" });
	const head = "---\r\nname: release # ours\r\ndescription: Ships it\r\nlicense: MIT\r\n---\r\n";
	const path = write(join(box.project, SKILL), `${head}\r\n## Steps\r\n\r\n1. Build\r\n`);
	const pi = await box.rpc({ args: ["--approve"] });
	await pi.command("/hindsight promote hint_sign --skill release --yes");
	expect(readFileSync(path, "utf8")).toBe(
		`${head.replace("Ships it", '"Ships it. Also use when the task involves: tagging: any kind."')}\r\n## Steps\r\n\r\n1. Build\r\n2. Sign the tag\r\n`,
	);
	await pi.prompt("hello");
	expect(box.model.prompts.at(-1).system).toContain("[note] Sign the tag");
	const { system } = await request(box, { args: ["--approve"] });
	expect([system.includes("tagging: any kind"), system.includes("Sign the tag")]).toEqual([true, false]);
});
