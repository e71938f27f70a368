/** Which project a folder belongs to. Git's files are read directly: starting git would delay every Pi. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { ifExists } from "./errors.ts";
import { realTarget } from "./files.ts";
import type { Remote } from "./remotes.ts";
import { hostAndPath, PUBLIC_HOST, parseRemotes, remoteName, shortName } from "./remotes.ts";
import { hash } from "./strings.ts";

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
	/** Those of `names` that all folders of a dotfiles home once shared, and the home that their paths start from. */
	inherited?: { names: string[]; root: string };
}

export type Scope = "repository" | "directory";

export interface Repository {
	/** The top of this worktree, and of the one that holds the repository. */
	root: string;
	mainRoot: string;
	/** The folder that all worktrees share. */
	gitFolder: string;
	remotes: Remote[];
}

/** What a repository's own files do not tell. */
export interface Background {
	/** The name that it had when it was last seen. */
	name?: string;
	/** By the hash of a remote's URL, the name that git and ssh turn it into. */
	resolved?: Record<string, string>;
}

/** Converts a typed project name to the spelling that `Project.names` uses. */
export function normaliseProjectName(name: string): string {
	const path = expandHome(name);
	return isAbsolute(path) ? resolve(path) : remoteName(name);
}

export function expandHome(path: string): string {
	return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** A path as a shell would take it. On Windows, Git Bash's `/c/x`, Cygwin's `/cygdrive/c/x` and WSL's `/mnt/c/x` are `C:/x`. */
export function shellPath(path: string): string {
	const drive = process.platform === "win32" && /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/([^\\]*))?$/i.exec(path);
	return drive ? `${drive[1]?.toUpperCase()}:/${drive[2] ?? ""}` : expandHome(path);
}

/** Resolves a path as Pi's file tools do. */
export function toolPath(path: string, cwd: string): string {
	const plain = path.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "");
	return resolve(cwd, plain.startsWith("file:///") ? fileURLToPath(plain) : shellPath(plain));
}

export function readGitFile(path: string): string | undefined {
	return ifExists(() => readFileSync(path, "utf8").trim());
}

/** The folder that all worktrees of the repository share. */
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
	return { root, mainRoot, gitFolder, remotes: parseRemotes(readGitFile(join(gitFolder, "config")) ?? "") };
}

/** Every name that a remote goes by, with the best first. */
function namesOf({ url }: Remote, { gitFolder }: Repository, { resolved }: Background): string[] {
	const written = normaliseProjectName(url.startsWith(".") ? resolve(gitFolder, "..", url) : url);
	if (isAbsolute(written)) return [written];
	const target = resolved?.[hash(url)] ?? written;
	// A real host that is sent to a mirror or a gateway keeps its name, which its other clones have too.
	const isAlias = PUBLIC_HOST.test(target) || !/^[^/]+\.[a-z]{2,}\//.test(written);
	return [isAlias ? target : written, written, target, hostAndPath(url)];
}

export interface RepositoryNames {
	/** The names of its own remote, or else of its folder. New lessons get the first. */
	own: string[];
	/** Its folders, and the remotes that are taken for the same project. */
	same: string[];
	/** The other remotes. Each may be a fork under another name, or just a template. */
	others: string[];
}

export function nameRepository(repository: Repository, background: Background = {}): RepositoryNames {
	const remotes = repository.remotes.map((remote) => ({ ...remote, names: namesOf(remote, repository, background) }));
	const origin = remotes.find(({ label }) => label === "origin");
	// Unrelated repositories can share an `upstream`, so new lessons are never filed under it.
	const candidates = remotes.filter(({ label }) => label !== "upstream");
	const chosen = origin ?? candidates.find(({ names }) => names[0] === background.name) ?? candidates[0];
	const own = chosen?.names ?? [repository.mainRoot];
	const isFork = (names: string[]): boolean =>
		chosen !== undefined && shortName(names[0] ?? "") === shortName(own[0] ?? "");
	// Release 1.0 filed lessons under the first remote where there was no `origin`.
	const same = remotes.filter((remote) => isFork(remote.names) || remote === (origin ?? remotes[0]));
	return {
		own,
		same: [...same.flatMap(({ names }) => names), repository.mainRoot, repository.root],
		others: remotes.filter((remote) => !same.includes(remote)).flatMap(({ names }) => names),
	};
}

/** `nameOf` can add what is remembered about a repository to what its files say. */
export function identifyProject(
	start: string,
	scope: Scope,
	nameOf: (repository: Repository) => RepositoryNames = nameRepository,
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

	// A home that is a dotfiles repository does not make one project of all the folders in it. What was filed under its
	// plain names applies in all of them, so the home's own new lessons need another name.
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

/** `path` relative to `folder`, with forward slashes. Undefined when it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
	const inner = relative(folder, resolve(folder, path));
	return inner.split(sep)[0] === ".." || isAbsolute(inner) ? undefined : inner.replaceAll(sep, "/");
}
