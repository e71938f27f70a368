import { expect, test } from "vitest";
import { readFacts } from "../../src/import/formats.ts";

test("Hermes entries are parted by a line with only §, and lose their trailing comment", () => {
	const text =
		"Prefers pnpm. <!-- created=2026-07-01, last=2026-07-09 -->\r\n § \r\nSee § 5 of the licence\r\nbefore a release\r\n§\r\n";
	expect(readFacts("USER.md", text, true)).toEqual([
		{ summary: "Prefers pnpm.", detail: "", type: "preference", created: "2026-07-01" },
		{ summary: "See § 5 of the licence", detail: "before a release", type: "preference" },
	]);
	expect(readFacts("MEMORY.md", "# Memory\n- One\n- Two\n", true).map((fact) => fact.summary)).toEqual(["One", "Two"]);
	expect(readFacts("MEMORY.md", "A single entry, so no separator", true)).toHaveLength(1);
});

test.each([
	["name: no-mocks\ndescription: Tests use a real database\ntype: feedback", "workflow"],
	['name: no-mocks\ndescription: "Tests use a real database"\nmetadata:\n  type: user', "preference"],
	["name: no-mocks: why\ndescription: Tests use a real database\nmetadata:\n  type: project", "effective-strategy"],
])("a Claude Code fact with %j", (frontMatter, type) => {
	expect(
		readFacts("no-mocks.md", `---\n${frontMatter}\n---\n\nMocks hid a bug.\n- **Why:** drift\n`, true),
	).toMatchObject([{ summary: "Tests use a real database", detail: "Mocks hid a bug.\n- **Why:** drift", type }]);
});

test("Claude Code's index gives only what it says itself", () => {
	expect(readFacts("MEMORY.md", "- [No mocks](no-mocks.md) — a hook\n- Deploy on Tuesdays\n", true)).toMatchObject([
		{ summary: "Deploy on Tuesdays" },
	]);
});

test("a bullet keeps its heading and what is nested in it, and prose, fences and struck items are left", () => {
	const text =
		"Some prose.\n\n## Backend\n1. Run make\n   - with -j4\n\n```\n- not an item\n```\n## Frontend\n* [x] Run make\n* ~~Old~~\n";
	expect(readFacts("rules.md", text, false)).toMatchObject([
		{ summary: "Backend: Run make", detail: "- with -j4", when: "Backend" },
		{ summary: "Frontend: Run make" },
	]);
});
