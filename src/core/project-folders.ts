/** Tells whether a past session ran in this project, from its folder alone. The folder may be gone. */

import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Checkout } from "../base/checkouts.ts";
import { BAD_PATH, describe, tolerate } from "../base/errors.ts";
import { realTarget } from "../base/files.ts";
import { askGit } from "../base/git.ts";
import { findRepository, isRepository, ownNames, type Repository } from "../base/project.ts";
import { memoize } from "../base/strings.ts";
import type { Core } from "./core.ts";
import { isDisabled } from "./switches.ts";

/**
 * A removed worktree leaves its branch behind. For the branch `fix/login` of `app`, these are the places where people
 * and their tools put it: `fix-login` or `login` beside `app`, `app-login`, and `app.worktrees/login`.
 */
function usualWorktrees({ mainRoot, gitFolder }: Repository): string[] {
	const leads = [
		join(mainRoot, "..", "/"),
		...["-", "_", ".", ".worktrees/", "-worktrees/"].map((joint) => mainRoot + joint),
	];
	const branches = askGit(gitFolder, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n");
	const spellings = branches
		.filter((branch) => !["", "main", "master"].includes(branch))
		.flatMap((branch) => [branch, branch.replaceAll("/", "-"), basename(branch)]);
	return spellings.flatMap((spelling) => leads.map((lead) => resolve(lead + spelling)));
}

/** The folders that are, or probably were, the project's worktrees and clones. */
function worktreesOf(core: Core): Set<string> {
	const { project, projects, settings } = core;
	const repository = settings.projectScope === "repository" && isRepository(project) && findRepository(project.root);
	if (!repository) return new Set();
	const names = ownNames(project);
	const foldersOf = (clones: Checkout[] = []): string[] =>
		clones.flatMap((clone) => [clone.mainRoot, ...clone.worktrees]);
	const { ours, theirs } = Object.groupBy(projects.checkouts, ({ name }) => (names.includes(name) ? "ours" : "theirs"));
	const foreign = new Set(foldersOf(theirs));
	const known = [...names, ...foldersOf(ours)];
	try {
		// Git lists a worktree that was deleted by hand until it is pruned.
		const listed = askGit(repository.gitFolder, "worktree", "list", "--porcelain").match(/(?<=^worktree ).+/gm) ?? [];
		const guessed = usualWorktrees(repository).filter((folder) => !foreign.has(folder));
		return new Set([...known, ...listed.map((folder) => resolve(folder)), ...guessed]);
	} catch (error) {
		core.warn(
			`Sessions of removed worktrees may be left out (${describe(error)}). Make \`git worktree list\` work here.`,
		);
		return new Set(known);
	}
}

/** Gives a test for a session's `cwd`. Make it once for a batch of sessions: it looks at each folder only once. */
export function belongsToProject(core: Core): (cwd: string) => boolean {
	const { project, settings } = core;
	const names = ownNames(project);
	let worktrees: Set<string> | undefined;
	const wasOurs = (folder: string): boolean => {
		if (existsSync(folder)) return false;
		worktrees ??= worktreesOf(core);
		return worktrees.has(folder) || (dirname(folder) !== folder && wasOurs(dirname(folder)));
	};
	const belongs = (cwd: string): boolean => {
		const other = core.projectAt(cwd);
		if (isDisabled({ names: other.names.filter((name) => !project.names.includes(name)) }, settings)) return false;
		return names.includes(other.name) || wasOurs(realTarget(cwd));
	};
	return memoize((cwd) => isAbsolute(cwd) && (tolerate(BAD_PATH, () => belongs(cwd)) ?? false));
}
