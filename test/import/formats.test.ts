import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isFact } from "../../src/import/fact.ts";
import { readMemory } from "../../src/import/formats.ts";

const sample = (name) => readFileSync(join(import.meta.dirname, "../samples/imports", name), "utf8");
const factsIn = (name, text = sample(name), isMemory = true) => readMemory(name, text, isMemory).parts.filter(isFact);
const summariesIn = (...args) => factsIn(...args).map((fact) => fact.summary);
const omittedFrom = (name, text = sample(name), isMemory = true) =>
	readMemory(name, text, isMemory)
		.parts.filter((part) => !isFact(part))
		.sort((a, b) => a.line - b.line)
		.map(({ line, reason }) => `${line}: ${reason}`);

describe("learning records", () => {
	test("each is one fact, and its metadata is no lesson", () => {
		expect(factsIn("LEARNINGS.md")).toEqual([
			{
				line: 7,
				summary: "Keep prices in whole cents",
				detail:
					"Floats lost a cent on large baskets:\n- in the cart\n- on the invoice\n\nSuggested Action:\nConvert only when printing.",
				type: "workflow",
				created: "2026-03-02",
				tags: ["money", "rounding"],
				files: ["src/money.ts", "N/A"],
			},
			{
				line: 32,
				summary: "Seed the catalogue before the browser tests",
				detail: "",
				type: "effective-strategy",
				created: "2026-03-04",
				tags: [],
				files: [],
			},
		]);
		expect(omittedFrom("LEARNINGS.md")).toEqual(["3: It is in no record.", "48: Its status is superseded."]);
	});

	test("an error record keeps the message that it answers", () => {
		expect(factsIn("ERRORS.md")).toMatchObject([
			{ type: "common-error", error: "libvips.so.42: cannot open shared object file" },
		]);
	});

	test.each([
		["a title and no Summary", "## [LRN-20260101-001] Pin the compiler\nIt broke.", "It broke."],
		["no brackets, one level down", "## May\n### LRN-20260101-001: x\n#### Summary\nPin the compiler", ""],
		["fields for sections", "## [LRN-1] x\n- **Status:** done\n- **Summary:** Pin the compiler", ""],
		["no id", "## correction\n### Summary\nPin the compiler\n### Metadata\n- Source: error", ""],
		["only another section", "## [LRN-1] x\n### Lesson\nPin the compiler", ""],
		["prose after Metadata", "## [LRN-1] Pin the compiler\n### Metadata\n- Owner: me\n\nIt broke.", "It broke."],
		["a record in its code", "## [LRN-1] Pin the compiler\n```\n## [LRN-2] x\n```", "```\n## [LRN-2] x\n```"],
	])("a record with %s", (_, text, detail) => {
		expect(factsIn("LEARNINGS.md", text)).toMatchObject([{ summary: "Pin the compiler", detail }]);
	});

	test("a later section with a title is a record, and templates and feature requests are not", () => {
		const text = "## [LRN-YYYYMMDD-XXX] x\nFill in\n## [FEAT-1] y\nDark mode\n## Caches go stale\nClear them.";
		expect(summariesIn("notes.md", text)).toEqual(["Caches go stale"]);
		expect(omittedFrom("notes.md", text)).toEqual(["1: It is the template of a record.", "3: It asks for a feature."]);
	});
});

describe("Codex's task groups", () => {
	test("give what was learned, with its folder, and not the index", () => {
		expect(factsIn("codex/MEMORY.md").map(({ summary, type, owner }) => [summary, type, ...owner.values])).toEqual([
			['when a test fails, the user asked: "show me the output" -> paste it before fixing', "workflow", "/srv/shop"],
			["Coupons are validated in the gateway", "effective-strategy", "/srv/shop"],
			["Export is empty -> the period is open -> close it first", "common-error", "/srv/ledger"],
			["Pages are built with mkdocs", "effective-strategy", "/nowhere/wiki"],
		]);
		expect(omittedFrom("codex/MEMORY.md")).toEqual(
			[3, 10, 14, 25, 33].map((line) => `${line}: It is part of Codex's index.`),
		);
	});

	test.each([
		["cwd=/a/my app; reuse_rule=in /b only", ["/a/my app"]],
		["cwd=/a and cwd=/b (a worktree); reuse_rule=x", ["/a", "/b"]],
		["cwd=`/a`, /b/** plus state elsewhere", ["/a", "/b"]],
		["cwd=\\\\?\\C:\\work\\a; reuse_rule=x", ["C:\\work\\a"]],
		["cwd=/a/R and D; reuse_rule=x", ["/a/R and D"]],
	])("applies_to: %s", (appliesTo, folders) => {
		const [fact] = factsIn("MEMORY.md", `# Task Group: x\napplies_to: ${appliesTo}\n## Reusable knowledge\n- A fact`);
		expect(fact.owner.values).toEqual(expect.arrayContaining(folders));
	});
});

