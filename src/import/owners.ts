/** Finds the projects that other tools name in their own ways. Where that is unsure, it finds none. */

import { createReadStream, existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, isAbsolute, join, parse } from "node:path";
import { createInterface } from "node:readline";
import { parseSessionEntries } from "@earendil-works/pi-coding-agent";
import { tolerate } from "../base/errors.ts";
import { listFolder, realTarget } from "../base/files.ts";
import { type Project, repositoryRoot, shellPath } from "../base/project.ts";
import { memoize } from "../base/strings.ts";
import type { Owner } from "./fact.ts";

const UNREADABLE = ["EACCES", "EPERM", "ELOOP", "ENAMETOOLONG"];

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
	return (tolerate(UNREADABLE, () => listFolder(parent)) ?? []).flatMap((name) => {
		const path = join(parent, name);
		if (slugOf(path) === slug) return [path];
		return slug.startsWith(`${slugOf(path)}-`) ? foldersWithSlug(slug, path) : [];
	});
}

async function startOfSession(path: string): Promise<string[]> {
	const input = createReadStream(path);
	try {
		for await (const line of createInterface({ input }))
			return parseSessionEntries(line).flatMap((entry) => (entry.type === "session" && entry.cwd) || []);
		return [];
	} finally {
		input.destroy();
	}
}

/** pi-hermes-memory runs inside Pi, so each of its projects is a folder that Pi has a session of. */
export async function foldersPiRanIn(agentDir: string): Promise<string[]> {
	const sessions = join(agentDir, "sessions");
	const folders: string[] = [];
	for (const name of listFolder(sessions)) {
		const latest = listFolder(join(sessions, name)).findLast((file) => file.endsWith(".jsonl"));
		if (latest) folders.push(...(await startOfSession(join(sessions, name, latest))));
	}
	return folders;
}

/** A folder that is gone still tells its project if it lay inside a repository, as a removed worktree may. */
function survivingFolder(path: string): string | undefined {
	if (!isAbsolute(path)) return undefined;
	if (existsSync(path)) return path;
	const root = repositoryRoot(path);
	return root && realTarget(root) !== realTarget(homedir()) ? root : undefined;
}

export type FindProjects = (owner: Owner) => Project[];

/** `known` are the other folders that the user has worked in. */
export function projectFinder(here: Here, known: string[], identify: (folder: string) => Project): FindProjects {
	const starts = startsOf(here);
	const byName = Map.groupBy(known, (folder) => basename(folder));
	const projectsIn = memoize((path): Project[] => {
		if (starts.includes(path)) return [here.project];
		const folder = survivingFolder(path);
		if (!folder) return [];
		const project = identify(folder);
		return [here.project.names.includes(project.name) ? here.project : project];
	});
	const distinct = (folders: string[]): Project[] => [
		...new Map(folders.flatMap(projectsIn).map((project) => [project.name, project])).values(),
	];
	const find = ({ by, values }: Owner): Project[] => {
		if (by === "folders") return distinct(values.map(shellPath));
		const [value = ""] = values;
		if (starts.some((start) => (by === "name" ? basename(start) : slugOf(start)) === value)) return [here.project];
		const projects = distinct(by === "name" ? (byName.get(value) ?? []) : foldersWithSlug(value));
		return projects.length === 1 ? projects : [];
	};
	const found = new Map<Owner, Project[]>();
	return (owner) => {
		const projects = found.get(owner) ?? find(owner);
		found.set(owner, projects);
		return projects;
	};
}
