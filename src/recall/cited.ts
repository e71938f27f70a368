/** The paths that a lesson cites: its files, and the globs of its check. They are stored from the project's root. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { depthIn, pathWithin, resolvePath, toolPath, withoutLinks, withSlashes } from "../base/paths.ts";
import { isRepository, type Project, repositoryRoot } from "../base/project.ts";
import { CHANGED_FILE } from "../store/check.ts";
import type { Content, Entry } from "../store/entry.ts";

export type Cites = Pick<Content, "files" | "check">;

/** Without the globs that only leave files out. */
export function citesOf({ files = [], check }: Cites): string[] {
	return [...files, ...(check?.edit ?? []).filter((glob) => !glob.startsWith("!"))];
}

export function mapCites({ files, check }: Cites, change: (path: string) => string): Cites {
	const move = (glob: string): string => (glob.startsWith("!") ? `!${change(glob.slice(1))}` : change(glob));
	const moved = (["edit", "since", "also", "reads"] as const).flatMap((key) => {
		const paths = check?.[key]?.map((path) => (key === "reads" && path === CHANGED_FILE ? path : move(path)));
		return paths ? [[key, paths]] : [];
	});
	return {
		...(files && { files: files.map((file) => change(file)) }),
		...(check && moved.length > 0 && { check: { ...check, ...Object.fromEntries(moved) } }),
	};
}

/** The folder that the paths of a lesson of this project start from. */
export function rootOf(entry: Entry, { root, inherited }: Project): string {
	return inherited?.names.includes(entry.project ?? "") ? inherited.root : root;
}

export function absolutePath(path: string, root: string): string {
	return withSlashes(resolvePath(path, { root }));
}

/** A path or glob as it is stored for `root`. One that lies outside, or is right already, stays as it was written. */
export function fromRoot(path: string, root: string, givenIn: { root: string; cwd?: string }): string {
	const inner = pathWithin(root, resolvePath(path, givenIn));
	return inner === undefined || (!isAbsolute(path) && inner === pathWithin(root, path)) ? path : inner || ".";
}

/** The absolute path of a file that a model cites, perhaps with a line number. */
export function citedPath(file: string, { root, cwd = root }: Project): string {
	const plain = file.trim().replace(/:\d+(?:[:-]\d+)?$/, "");
	// `@types/` may be a folder. Otherwise `@` is Pi's mark for a file.
	const isMarked = plain.startsWith("@") && depthIn(root, plain) + depthIn(cwd, plain) === 0;
	const path = isMarked ? plain.slice(1) : plain;
	if (!path) return "";
	const absolute = path.startsWith("file:///") ? toolPath(path, cwd) : resolvePath(path, { root, cwd }, "cwd");
	return pathWithin(root, absolute) === undefined ? withoutLinks(absolute) : absolute;
}

/** The root of the repository that holds `path`, if that lies below `folder`. */
export function repositoryBelow(folder: string, path: string): string | undefined {
	const root = pathWithin(folder, path) ? repositoryRoot(path) : undefined;
	return root && pathWithin(folder, root) ? root : undefined;
}

interface ProjectLookup {
	project: Project;
	projectAt(folder: string): Project;
}

/** For a lesson that was filed under a folder above this repository, that folder. */
export function outerRootOf(core: ProjectLookup): (entry: Entry) => string | undefined {
	const { project } = core;
	if (!isRepository(project)) return () => undefined;
	const { inherited } = core.projectAt(homedir());
	return ({ project: name = "" }) => {
		if (inherited?.names.includes(name)) return inherited.root;
		return isAbsolute(name) && pathWithin(name, project.root) && !existsSync(join(name, ".git")) ? name : undefined;
	};
}

/** Gives a quick test for the lessons whose paths may have been stored as Pi's tools took them. */
export function mayBeMisfiled(core: ProjectLookup): (entry: Entry) => boolean {
	const { project } = core;
	const outerRoot = outerRootOf(core);
	return (entry) => {
		const cites = citesOf(entry);
		if (!entry.project || entry.instruction || cites.length === 0) return false;
		if (!project.names.includes(entry.project)) return outerRoot(entry) !== undefined;
		return cites.some((path) => !existsSync(resolve(rootOf(entry, project), path.replace(/[^/]*[*?{].*/s, ""))));
	};
}