describe("Hermes entries", () => {
	test("are parted by a line with only §, and lose their trailing comment", () => {
		const text =
			"Prefers pnpm. <!-- created=2026-07-01, last=2026-07-09 -->\r\n § \r\nSee § 5 of the licence\r\nbefore a release\r\n§\r\n";
		expect(readMemory("USER.md", text, true).parts).toEqual([
			{ summary: "Prefers pnpm.", detail: "", type: "preference", created: "2026-07-01", line: 1 },
			{ summary: "See § 5 of the licence", detail: "before a release", type: "preference", line: 3 },
		]);
		expect(summariesIn("MEMORY.md", "# Memory\n- One\n- Two\n")).toEqual(["One", "Two"]);
		expect(summariesIn("MEMORY.md", "A single entry, so no separator")).toHaveLength(1);
	});

	test("a failure names its project in the comment or, in older files, in the text", () => {
		expect(factsIn("failures.md").map(({ summary, detail, owner }) => [summary, detail, owner?.values[0]])).toEqual([
			["Never reset the basket table", "Failed: orders were lost\nCorrected to: archive the rows", "shop"],
			["Amounts are signed", "", "ledger"],
			["sed -i needs a suffix on macOS", "", undefined],
			["The search index is rebuilt nightly", "", "wiki"],
		]);
	});

	test("the project holds for a file's only entry, and for each item of a list", () => {
		const comment = `<!-- created=2026-05-01, last=2026-05-01, project64=${Buffer.from("商店?>").toString("base64url")} -->`;
		const facts = factsIn("failures.md", `- One\n- Two ${comment}\n`);
		expect(facts.map(({ summary, owner }) => `${summary} ${owner.values}`)).toEqual(["One 商店?>", "Two 商店?>"]);
	});

	test.each([
		["text typed after the comment", "One <!-- created=2026-05-01, last=2026-05-01, project64=YQ --> more", ["a"]],
		[
			"lost separators",
			["YQ", "Yg"].map((name) => `One <!-- created=x, last=x, project64=${name} -->`).join("\n\n"),
			["a", "b"],
		],
	])("the project survives %s", (_, text, names) => {
		expect(factsIn("failures.md", text).map(({ owner }) => owner.values[0])).toEqual(names);
	});

	test("each line of STANDING.md is a rule", () => {
		expect(factsIn("STANDING.md").map(({ summary, type }) => `${type}: ${summary}`)).toEqual([
			"preference: Ask before deleting a branch",
			"preference: Write commit subjects in English",
			"preference: Leave lock files alone",
		]);
	});
});

test("pi-memory's stamp is a date, and paragraphs count beside lists", () => {
	expect(factsIn("pi-memory/MEMORY.md")).toMatchObject([
		{ summary: "Background jobs go through Redis.", tags: ["decision", "queue"], created: "2026-06-01" },
		{ summary: "Releases: Tags are signed with the team key.", created: "2026-06-02" },
		{ summary: "Releases: Build from a clean tree" },
		{ summary: "Before announcing: Check the download page" },
		{ summary: "The proxy is started by hand.", detail: "```sh\nproxyctl up\n```", created: "2026-06-03" },
	]);
	expect(omittedFrom("pi-memory/MEMORY.md")).toEqual([]);
});

test.each([
	"LEARNINGS.md",
	"codex/MEMORY.md",
	"failures.md",
	"STANDING.md",
	"pi-memory/MEMORY.md",
	"profile_memery.md",
])("%s reads the same with Windows line ends, trailing spaces and no-break spaces", (name) => {
	const untidy = sample(name).replaceAll("\n", "  \r\n").replaceAll(" ", "\u00A0");
	expect(readMemory(name, untidy, true)).toEqual(readMemory(name, sample(name), true));
});

test("WorkBuddy's profile gives its text once", () => {
	expect(summariesIn("profile_memery.md")).toEqual([
		"Work: The user maintains a web shop.",
		"Lately: Moving the build to pnpm",
	]);
});

