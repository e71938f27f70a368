/** The paths that a lesson cites: its files, and the globs of its check. They are stored from the project's root. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve, sep } from "node:path";
import { tolerate } from "../base/errors.ts";
import { realTarget } from "../base/files.ts";
import type { Project } from "../base/project.ts";
import { isRepository, pathWithin, repositoryRoot, shellPath, toolPath } from "../base/project.ts";
import type { Content, Entry } from "../store/entry.ts";

export type Cites = Pick<Content, "files" | "check">;

const WILDCARD = /[*?{]/;
const BAD_PATH = ["ENOTDIR", "EACCES", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

/** Without the globs that only leave files out. */
export function citesOf({ files = [], check }: Cites): string[] {
	return [...files, ...(check?.edit ?? []).filter((glob) => !glob.startsWith("!"))];
}

export function mapCites({ files, check }: Cites, change: (path: string, isCheck: boolean) => string): Cites {
	const edit = check?.edit?.map((glob) =>
		glob.startsWith("!") ? `!${change(glob.slice(1), true)}` : change(glob, true),
	);
	return {
		...(files && { files: files.map((file) => change(file, false)) }),
		...(edit && { check: { ...check, edit } }),
	};
}

/** The folder that the paths of a lesson of this project start from. */
export function rootOf(entry: Entry, { root, inherited }: Project): string {
	return inherited?.names.includes(entry.project ?? "") ? inherited.root : root;
}

export function absolutePath(path: string, root: string): string {
	return resolve(root, shellPath(path)).replaceAll(sep, "/");
}

/** How many of the path's leading parts exist in the folder. */
function depthIn(folder: string, path: string): number {
	const parts = path.split(/[/\\]/).filter((part) => part && part !== ".");
	const missing = parts.findIndex((_, at) => !existsSync(join(folder, ...parts.slice(0, at + 1))));
	return missing === -1 ? Number.POSITIVE_INFINITY : missing;
}

/**
 * Where a relative path leads that may start at the root or, as Pi's tools take it, at `cwd`: the place where more of
 * it exists. `prefersCwd` decides for a path that is in both.
 */
export function locate(path: string, root: string, cwd: string, prefersCwd: boolean): string {
	const [fromRoot, fromCwd] = [depthIn(root, path), depthIn(cwd, path)];
	const isInBoth = fromCwd === Number.POSITIVE_INFINITY && !WILDCARD.test(path);
	const startsAtCwd = fromCwd > fromRoot || path.startsWith("../") || (isInBoth && prefersCwd);
	return resolve(startsAtCwd ? cwd : root, path);
}

/** The absolute path of a file that a model cites, perhaps with a line number. */
export function citedPath(file: string, { root, cwd = root }: Project): string {
	const plain = file.trim().replace(/:\d+(?:[:-]\d+)?$/, "");
	// `@types/` may be a folder. Otherwise `@` is Pi's mark for a file.
	const isMarked = plain.startsWith("@") && depthIn(root, plain) + depthIn(cwd, plain) === 0;
	const path = isMarked ? plain.slice(1) : plain;
	if (!path) return "";
	if (!isAbsolute(shellPath(path)) && !path.startsWith("file:///")) return locate(path, root, cwd, true);
	const absolute = toolPath(path, cwd);
	return pathWithin(root, absolute) === undefined
		? (tolerate(BAD_PATH, () => realTarget(absolute)) ?? absolute)
		: absolute;
}

/** The root of the repository that holds `path`, if that lies below `folder`. */
export function repositoryBelow(folder: string, path: string): string | undefined {
	const root = pathWithin(folder, path) ? repositoryRoot(path) : undefined;
	return root && pathWithin(folder, root) ? root : undefined;
}

interface Projects {
	project: Project;
	projectAt(folder: string): Project;
}

/** For a lesson that was filed under a folder above this repository, that folder. */
export function outerRootOf(core: Projects): (entry: Entry) => string | undefined {
	const { project } = core;
	if (!isRepository(project)) return () => undefined;
	const { inherited } = core.projectAt(homedir());
	return ({ project: name = "" }) => {
		if (inherited?.names.includes(name)) return inherited.root;
		return isAbsolute(name) && pathWithin(name, project.root) && !existsSync(join(name, ".git")) ? name : undefined;
	};
}

/** Gives a quick test for the lessons whose paths may have been stored as Pi's tools took them. */
export function mayBeMisfiled(core: Projects): (entry: Entry) => boolean {
	const { project } = core;
	const outerRoot = outerRootOf(core);
	return (entry) => {
		const cites = citesOf(entry);
		if (!entry.project || cites.length === 0) return false;
		if (!project.names.includes(entry.project)) return outerRoot(entry) !== undefined;
		return cites.some((path) => !existsSync(resolve(rootOf(entry, project), path.replace(/[^/]*[*?{].*/s, ""))));
	};
}
