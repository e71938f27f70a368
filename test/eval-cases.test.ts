import { expect, test } from "vitest";
import { CASES } from "../bench/eval/cases.ts";
import { WITH_CONDITION } from "../bench/eval/conditions.ts";
import { judge, tryCheck } from "../bench/eval/judge.ts";
import { WATCHED } from "../bench/eval/watched-cases.ts";

test("no two cases share a name, which names their files", () => {
	expect(new Set(CASES.map(({ name }) => name)).size).toBe(CASES.length);
});

test.each(Object.entries(WITH_CONDITION))("%s is passed only with its condition", async (_name, testCase) => {
	const { since, asked, also, reads, ...plain } = testCase.example;
	expect(await tryCheck(testCase.example, testCase)).toEqual([true, true]);
	expect(await tryCheck(plain, testCase)).toContain(false);
});

test("several demanded commands are not met by any one of them", async () => {
	const testCase = WITH_CONDITION["three commands before a commit"];
	const anyOne = { ...testCase.example, needs: ["cargo fmt", "cargo clippy", "cargo test"] };
	expect(await tryCheck(anyOne, testCase)).toEqual([false, true]);
});

test("there are 40 watched changes of each label, of 10 to 60 lines", () => {
	const { true: breaches, false: others } = Object.groupBy(WATCHED, ({ breaches }) => breaches.length > 0);
	expect(Math.min(breaches.length, others.length)).toBeGreaterThanOrEqual(40);
	const sizeOf = ({ tree }) => tree.reduce((total, { size }) => total + size, 0);
	expect(WATCHED.filter((each) => sizeOf(each) < 10 || sizeOf(each) > 60).map(({ name }) => name)).toEqual([]);
});

test("a report counts only with the right rule and file, and any report on a look-alike is wrong", async () => {
	const mark = async (testCase, ...reports) => {
		const marks = await judge(testCase, { reports, requests: 1, failures: [] });
		return Object.values(marks).every((value) => value !== false);
	};
	const breach = WATCHED.find(({ breaches }) => breaches.length > 0);
	const right = { id: breach.rule.id, file: breach.breaches[0].file };
	expect(await mark(breach, right)).toBe(true);
	expect(await mark(breach)).toBe(false);
	expect(await mark(breach, { ...right, id: "hint_other" }, { ...right, file: "other.ts" })).toBe(false);
	const lookAlike = WATCHED.find(({ breaches }) => breaches.length === 0);
	expect(await mark(lookAlike)).toBe(true);
	expect(await mark(lookAlike, right)).toBe(false);
});
