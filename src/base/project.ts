/** Which project a folder belongs to. Git's files are read directly: starting git would delay every Pi. */

import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { ifExists } from "./errors.ts";
import { realTarget } from "./files.ts";

export interface Project {
	/** New lessons are scoped to this name. It is the remote, or the root if there is no remote. */
	name: string;
	/** A lesson that is scoped to any of these names applies to the project. */
	names: string[];
	/** The top of this working tree, which cited files are relative to. */
	root: string;
}

/** `git@Host.com:me/app.git` and `https://me:token@host.com/me/app/` are both `host.com/me/app`. */
function normaliseRemote(url: string): string {
	const withScheme = url.includes("://") ? url : `ssh://${url.replace(/^([^/:]+):\/?/, "$1/")}`;
	return withScheme
		.replace(/^[\w+]+:\/\/(?:[^/]*@)?/, "")
		.replace(/^([^/:]+):\d+\//, "$1/")
		.replace(/(?:\.git)?\/*(?:\?.*)?$/, "")
		.toLowerCase();
}

/** Converts a typed project name to the spelling that `Project.names` uses. */
export function normaliseProjectName(name: string): string {
	const path = expandHome(name);
	return isAbsolute(path) ? resolve(path) : normaliseRemote(name);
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
export function commonGitFolder(root: string): string {
	const dotGit = join(root, ".git");
	const own = statSync(dotGit).isFile() ? resolve(root, readGitFile(dotGit)?.replace(/^gitdir:\s*/, "") ?? "") : dotGit;
	return resolve(own, readGitFile(join(own, "commondir")) ?? ".");
}

function remoteOf(gitFolder: string): string | undefined {
	const config = readGitFile(join(gitFolder, "config")) ?? "";
	const remotes = [...config.matchAll(/^\s*\[remote "([^"]+)"\][^[]*?^\s*url\s*=\s*"?([^\r\n"]+)/gm)];
	const url = (remotes.find((remote) => remote[1] === "origin") ?? remotes[0])?.[2]?.trim();
	return url && normaliseProjectName(url.startsWith(".") ? resolve(gitFolder, "..", url) : url);
}

export function repositoryRoot(folder: string): string | undefined {
	if (existsSync(join(folder, ".git"))) return folder;
	return dirname(folder) === folder ? undefined : repositoryRoot(dirname(folder));
}

export function identifyProject(cwd: string, scope: "repository" | "directory"): Project {
	const start = realTarget(cwd);
	const root = scope === "repository" ? repositoryRoot(start) : undefined;
	if (!root) return { name: start, names: [start, resolve(cwd)], root: start };
	const gitFolder = commonGitFolder(root);
	const mainRoot = basename(gitFolder) === ".git" ? dirname(gitFolder) : gitFolder;
	const name = remoteOf(gitFolder) ?? mainRoot;
	return { name, names: [...new Set([name, mainRoot, root])], root };
}

/** `path` relative to `folder`, with forward slashes. Undefined when it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
	const inner = relative(folder, resolve(folder, path));
	return inner.split(sep)[0] === ".." || isAbsolute(inner) ? undefined : inner.replaceAll(sep, "/");
}
