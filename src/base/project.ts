/** Which project a folder belongs to. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { ifExists } from "./errors.ts";
import { realTarget } from "./files.ts";

export interface Project {
	/** New lessons are scoped to this name. It is the remote, or the root if there is no remote. */
	name: string;
	/** A lesson that is scoped to any of these names applies to the project. */
	names: string[];
	/** The top of this working tree, which cited files are relative to. */
	root: string;
	/** The folder where Pi started, which its tools take paths from. */
	cwd?: string;
	/** Names that may be this project's too. Only the user can tell. */
	related?: string[];
	/** If the home is a dotfiles repository: its names, whose lessons apply in every plain folder, and its path. */
	inherited?: { names: string[]; root: string };
}

export type Scope = "repository" | "directory";

export interface Repository {
	/** The top of this worktree, and of the one that holds the repository. */
	root: string;
	mainRoot: string;
	/** The folder that all worktrees share. */
	gitFolder: string;
}

function readGitFile(path: string): string | undefined {
	return ifExists(() => readFileSync(path, "utf8").trim());
}

/** Follows a worktree's pointers without starting git, since the cache of git's answers is found by this folder. */
function commonGitFolder(root: string): string {
	const dotGit = join(root, ".git");
	const own = statSync(dotGit).isFile() ? resolve(root, readGitFile(dotGit)?.replace(/^gitdir:\s*/, "") ?? "") : dotGit;
	return resolve(own, readGitFile(join(own, "commondir")) ?? ".");
}

export function repositoryRoot(folder: string): string | undefined {
	if (existsSync(join(folder, ".git"))) return folder;
	return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

export function findRepository(folder: string): Repository | undefined {
	const root = repositoryRoot(folder);
	if (!root) return undefined;
	const gitFolder = commonGitFolder(root);
	const mainRoot = basename(gitFolder) === ".git" ? dirname(gitFolder) : gitFolder;
	return { root, mainRoot, gitFolder };
}

export interface RepositoryNames {
	/** The names of its own remote, or else of its folder. New lessons get the first. */
	own: string[];
	/** Its folders, and the remotes that are taken for the same project. */
	same: string[];
	/** The other remotes. Each may be a fork under another name, or just a template. */
	others: string[];
}

export function identifyProject(
	start: string,
	scope: Scope,
	nameOf: (repository: Repository) => RepositoryNames,
): Project {
	const cwd = realTarget(start);
	const folder = { name: cwd, names: [...new Set([cwd, resolve(start)])], root: cwd, cwd };
	const repository = scope === "repository" ? findRepository(cwd) : undefined;
	if (!repository) return folder;
	const { root } = repository;
	const { own, same, others } = nameOf(repository);
	const [name = root] = own;
	const names = [...new Set([...own, ...same])];
	if (root !== realTarget(homedir())) return { name, names, root, cwd, related: others };

	// If the home is a dotfiles repository, each folder in it is still a project of its own. Older lessons under the
	// repository's names apply in all those folders, so the home itself files new ones under "<name> (home)".
	const home = { ...folder, name: `${name} (home)`, names: names.map((plain) => `${plain} (home)`) };
	const project = cwd === root ? home : folder;
	return { ...project, names: [...project.names, ...names], related: [], inherited: { names, root } };
}

/** The names that are this project's alone. */
export function ownNames({ names, inherited }: Project): string[] {
	return names.filter((name) => !inherited?.names.includes(name));
}

/** Whether the project is a git repository, and not a plain folder that may hold several. */
export function isRepository({ root, inherited }: Project): boolean {
	return !inherited && existsSync(join(root, ".git"));
}
