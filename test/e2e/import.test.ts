import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { importedId } from "../../src/import/known.ts";
import { isTaught } from "../../src/store/entry.ts";
import { warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

const LEDGER = "example.com/me/ledger";
const base64 = (name) => Buffer.from(name).toString("base64url");
const claudeMemory = (box, folder) => join(box.home, ".claude/projects", folder.replace(/[^a-z\d]/gi, "-"), "memory");
const scopes = (box) => Object.fromEntries(box.store.live().map((entry) => [entry.summary, entry.project]));

/** Copies a sample, in which the shop is the sandbox's project. */
function place(box, name, path) {
	const text = readFileSync(join(import.meta.dirname, "../samples/imports", name), "utf8")
		.replaceAll("/srv/shop", box.project)
		.replaceAll("/srv/ledger", join(box.home, "work.d/ledger"))
		.replaceAll(base64("shop"), base64("project"));
	return write(path, text);
}

function makeLedger(box) {
	const folder = join(box.home, "work.d/ledger");
	box.git("init", folder);
	box.git("-C", folder, "remote", "add", "origin", "git@example.com:me/ledger.git");
	return folder;
}

test("a bare import finds every tool's place, and a second one adds nothing", async ({ box }) => {
	place(box, "LEARNINGS.md", join(box.project, ".learnings/LEARNINGS.md"));
	place(box, "ERRORS.md", join(box.project, ".learnings/ERRORS.md"));
	place(box, "pi-memory/MEMORY.md", join(box.agentDir, "memory/MEMORY.md"));
	place(box, "profile_memery.md", join(box.home, ".workbuddy/memery/u1_memery.md"));
	write(join(box.agentDir, "memory/SCRATCHPAD.md"), "- [ ] A chore");
	write(join(box.agentDir, "project/MEMORY.md"), "From the older folder");
	write(join(box.project, ".deepseek-harness/memory/MEMORY.md"), "- From the harness");
	write(join(box.project, ".deepseek-harness/memory/2026-01-01.md"), "- A day's log");
	write(join(box.project, "src/money.ts"), "");

	const preview = await box.command("/hindsight import");
	expect(preview).toMatch(/LEARNINGS.md \(.learnings, learning records\)\n {2}2 lessons for this project\n {4}7: Keep/);
	expect(preview).toContain("Left out, line 48: Its status is superseded.");
	await box.command("/hindsight import --yes");
	expect(scopes(box)).toStrictEqual({
		"Background jobs go through Redis.": undefined,
		"Releases: Tags are signed with the team key.": undefined,
		"Releases: Build from a clean tree": undefined,
		"Before announcing: Check the download page": undefined,
		"The proxy is started by hand.": undefined,
		"Work: The user maintains a web shop.": undefined,
		"Lately: Moving the build to pnpm": undefined,
		"From the older folder": box.project,
		"From the harness": box.project,
		"Thumbnails need libvips on the machine": box.project,
		"Keep prices in whole cents": box.project,
		"Seed the catalogue before the browser tests": box.project,
	});
	expect(box.store.live().flatMap((entry) => entry.files ?? [])).toEqual(["src/money.ts"]);
	expect(await box.command("/hindsight import --yes")).toContain("Nothing to import. 12 known already.");
	await box.command("/hindsight undo");
	expect(box.store.live()).toEqual([]);
});

test("Codex's lessons go to their own projects, and a flag takes only those of an unidentified one", async ({
	box,
}) => {
	const ledger = makeLedger(box);
	place(box, "codex/MEMORY.md", join(box.home, "codex/memories/MEMORY.md"));
	write(join(box.home, "codex/memories/raw_memories.md"), "- A draft");
	const env = { CODEX_HOME: join(box.home, "codex") };

	const answer = await box.command("/hindsight import --yes", { env });
	expect(answer).toContain(`1 lesson for ${LEDGER}`);
	expect(answer).toContain("Left out, lines 3, 10, 14, 25, 33: It is part of Codex's index.");
	expect(answer).toMatch(/It is for "\/nowhere\/wiki", which cannot be identified.*\n.*mkdocs/);
	expect(Object.values(scopes(box))).toEqual([box.project, box.project, LEDGER]);
	expect(await box.command("/hindsight list", { cwd: ledger })).toContain("Export is empty");

	await box.command("/hindsight import --project --yes", { env });
	expect(box.store.live().slice(3)).toMatchObject([{ summary: "Pages are built with mkdocs", project: box.project }]);
});

test("a failure's project is found among Pi's sessions, unless two projects have that name", async ({ box }) => {
	place(box, "failures.md", join(box.agentDir, "pi-hermes-memory/failures.md"));
	const wikis = ["a/wiki", "b/wiki"].map((name) => join(box.home, name));
	for (const cwd of wikis) mkdirSync(cwd, { recursive: true });
	box.config({ autoReflect: false });
	for (const cwd of [makeLedger(box), ...wikis]) await box.ask("hello", { cwd });

	expect(await box.command("/hindsight import --yes")).toContain('It is for "wiki", which cannot be identified');
	expect(scopes(box)).toStrictEqual({
		"Never reset the basket table": box.project,
		"Amounts are signed": LEDGER,
		"sed -i needs a suffix on macOS": undefined,
	});
});

test("a typed folder of another project is filed there, and what was forgotten there stays out", async ({ box }) => {
	const ledger = makeLedger(box);
	place(box, "LEARNINGS.md", join(ledger, ".learnings/LEARNINGS.md"));
	const memory = place(box, "feedback.md", join(claudeMemory(box, ledger), "feedback.md"));
	const stray = place(box, "feedback.md", join(claudeMemory(box, "/nowhere/wiki"), "feedback.md"));
	box.seed("ARCHIVE.md", { id: "hint_c", summary: "Keep prices in cents", project: LEDGER, reason: "forgotten" });

	expect(await box.command(`/hindsight import ${ledger} --yes`)).toContain("line 7: You told Pi to forget this.");
	expect(await box.command(`/hindsight import ${stray} --yes`)).toMatch(/Nothing to import.*"-nowhere-wiki"/s);
	await box.command(`/hindsight import ${memory} --yes`);
	expect(scopes(box)).toEqual({
		"Commit each step by itself": LEDGER,
		"Seed the catalogue before the browser tests": LEDGER,
	});
});

test("the user's own rules are taught and reach every prompt, with no quote", async ({ box }) => {
	place(box, "STANDING.md", join(box.agentDir, "pi-hermes-memory/STANDING.md"));
	const memory = claudeMemory(box, box.project);
	place(box, "feedback.md", join(memory, "feedback.md"));
	write(join(memory, "pin.md"), "---\nname: pin\ndescription: Staging is shared\nmetadata:\n  pinned: true\n---\n");
	box.config({ autoReflect: false });

	expect(await box.command("/hindsight import --yes")).toContain("3 lessons for every project, taught and always");
	const entries = box.store.live();
	expect(entries.map((entry) => [isTaught(entry), entry.quote, entry.project])).toEqual(
		[undefined, undefined, undefined, box.project, box.project].map((project) => [true, undefined, project]),
	);
	await box.ask("what time is it?");
	const request = JSON.stringify(box.model.requests[0]);
	for (const { summary } of entries) expect(request).toContain(summary);

	await box.command(`/hindsight forget ${entries[0].id} --purge --yes`);
	expect(await box.command("/hindsight import --yes")).toMatch(/Nothing to import.*You told Pi to forget this/s);
});

test("the preview warns when the rules outgrow the prompt", async ({ box }) => {
	const rules = Array.from({ length: 70 }, (_, number) => `Rule ${number} ${"is a long one ".repeat(5)}`);
	write(join(box.home, "STANDING.md"), rules.join("\n"));
	expect(await box.command("/hindsight import ~/STANDING.md")).toMatch(/The prompt has no room for 1\d lessons/);
});

test("a file in a repository teaches nothing and reaches no other project", async ({ box }) => {
	box.git("init");
	makeLedger(box);
	const folder = join(box.project, ".learnings");
	place(box, "feedback.md", join(folder, "feedback.md"));
	place(box, "codex/MEMORY.md", join(folder, "MEMORY.md"));
	write(join(folder, "USER.md"), "- Likes surprises");
	symlinkSync(write(join(box.home, "diary.md"), "- A private thought"), join(folder, "link.md"));
	place(box, "STANDING.md", join(box.project, "docs/STANDING.md"));

	const answer = await box.command("/hindsight import --yes");
	expect(answer).toMatch(/cannot add lessons to another project.*nothing in it counts as taught.*links to a file out/s);
	await box.command("/hindsight import docs/STANDING.md --yes");
	expect(box.store.live().map((entry) => [isTaught(entry), entry.project])).toEqual(
		Array(7).fill([false, box.project]),
	);
});

test("what the first release imported is not added again, and its copy of a rule becomes taught", async ({ box }) => {
	const released = (summary, detail, project) => ({
		id: importedId("MEMORY.md", { summary, detail }, project),
		summary,
		detail,
		project,
		source: "import from another tool",
	});
	box.seed(
		"MEMORY.md",
		released("Commit each step by itself", "**Why:** a large commit could not be reverted.", box.project),
		released("[tool-quirk] sed -i needs a suffix on macOS", ""),
	);
	const before = box.store.live().map((entry) => entry.id);
	place(box, "feedback.md", join(claudeMemory(box, box.project), "feedback.md"));
	place(box, "failures.md", join(box.agentDir, "pi-hermes-memory/failures.md"));

	expect(await box.command("/hindsight import --yes")).toMatch(/1 known already: line 5.*was an ordinary lesson/s);
	expect(box.summaries("USER.md")).toEqual(["Commit each step by itself"]);
	expect(box.summaries()).toEqual(["[tool-quirk] sed -i needs a suffix on macOS", "Never reset the basket table"]);
	expect(await box.command("/hindsight import --yes")).toContain("Nothing to import. 3 known already.");
	await box.command("/hindsight undo");
	expect(new Set(box.store.live().map((entry) => entry.id))).toEqual(new Set(before));
});

test("a file of unknown shape is called that, and what is left out is masked", async ({ box }) => {
	write(join(box.project, "notes.txt"), `${"word ".repeat(17)}ghp_${"Zq8L".repeat(9)}\n`);
	const answer = await box.command("/hindsight import notes.txt --yes");
	expect(answer).toMatch(/Nothing to import.*unknown shape.*line 1: It is not a list item.*word \[secret\]/s);
	write(join(box.project, "notes.txt"), "- Tag first");
	expect(await box.command("/hindsight import notes.txt --yes")).toMatch(/Imported 1 lesson.*unknown shape/s);
});

describe.runIf(HAS_TMUX)("in a terminal", () => {
	test("lessons can be unticked, and what is left out is listed", async ({ box }) => {
		place(box, "LEARNINGS.md", join(box.project, ".learnings/LEARNINGS.md"));
		place(box, "STANDING.md", join(box.agentDir, "pi-hermes-memory/STANDING.md"));
		place(box, "codex/MEMORY.md", join(box.home, ".codex/memories/MEMORY.md"));
		const terminal = new Terminal(box, 80, 34);
		await terminal.shows(/200k/);
		await terminal.enter("/hindsight import --project");
		await terminal.shows(/Import 9 of 9 lessons\?.*Left out, lines 3, 10, 14, 25, 33: It is part of Codex's index/s);
		terminal.press("Escape");
		await terminal.shows(/Nothing was changed/);

		await terminal.enter("/hindsight import ~/.pi/agent/pi-hermes-memory");
		await terminal.shows(/Import 3 of 3.*for every project, taught.*→ \[x\] 2: Ask before.*\d: # Always/s);
		terminal.press("C-a");
		await terminal.shows(/Import 0 of 3/);
		terminal.press("C-a", "Space");
		await terminal.shows(/Import 2 of 3.*→ \[ \] 2: Ask before/s);
		terminal.type("lock");
		await terminal.shows(/→ \[x\] .*Leave lock files alone/);
		terminal.press("Space", "Enter");
		await terminal.shows(/Imported 1 lesson.*lines 2, 5: You unticked it/s);
		expect(box.store.live().map((entry) => entry.summary)).toEqual(["Write commit subjects in English"]);
	});
});

test("a bare import finds tasks/lessons.md, Codex's second folder and Claude Code's moved ones", async ({ box }) => {
	place(box, "tasks/lessons.md", join(box.project, "tasks/lessons.md"));
	write(join(box.project, "tasks/todo.md"), "- A chore");
	place(box, "codex/memory_summary.md", join(box.home, ".codex/memories_v2/memory_summary.md"));
	const moved = (settings, folder, summary) => {
		write(settings, `\uFEFF${JSON.stringify({ autoMemoryDirectory: `~/${folder}` })}`);
		write(join(box.home, folder, "one.md"), `---\nname: one\ndescription: ${summary}\ntype: project\n---\n`);
	};
	moved(join(box.home, ".claude/settings.json"), "all", "From the shared folder");
	moved(join(box.project, ".claude/settings.local.json"), "own", "From the project's folder");
	await box.command("/hindsight import --yes");
	expect(Object.keys(scopes(box))).toHaveLength(13);
	expect(scopes(box)).toMatchObject({
		"Apply coupons in the gateway.": box.project,
		"Show the diff before a commit.": undefined,
		"From the shared folder": undefined,
		"From the project's folder": box.project,
	});
	expect(await box.command("/hindsight import --yes")).toContain("13 known already");
});

test("another hindsight's lessons come whole, with checks that are shown and not enforced", async ({ box }) => {
	const entries = [
		"§ hint_a\ncheck: {run: [npm install]}\nenforced: true\nwatched: true\nquote: use pnpm\n---\nUse pnpm\n\n- Also in CI",
		`§ hint_b\nproject: ${LEDGER}\nfiles: ["db/**"]\n---\nClose the period`,
		"§ hint_c\nstatus: pending\n---\nNot agreed",
	];
	const path = write(join(box.home, "old/MEMORY.md"), entries.join("\n\n"));
	const preview = await box.command(`/hindsight import ${path}`);
	expect(preview).toMatch(/1: \(with a check\) Use pnpm\n +check: .*npm install/);
	expect(preview).toContain("Left out, line 17: It waits for an answer there.");
	await box.command(`/hindsight import ${path} --yes`);
	const [first, ...others] = box.store.live();
	expect(first).toMatchObject({ summary: "Use pnpm", detail: "- Also in CI", check: { run: ["npm install"] } });
	expect(first.text).not.toMatch(/enforced|watched|quote|project/);
	expect(others).toMatchObject([{ project: LEDGER, files: ["db/**"] }]);
});

test("the instructions that Pi reads are not imported, and another tool's are", async ({ box }) => {
	for (const name of ["AGENTS.md", "docs/AGENTS.md", "CLAUDE.md"]) write(join(box.project, name), "- Lint first");
	for (const name of ["AGENTS.md", "docs/AGENTS.md"])
		expect(await box.command(`/hindsight import ${name} --yes`)).toMatch(/^Nothing to import.*\/hindsight rules/s);
	expect(await box.command("/hindsight import CLAUDE.md --yes")).toContain("Imported 1 lesson");
});
