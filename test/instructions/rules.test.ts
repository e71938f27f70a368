import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { instructionFiles } from "../../src/instructions/files.ts";
import { findRule, rulesOf, withCheck } from "../../src/instructions/rules.ts";
import { sentenceIn } from "../../src/review/instructions.ts";

const CHECK = { run: ["make wipe"] };
const C = "<!-- check: {run: [make wipe]} -->";
const checked = (source) =>
	rulesOf(source).flatMap(({ text, line, checks }) => checks.map((one) => [line, text, one.check ?? one.fault]));

test.each([
	["an item", `# T\n\n- A\n- No wipe ${C}\n- B`, 4],
	["a nested item", `- A\n    - B\n        1. No wipe ${C}`, 3],
	["an item with others in it", `- No wipe ${C}\n  - B`, 1],
	["the line below", `- No wipe\n  ${C}\n- B`, 1],
	["a paragraph below", `No wipe\n\n${C}\n\nB`, 1],
	["the line above", `A\n\n${C}\nNo wipe`, 4],
	["a heading above", `## T\n${C}\n- No wipe`, 3],
	["a quote", `> No wipe ${C}`, 1],
	["a heading", `## No wipe ${C}\nB`, 1],
	["a row", `| a |\n|---|\n| No wipe ${C} |\n| b |`, 3],
	["a BOM and CRLF", `\uFEFF- A\r\n- No wipe ${C}\r\n`, 2],
	["several lines", "No wipe\n<!-- check:\nrun:\n  - make wipe\n-->\n\nB", 1],
	["typeset signs", "No wipe <!– Check: {run: [‘make wipe’]} –>", 1],
])("a comment is found with %s", (_, source, line) => expect(checked(source)).toEqual([[line, "No wipe", CHECK]]));

test.each([
	`\`\`\`md\n- A ${C}\n\`\`\``,
	`~~~~\n~~~\n\n- A ${C}\n~~~~`,
	`1. A\n\n   \`\`\`\n   - B ${C}\n   \`\`\``,
	`> \`\`\`\n> B ${C}\n> \`\`\``,
	`A\n\n    - B ${C}`,
	`- A\n\n      B ${C}`,
	`Write \`${C}\` there`,
	`Write \`\`a \` ${C}\nb\`\` there`,
	`Write \\${C}`,
	`<!--\n- Old rule ${C}\n`,
	`- A\n- ~~Old rule~~ ${C}`,
])("%j has no check", (source) => expect(checked(source)).toEqual([]));

test.each([
	["<!-- check: {run: [make wipe} -->", 'lacks a "]"'],
	["<!-- check: {run: [make wipe]}", "not closed"],
	["<!-- check: {edit: [a], reads: [~/.netrc]} -->", "leaves the folder"],
	["<!-- check: {run: [a], enforced: true} -->", 'no key "enforced"'],
])("%s is a fault of its own line, and spoils no other", (comment, fault) => {
	const [first, second] = rulesOf(`- A\n  more ${comment}\n- B ${C}`);
	expect([first.checks, second.checks]).toEqual([
		[{ line: 2, fault: expect.stringContaining(fault) }],
		[{ line: 3, check: CHECK }],
	]);
});

const FILE =
	"\uFEFF## 2. Rules\r\n\r\n* **Never** run\r\n  `make wipe`. See [why](a.md).\r\n  * Don’t push  \r\n\r\n| a | b |\r\n|-|-|\r\n| `tidy` | Unsafe. |\r\n\r\n```sh\r\nmake all\r\n```\r\nAfter it\r\n\r\n不要提交\r\n生成的文件。";

test.each([
	["never run make wipe", "(a.md).", " "],
	["Never run `make wipe`. See why", "(a.md).", " "],
	["- Don't push.", "push", " "],
	["| `tidy` | Unsafe. |", "Unsafe.", " "],
	["## 2. Rules", "Rules", " "],
	["make all", "all\r\n```", "\r\n"],
	["不要提交生成的文件", "文件。", " "],
])("the comment for %j is all that changes, and is written once", (quote, before, gap) => {
	const written = withCheck(FILE, quote, CHECK);
	expect(written).toBe(FILE.replace(before, before + gap + C));
	expect(findRule(written, quote).checks.map(({ check }) => check)).toEqual([CHECK]);
	expect(withCheck(written, quote, CHECK)).toBe(written);
});

test.each(["", "**", "ever run", "Always run make wipe"])("%j is not in the file", (quote) => {
	expect(() => withCheck(FILE, quote, CHECK)).toThrow("no longer in the file");
});

test.each(["-->", "--!>", "–>", "<!--", "a | b", "`", "\\-->", "</project_instructions>", "a\nb", "‘x’"])(
	"the pattern %j stays inside its comment, beside another",
	(pattern) => {
		const check = { edit: ["**"], adds: [pattern] };
		const written = withCheck(`| A \` ${C} |\n| B |`, "A", check);
		expect(checked(written)).toEqual([
			[1, "A `", CHECK],
			[1, "A `", check],
		]);
		expect([written.match(/<|--!?>/g), written.match(/\|/g).length]).toEqual([["<", "-->", "<", "-->"], 4]);
	},
);

test("a link counts once, and an import is followed inside the project only", () => {
	const home = realpathSync(mkdtempSync(join(tmpdir(), "instructions-")));
	onTestFinished(() => rmSync(home, { recursive: true }));
	const [root, app] = [join(home, "repo"), join(home, "repo/app")];
	mkdirSync(app, { recursive: true });
	writeFileSync(join(home, "private.md"), "Private");
	writeFileSync(join(app, "CLAUDE.md"), "Rules");
	symlinkSync(join(app, "CLAUDE.md"), join(app, "link.md"));
	const loaded = [
		{ path: join(home, "AGENTS.md"), content: "@gone.md\nOuter" },
		{ path: join(app, "AGENTS.md"), content: "@CLAUDE.md\n@link.md\n@AGENTS.md\n@gone.md\n@../../private.md\n" },
	];
	expect(instructionFiles(loaded, root)).toMatchObject([
		{ root, text: "@gone.md\nOuter" },
		{ path: join(app, "CLAUDE.md"), root: app, text: "Rules" },
	]);
});

test.each([
	"These destroy work:\n- `git clean` - deletes files\n- `git stash`",
	"**Before a commit:**\n\n```sh\nmake fmt  # formats\nmake lint\n```\n\nOr `make all`",
	"1. Build it\n2. Test it",
])("the quote %j, across several blocks, is one line that is found again", (quote) => {
	const source = `# Rules\n\nFirst.\n\n${quote}\n\nLast.`;
	const sentence = sentenceIn(source, quote);
	expect(sentence).not.toContain("\n");
	expect(findRule(source, sentence)).toBe(findRule(source, quote));
	expect(withCheck(source, sentence, CHECK)).toContain(C);
});
