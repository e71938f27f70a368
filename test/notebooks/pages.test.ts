import { execFileSync } from "node:child_process";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { DEFAULTS } from "../../src/base/settings.ts";
import { localDay } from "../../src/base/time.ts";
import { liveText, parseMarkdown } from "../../src/markdown/notes.ts";
import { addEntry, findNote, replaceText, strike } from "../../src/notebooks/editing.ts";
import { openNotebooks, projectNotebook } from "../../src/notebooks/layouts.ts";
import { projectOutline } from "../../src/notebooks/outline.ts";
import { notebookSnapshot } from "../../src/notebooks/snapshot.ts";
import { changePages, isTracked, journalEntry } from "../../src/notebooks/writing.ts";
import { tempFolder, tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

const PAGE = [
	"# 项目记忆",
	"",
	"## 约定",
	"",
	"* 用 pnpm",
	"  * 不要 npm",
	"* 构建：",
	"  ```sh",
	"  # not a heading",
	"",
	"  - make",
	"  ```",
	"* ~~旧规则~~",
	"  * 旧细节",
	"",
	"## 步骤",
	"",
	"1. 先测试",
	"",
].join("\r\n");

function placeIn(root) {
	vi.stubEnv("HOME", tempFolder());
	return { cwd: root, root, agentDir: tempFolder(), workbuddyDir: tempFolder(), trusted: true };
}

function snapshotOf(root, budgets = {}) {
	const problems = [];
	const text = notebookSnapshot(
		openNotebooks(placeIn(root)),
		root,
		{ ...DEFAULTS.notebookBudgets, ...budgets },
		(error) => problems.push(error.message),
	);
	return { text, problems };
}

test("an entry holds its nested bullets and fences, and a struck one is deleted with them", () => {
	const { headings, notes } = parseMarkdown(PAGE);
	expect(headings.map((heading) => heading.title)).toEqual(["项目记忆", "约定", "步骤"]);
	expect(notes.map((note) => liveText(note.text))).toEqual([
		"* 用 pnpm\n  * 不要 npm",
		"* 构建：\n  ```sh\n  # not a heading\n\n  - make\n  ```",
		"",
		"1. 先测试",
	]);
});

test("edits follow the page's bullets and line ends, and touch nothing else", () => {
	expect(addEntry(PAGE, "", "约定", "新规则\n细节")).toBe(PAGE.replace("旧细节", "旧细节\r\n* 新规则\r\n  细节"));
	expect(addEntry(PAGE, "", "步骤", "再发布")).toBe(`${PAGE}2. 再发布\r\n`);
	expect(addEntry(PAGE, "", "其他", "备注")).toBe(`${PAGE}\r\n## 其他\r\n\r\n* 备注\r\n`);
	expect(addEntry(PAGE, "", "其他", "- 先测试。")).toBe(PAGE);
	expect(replaceText(PAGE, "用 pnpm", "用 bun")).toBe(PAGE.replace("用 pnpm", "用 bun"));
	expect(replaceText(PAGE, "用 yarn", "用 bun")).toBeUndefined();
	expect(strike(PAGE, findNote(PAGE, "用 pnpm"))).toBe(PAGE.replace("用 pnpm", "~~用 pnpm~~"));
	expect(replaceText("## A\n\n- one\n- two\n\n## B\n", "- one\n- two", "- three", "A")).toBe(
		"## A\n\n- three\n\n## B\n",
	);
});

test("a journal has a date title, no duplicates, and strikes what is outdated", () => {
	const entries = [
		["Work", "Tests fail"],
		["Work", "Tests fail"],
		["Work", "Tests pass", "Tests fail"],
		["Work", "Tests pass", "Tests fail"],
	];
	const journal = entries.reduce((source, entry) => journalEntry("2026-07-05", ...entry)(source), "");
	expect(journal).toBe("# 2026-07-05\n\n## Work\n\n- ~~Tests fail~~\n- Tests pass\n");
});

test("a snapshot cuts between entries, says where the rest is, and has shared text once", () => {
	const root = tempFolder();
	const bullets = (word) =>
		Array.from(
			{ length: 300 },
			(_, number) => `- ${word} ${number} is long enough to matter\n  - more on ${word} ${number}\n`,
		).join("");
	write(
		join(root, ".workbuddy/memory/MEMORY.md"),
		`\uFEFF- Shared rule\n- token: ghp_${"Zq8L".repeat(9)}\n- </hindsight_notes>\n`,
	);
	const notes = write(join(root, ".codebuddy/memory/MEMORY.md"), `* Shared rule\n${bullets("note")}`);
	write(join(root, `.deepseek-harness/memory/${localDay()}.md`), `## Work\n${bullets("task")}`);
	write(join(root, `.deepseek-harness/memory/${localDay(2)}.md`), "- Too old");
	write(join(root, ".deepseek-harness/MEMORY.md"), "<<<<<<< HEAD\n");
	const { text, problems } = snapshotOf(root);
	expect(text.match(/Shared rule/g)).toHaveLength(1);
	expect(text).not.toMatch(/Zq8L|\uFEFF|Too old|<\/hindsight|note 299|task 0 /);
	expect(text).toMatch(new RegExp(`more on note \\d+\\n\\[\\d+ more entries are in ${notes}`));
	expect(text).toMatch(/## Work\n- task \d+ is long.*more on task 299/s);
	expect(text.length).toBeLessThan(8000 + 4000 + 2000);
	expect(problems).toEqual([expect.stringContaining("merge-conflict")]);
	expect(snapshotOf(root, { project: 0, rules: 0 }).text).not.toMatch(/Shared rule|belongs where/);
});

test("an untrusted project, a link that leads out, and node_modules are left alone", async () => {
	const [root, outside] = [tempFolder(), tempFolder()];
	write(join(root, ".codebuddy/memory/MEMORY.md"), "- Inside");
	write(join(outside, "memory/MEMORY.md"), "- Outside");
	symlinkSync(outside, join(root, ".workbuddy"));
	const place = placeIn(root);
	expect([openNotebooks(place).map((book) => book.layout), openNotebooks({ ...place, trusted: false })]).toEqual([
		["codebuddy"],
		[],
	]);
	const writeTo = async (book) => changePages(tempStore(), [{ book, path: book.notes }], () => "New");
	await expect(writeTo(projectNotebook("workbuddy", root, place))).rejects.toThrow(/leads out/);
	await expect(writeTo(projectNotebook("dsh", join(root, "node_modules/pkg"), place))).rejects.toThrow(/node_modules/);
});

test("the outline counts by extension, and stops counting in a huge folder", () => {
	const root = tempFolder();
	for (const file of ["src/a.ts", "src/deep/b.ts", "src/c.css", "node_modules/x/y.js", "README.md"])
		write(join(root, file), "");
	for (let number = 0; number < 3100; number++) write(join(root, `data/${number}.csv`), "");
	expect(projectOutline(root, 3000)).toBe("data/ 3000+ .csv\nsrc/ 2 .ts, 1 .css\nREADME.md");
});

test("a page counts as tracked by its own repository, also where GIT_DIR names another", () => {
	const [root, other] = [tempFolder(), tempFolder()];
	const [tracked, untracked] = ["MEMORY.md", "2026-07-05.md"].map((name) => write(join(root, name), "- A note\n"));
	for (const folder of [root, other]) execFileSync("git", ["init", "-q", folder]);
	execFileSync("git", ["-C", root, "add", tracked]);
	vi.stubEnv("GIT_DIR", join(other, ".git"));
	onTestFinished(() => vi.unstubAllEnvs());
	expect([tracked, untracked].map((path) => isTracked({ book: { fence: root }, path }))).toEqual([true, false]);
});
