import { expect, test } from "vitest";
import { skillWith, suggestName } from "../../src/promote/skill.ts";
import { asSteps } from "../../src/promote/steps.ts";

const lesson = (summary, detail = "", when = undefined) => ({ id: "hint_Ab1", tags: [], summary, detail, when });

test.each([
	["Why.\n\n1. Build\n   quickly\n2. Ship", "Why.\n\n1. Build\n   quickly\n2. Ship"],
	["In order: 1) use Node 22. Build 2) run `sleep 3) x`", "In order:\n\n1. use Node 22. Build\n2. run `sleep 3) x`"],
	["Build. Then test; finally ship.", "1. Build\n2. Then test\n3. finally ship."],
	["先构建，然后测试，最后发布", "1. 先构建\n2. 然后测试\n3. 最后发布"],
	["If it fails, then retry. If it hangs, then stop.", undefined],
	["Run `a; then b; then c`.", undefined],
	["npm makes a second lockfile.", undefined],
])("the steps of %j", (detail, steps) => expect(asSteps(detail)).toBe(steps));

test("a new skill numbers its lessons, and adding them again changes nothing", () => {
	const lessons = [lesson("Back up", "", "migrations"), lesson("Migrate"), lesson("Roll back", "1. Stop\n2. Restore")];
	const text = skillWith("", "db", lessons);
	expect(text).toMatch(/^---\nname: db\ndescription: .*involves: migrations; Migrate; Roll back\./);
	expect(text).toContain("# db\n\n## Steps\n\n1. Back up\n2. Migrate\n\n## Roll back\n\n1. Stop\n2. Restore\n");
	expect(skillWith(text, "db", lessons)).toBe(text);
});

test("a file without frontmatter gets one, and one that Pi could not use is refused", () => {
	const add = (source) => skillWith(source, "db", [lesson("Back up")]);
	expect(add("# Mine\n\n- A rule\n")).toMatch(
		/^---\nname: db\n.*---\n# Mine\n\n- A rule\n\n## Steps\n\n1. Back up\n$/s,
	);
	expect(() => add("---\ndescription: [\n---\n")).toThrow("not valid YAML");
	expect(() => add(`---\ndescription: ${"x".repeat(1020)}\n---\n`)).toThrow("1024 characters");
});

test("a summary in another script still gives a valid name", () => {
	expect(suggestName(lesson("发布流程"))).toBe("hint-ab1");
});
