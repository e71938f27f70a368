/** Tells whether a past session ran in this project, from its folder alone. The folder may be gone. */

import { existsSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { tolerate } from "./errors.ts";
import { listFolder } from "./files.ts";
import type { Project } from "./project.ts";
import { commonGitFolder, pathWithin, readGitFile } from "./project.ts";

/** Git lists a worktree that was deleted by hand until it is pruned. */
function listedWorktrees(root: string): string[] {
	if (!existsSync(join(root, ".git"))) return [];
	const list = join(commonGitFolder(root), "worktrees");
	return listFolder(list).flatMap((name) => {
		const dotGit = readGitFile(join(list, name, "gitdir"));
		return dotGit ? dirname(resolve(list, name, dotGit)) : [];
	});
}

/** Gives a test for a session's `cwd`. Make it once for a batch of sessions: it looks at each folder only once. */
export function belongsToProject(core: {
	project: Project;
	projectAt(folder: string): Project;
}): (cwd: string) => boolean {
	const { project } = core;
	const worktrees = listedWorktrees(project.root);
	const belongs = (cwd: string): boolean =>
		core.projectAt(cwd).name === project.name ||
		(!existsSync(cwd) && worktrees.some((worktree) => pathWithin(worktree, cwd) !== undefined));
	const answers = new Map<string, boolean>();
	return (cwd) => {
		const answer =
			answers.get(cwd) ?? (isAbsolute(cwd) && tolerate(["ENOTDIR", "EACCES", "ELOOP"], () => belongs(cwd)));
		answers.set(cwd, answer ?? false);
		return answer ?? false;
	};
}
