import { mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { actionOf } from "../../src/checks/action.ts";
import { commandPattern } from "../../src/checks/command-pattern.ts";
import { ChangedFile, filePattern } from "../../src/checks/file-pattern.ts";
import { toCheck } from "../../src/store/check.ts";
import { ROOT } from "../support/sandbox.ts";

/** No test writes here, so the files that share this module share the folder too. */
export const root = join(realpathSync(ROOT), ".cache", "matching");
for (const folder of [".git", "gen", "src"]) mkdirSync(join(root, folder), { recursive: true });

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
