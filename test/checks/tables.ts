import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { actionOf } from "../../src/checks/action.ts";
import { commandPattern } from "../../src/checks/command-pattern.ts";
import { ChangedFile, filePattern } from "../../src/checks/file-pattern.ts";
import { toCheck } from "../../src/store/check.ts";

export const root = realpathSync(mkdtempSync(join(tmpdir(), "matching-")));
for (const folder of [".git", "gen", "src"]) mkdirSync(join(root, folder));
afterAll(() => rmSync(root, { recursive: true }));

export const act = (call) =>
	actionOf(typeof call === "string" ? { name: "bash", input: { command: call } } : call, root, { hasRun: false });

function matches(text, call) {
	const { run, unless, edit, adds } = toCheck(text) as Record<string, string[]>;
	const { commands, writes } = act(call);
	if (edit) return writes.some((write) => filePattern(edit, adds)(new ChangedFile(write, [root])));
	return run.some((pattern) => commands.some((command) => commandPattern(pattern, unless)(command)));
}

export function table(check, held, passed) {
	describe(check, () => {
		test.each(held)("holds %j", (call) => expect(matches(check, call)).toBe(true));
		test.each(passed)("passes %j", (call) => expect(matches(check, call)).toBe(false));
	});
}
