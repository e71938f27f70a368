/** Tells whether a past session ran in this project, from its folder alone. The folder may be gone. */

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import type { Checkout } from "./checkouts.ts";
import { ifExists, tolerate } from "./errors.ts";
import { listFolder, realTarget } from "./files.ts";
import type { Project, Repository } from "./project.ts";
import { findRepository, isRepository, normaliseProjectName, ownNames, readGitFile } from "./project.ts";
import type { Settings } from "./settings.ts";

interface Surroundings {
	project: Project;
	settings: Settings;
	projects: { checkouts: readonly Checkout[] };
	projectAt(folder: string): Project;
}

/** Git lists a worktree that was deleted by hand until it is pruned. */
function listedWorktrees({ gitFolder }: Repository): string[] {
	const list = join(gitFolder, "worktrees");
	return listFolder(list).flatMap((name) => {
		const dotGit = readGitFile(join(list, name, "gitdir"));
		return dotGit ? dirname(resolve(list, name, dotGit)) : [];
	});
}

function branchesOf({ gitFolder }: Repository): string[] {
	const loose =
		ifExists(() => readdirSync(join(gitFolder, "refs", "heads"), { recursive: true, encoding: "utf8" })) ?? [];
	const packed = readGitFile(join(gitFolder, "packed-refs"))?.match(/(?<= refs\/heads\/).+/g) ?? [];
	return [...loose, ...packed].filter((branch) => branch !== "main" && branch !== "master");
}

/**
 * A removed worktree leaves its branch behind. For the branch `fix/login` of `app`, these are the places where people
 * and their tools put it: `fix-login` or `login` beside `app`, `app-login`, and `app.worktrees/login`.
 */
function usualWorktrees(repository: Repository): string[] {
	const { mainRoot } = repository;
	const leads = [
		join(mainRoot, "..", "/"),
		...["-", "_", ".", ".worktrees/", "-worktrees/"].map((joint) => mainRoot + joint),
	];
	const spellings = branchesOf(repository).flatMap((branch) => [
		branch,
		branch.replace(/[/\\]/g, "-"),
		basename(branch),
	]);
	return spellings.flatMap((spelling) => leads.map((lead) => resolve(lead + spelling)));
}

function withParents(folder: string): string[] {
	return dirname(folder) === folder ? [] : [folder, ...withParents(dirname(folder))];
}

/** Gives a test for whether a folder that is gone was in one of the project's worktrees. */
function wasWorktree({ project, projects: { checkouts } }: Surroundings): (cwd: string) => boolean {
	const repository = isRepository(project) ? findRepository(project.root) : undefined;
	if (!repository) return () => false;
	const names = ownNames(project);
	const foldersOf = (clones: Checkout[] = []): string[] =>
		clones.flatMap((clone) => [clone.mainRoot, ...clone.worktrees]);
	const { ours, theirs } = Object.groupBy(checkouts, ({ name }) => (names.includes(name) ? "ours" : "theirs"));
	const foreign = new Set(foldersOf(theirs));
	const guessed = usualWorktrees(repository).filter((folder) => !foreign.has(folder));
	const worktrees = new Set([...names, ...foldersOf(ours), ...listedWorktrees(repository), ...guessed]);
	return (cwd) => withParents(cwd).some((folder) => worktrees.has(folder) && !existsSync(folder));
}

/** Gives a test for a session's `cwd`. Make it once for a batch of sessions: it looks at each folder only once. */
export function belongsToProject(core: Surroundings): (cwd: string) => boolean {
	const { project, settings } = core;
	const names = ownNames(project);
	const off = settings.disabledProjects.map(normaliseProjectName).filter((name) => !project.names.includes(name));
	const wasOurs = settings.projectScope === "repository" ? wasWorktree(core) : () => false;
	const belongs = (cwd: string): boolean => {
		const other = core.projectAt(cwd);
		return !other.names.some((name) => off.includes(name)) && (names.includes(other.name) || wasOurs(realTarget(cwd)));
	};
	const answers = new Map<string, boolean>();
	return (cwd) => {
		const answer =
			answers.get(cwd) ?? (isAbsolute(cwd) && tolerate(["ENOTDIR", "EACCES", "ELOOP"], () => belongs(cwd)));
		answers.set(cwd, answer ?? false);
		return answer ?? false;
	};
}
