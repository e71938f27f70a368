import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { identifyProject, normaliseProjectName } from "../../src/base/project.ts";
import { test } from "../support/fixtures.ts";

test.each([
	"git@Example.com:me/app.git",
	"https://me:hunter2@example.com/me/app/",
	"ssh://git@example.com:2222/me/app.git",
	"example.com/me/app",
])("%s is example.com/me/app", (remote) => expect(normaliseProjectName(remote)).toBe("example.com/me/app"));

test("subfolders and worktrees share a project, which survives a move once it has a remote", ({ box }) => {
	const nameOf = (folder, scope = "repository") => identifyProject(folder, scope).name;
	const [inner, worktree, moved] = [join(box.project, "src"), join(box.home, "worktree"), join(box.home, "moved")];
	mkdirSync(inner);
	expect(nameOf(inner)).toBe(inner);
	box.git("init");
	box.git("commit", "--allow-empty", "-m", "First");
	box.git("worktree", "add", worktree);
	expect([nameOf(inner), nameOf(worktree), nameOf(inner, "directory")]).toEqual([box.project, box.project, inner]);
	box.git("remote", "add", "fork", "git@example.com:you/app.git");
	box.git("remote", "add", "origin", "git@example.com:me/app.git");
	expect(identifyProject(worktree, "repository").names).toEqual(["example.com/me/app", box.project, worktree]);
	renameSync(box.project, moved);
	expect(nameOf(moved)).toBe("example.com/me/app");
});
