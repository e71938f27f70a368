/** Finds the projects that other tools name in their own ways. Where that is unsure, it finds none. */

import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, parse } from "node:path";
import { BAD_PATH, tolerate } from "../base/errors.ts";
import { listFolder, realTarget } from "../base/files.ts";
import { lastOfEach } from "../base/objects.ts";
import { shellPath } from "../base/paths.ts";
import { type Project, repositoryRoot } from "../base/project.ts";
import { memoize } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { readSessionHeader } from "../core/session-entries.ts";
import type { ProjectHint } from "./fact.ts";

export interface Here {
	project: Project;
	cwd: string;
	agentDir: string;
}

/** The folders that another tool may have been started in to work on this project. */
export function startsOf({ project, cwd }: Here): string[] {
	return [...new Set([cwd, project.root, ...project.names.filter((name) => isAbsolute(name))])];
}

/** Claude Code's name for a project's folder. */
export function slugOf(path: string): string {
	return path.replace(/[^a-z\d]/gi, "-");
}

/** A dash may stand for any punctuation, so the path is found by following the folders that fit. */
function foldersWithSlug(slug: string, parent: string = parse(homedir()).root): string[] {
	return (tolerate(BAD_PATH, () => listFolder(parent)) ?? []).flatMap((name) => {
		const path = join(parent, name);
		if (slugOf(path) === slug) return [path];
		return slug.startsWith(`${slugOf(path)}-`) ? foldersWithSlug(slug, path) : [];
	});
}

/** pi-hermes-memory runs inside Pi, so each of its projects is a folder that Pi has a session of. */
function foldersPiRanIn(agentDir: string): string[] {
	const sessions = join(agentDir, "sessions");
	return listFolder(sessions).flatMap((name) => {
		const latest = listFolder(join(sessions, name)).findLast((file) => file.endsWith(".jsonl"));
		try {
			return (latest && readSessionHeader(join(sessions, name, latest))?.cwd) || [];
		} catch {
			// The preview names each fact whose project stays unknown, and says how to import it.
			return [];
		}
	});
}

/** A home folder that is a dotfiles repository does not count, because all in it is still the user's own. */
export function repositoryOf(folder: string): string | undefined {
	const root = repositoryRoot(folder);
	return root && realTarget(root) !== realTarget(homedir()) ? root : undefined;
}

export type FindProjects = (owner: ProjectHint) => Project[];

export function projectFinder(here: Here, session: Session): FindProjects {
	const starts = startsOf(here);
	const projectsIn = memoize((path): Project[] => {
		if (starts.includes(path)) return [here.project];
		// A folder that is gone still tells its project if it lay inside a repository, as a removed worktree may.
		const folder = isAbsolute(path) && (existsSync(path) ? path : repositoryOf(path));
		if (!folder) return [];
		const project = session.projectAt(folder);
		return [here.project.names.includes(project.name) ? here.project : project];
	});
	let workedIn: Set<string> | undefined;
	const foldersNamed = memoize((name) => {
		workedIn ??= new Set([
			...foldersPiRanIn(here.agentDir),
			...session.store.live().flatMap(({ project }) => project ?? []),
		]);
		return [...workedIn].filter((folder) => basename(folder) === name);
	});
	const foldersSlugged = memoize(foldersWithSlug);
	const distinct = (folders: string[]): Project[] => lastOfEach(folders.flatMap(projectsIn), ({ name }) => name);
	return ({ by, values }) => {
		if (by === "folders") return distinct(values.map(shellPath));
		const [value = ""] = values;
		if (by === "project" && here.project.names.includes(value)) return [here.project];
		if (by === "project")
			return isAbsolute(value) ? distinct(values) : [{ name: value, names: values, root: here.cwd }];
		if (starts.some((start) => (by === "name" ? basename(start) : slugOf(start)) === value)) return [here.project];
		const projects = distinct(by === "name" ? foldersNamed(value) : foldersSlugged(value));
		return projects.length === 1 ? projects : [];
	};
}
