import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { fetchRepository } from "../../src/sync/remote.ts";
import { test } from "../support/fixtures.ts";
import { repository } from "../support/repositories.ts";
import { write } from "../support/sandbox.ts";

test("a push changes only our files, under the user's name, and gives way to an earlier one", async ({ box }) => {
	vi.stubEnv("HOME", box.home);
	onTestFinished(() => vi.unstubAllEnvs());
	write(join(box.home, ".gitconfig"), "[user]\n\tname = Zoë\n\temail = me@example.com\n");
	const { cwd, git } = repository(box, "lessons");
	for (const file of ["说明 one.txt", "docs/a.md", "USER.md"]) write(join(cwd, file), "text\n");
	git("add", ".");
	git("commit", "-m", "Files");
	const url = join(box.home, "lessons.git");
	git("clone", "--bare", ".", url);
	const fetch = (folder) => fetchRepository(url, join(box.home, folder));
	const [first, late] = [await fetch("one"), await fetch("two")];

	// Git's import stream has commands like these lines.
	const text = "§ 中文\ndata 3\nD docs\ndone\n";
	expect(await first.push({ "MEMORY.md": text, "USER.md": "", "ARCHIVE.md": "" }, { one: 1 })).toBe(true);
	expect(await late.push({ "MEMORY.md": "late\n" }, { two: 1 })).toBe(false);
	expect(await fetch("two")).toMatchObject({
		sources: { "MEMORY.md": text, "USER.md": "" },
		clock: { one: 1 },
		others: 2,
	});
	const log = String(box.git("-C", url, "log", "-1", "--format=%an %ce %s", "--name-status"));
	expect(log.trim().split(/\n+/)).toEqual([
		"Zoë me@example.com Sync lessons",
		"A\t.hindsight-sync.json",
		"A\tMEMORY.md",
		"D\tUSER.md",
	]);
});