test.each([
	["name: no-mocks\ndescription: Tests use a real database\ntype: feedback", "preference"],
	['name: no-mocks\ndescription: "Tests use a real database"\nmetadata:\n  type: user', "preference"],
	["name: no-mocks\ndescription: Tests use a real database\nmetadata:\n  pinned: true", "preference"],
	["name: no-mocks\ndescription: Tests use a real database\ntype: project\npinned: false", "effective-strategy"],
	["name: no-mocks: why\ndescription: Tests use a real database\nmetadata:\n  type: project", "effective-strategy"],
])("a Claude Code fact with %j", (frontMatter, type) => {
	expect(factsIn("no-mocks.md", `---\n${frontMatter}\n---\n\nMocks hid a bug.\n- **Why:** drift\n`)).toMatchObject([
		{ summary: "Tests use a real database", detail: "Mocks hid a bug.\n- **Why:** drift", type },
	]);
});

test("Claude Code's index gives only what it says itself", () => {
	const text = "- [No mocks](no-mocks.md) — a hook\n- Deploy on Tuesdays\n";
	expect(summariesIn("MEMORY.md", text)).toEqual(["Deploy on Tuesdays"]);
	expect(omittedFrom("MEMORY.md", text)).toEqual(["1: It only points to another file."]);
});

test("in a file of unknown shape a bullet keeps its heading and what is nested in it, and the rest is accounted for", () => {
	const text =
		"---\ntitle: x\n---\nSome prose.\n\n## Backend\n1. Run make\n   - with -j4\n\n```\n- not an item\n```\n## Frontend\n* [x] Run make\n* ~~Old~~\n<!--\n- hidden\n-->\n## Later\n";
	expect(readMemory("rules.md", text, false).format).toBeUndefined();
	expect(factsIn("rules.md", text, false)).toMatchObject([
		{ summary: "Backend: Run make", detail: "- with -j4", when: "Backend", line: 7 },
		{ summary: "Frontend: Run make" },
	]);
	expect(omittedFrom("rules.md", text, false)).toEqual([
		"1: It is front matter.",
		"4: It is not a list item.",
		"10: Code or a table is no lesson by itself.",
		"15: It is empty or struck out.",
		"16: It is a comment.",
		"19: It is a heading with nothing under it.",
	]);
});

describe("a log of lessons", () => {
	const summaries = (text, name = "lessons.md") => summariesIn(name, text, false);

	test("a heading with its parts is one lesson, which is named by its rule", () => {
		const facts = factsIn("lessons.md", sample("tasks/lessons.md"), false);
		expect(facts.map(({ summary }) => summary)).toEqual([
			"Rounding in the basket: Keep prices in whole cents, and convert only when printing.",
			"Stale thumbnails: Put the hash in the file's name",
			"The seed script: Pass the database by name.",
			"Apply coupons in the gateway.",
			"Close the period before an export.",
			"Fonts are served by us: The shop must work without third parties.",
			"Habits: **Small commits**: one change each",
			"Habits: **Lint first**: it is quick",
		]);
		expect(facts[0]).toMatchObject({ created: "2026-03-02", detail: expect.stringMatching(/cent short.*refused/s) });
		expect(facts[1].detail).toContain("Purge the cache");
		expect(omittedFrom("lessons.md", sample("tasks/lessons.md"), false)).toEqual([
			"3: It is not a list item.",
			"5: It says how to keep the file.",
		]);
	});

	test.each([
		["## 部署\n**问题**：忘了迁移\n**规则**：先迁移", ["部署: 先迁移"]],
		["## Eka\n- Virhe: a\n- Ohje: b\n## Toka\n- Virhe: c\n- Ohje: d", ["Eka: b", "Toka: d"]],
		["## Deploys\n**Mistake:**\n> Too soon\n\n**Rule Added:**\n> Wait for CI", ["Deploys: Wait for CI"]],
		["## Lessons\n- **Mistake**: a\n  **Rule**: Wait\n- **Mistake**: b\n  **Rule**: Tag", ["Wait", "Tag"]],
		["## Deploys\nIt broke.\n\n**Rules violated:**\n1. Ask\n\n**Prevention:**\n- Wait\n- Tag", ["Deploys: Wait"]],
		["## Dates\n**Problem:** Late\n\n**Fix:**\n```sh\ndate -u\n```", ["Dates"]],
		["## Deploys\n- Wait for CI\n- Tag it", ["Deploys: Wait for CI", "Deploys: Tag it"]],
		["## Lessons\n_None yet._\n## Entries\n- Date:\n- Mistake:\n- Rule:", []],
	])("%j", (text, expected) => {
		expect(summaries(text)).toEqual(expected);
	});

	test("it is known by its labels under any name", () => {
		expect(summaries("## Deploys\n- Mistake: Too soon\n- Rule: Wait", "log.md")).toEqual(["Deploys: Wait"]);
	});
});
