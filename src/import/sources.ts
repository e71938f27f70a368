/** Where other tools keep their memory. */

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { listFolder } from "../base/files.ts";
import { expandHome, type Project } from "../base/project.ts";

export interface MemoryFile {
	path: string;
	/** The tool that wrote it, if the location shows that. */
	tool?: string;
	/** Whether that tool uses the file in every project. */
	global: boolean;
}

function markdownIn(folder: string): string[] {
	return listFolder(folder)
		.filter((name) => /\.md$/i.test(name))
		.map((name) => join(folder, name));
}

/** Finds the memory files that other tools keep for the user and for this project. */
export function discoverSources(project: Project, cwd: string, agentDir: string): MemoryFile[] {
	const { HERMES_HOME, CLAUDE_CONFIG_DIR } = process.env;
	const starts = [...new Set([cwd, project.root, ...project.names.filter((name) => resolve(name) === name)])];
	const claude = CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
	const places: [tool: string, global: boolean, folders: string[]][] = [
		["Hermes Agent", true, [join(HERMES_HOME || join(homedir(), ".hermes"), "memories")]],
		["pi-hermes-memory", true, [join(agentDir, "pi-hermes-memory")]],
		["pi-hermes-memory", false, starts.map((start) => join(agentDir, "projects-memory", basename(start)))],
		["Claude Code", false, starts.map((start) => join(claude, "projects", start.replace(/[^a-z\d]/gi, "-"), "memory"))],
	];
	return places.flatMap(([tool, global, folders]) =>
		[...new Set(folders)].flatMap(markdownIn).map((path) => ({ path, tool, global })),
	);
}

/** Resolves a typed file or folder. A file in an unknown location is for this project, unless it is a USER.md. */
export function sourcesAt(typed: string, cwd: string, known: MemoryFile[]): MemoryFile[] {
	const path = resolve(cwd, expandHome(typed.replace(/^@/, "").replace(/^(["'])(.*)\1$/, "$2")));
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats)
		throw new Error(`There is no file or folder ${path}. Check the path, or leave it out to search this machine.`);
	const paths = stats.isDirectory() ? [path, join(path, "memory"), join(path, "memories")].flatMap(markdownIn) : [path];
	// Claude Code's MEMORY.md is only an index, so the files beside it are imported.
	const isIndex = basename(path) === "MEMORY.md" && basename(dirname(path)) === "memory" && path.includes(".claude");
	return (isIndex ? markdownIn(dirname(path)) : paths).map(
		(file) => known.find((source) => source.path === file) ?? { path: file, global: basename(file) === "USER.md" },
	);
}
