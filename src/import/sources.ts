/** Where other tools keep their memory, and what a file's place says about it. */

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { listFolder, readText, realTarget } from "../base/files.ts";
import { library } from "../base/package.ts";
import { expandHome, pathWithin, resolvePath } from "../base/paths.ts";
import type { ProjectHint } from "./fact.ts";
import { type Here, repositoryOf, slugOf, startsOf } from "./owners.ts";

const LEARNINGS = ".learnings";
const HARNESS_MEMORY = join(".deepseek-harness", "memory");
const ONLY_MEMORY = /^MEMORY\.md$/i;

/** What a folder says about the files in it. */
interface FolderTraits {
	tool?: string;
	/** Whether that tool uses the file in every project. */
	global?: boolean;
	/** The project that the folder belongs to. Without this and `global`, the file is for this project. */
	owner?: ProjectHint;
	/** Which files hold lasting memory, where others are journals, to-do lists or drafts. */
	lasting?: RegExp;
	/** The file may have come with a repository, so anyone could have written it. */
	isOutsideText?: boolean;
}

export interface MemoryFile extends FolderTraits {
	path: string;
	/** It was found in the project and not named by the user, so it may speak of no other project. */
	isConfined?: boolean;
	/** Why it is not read at all. */
	skipped?: string;
}

export function holdsFreeNotes({ tool }: MemoryFile): boolean {
	return tool !== undefined && tool !== LEARNINGS;
}

function markdownIn(folder: string): string[] {
	return listFolder(folder)
		.filter((name) => /\.md$/i.test(name))
		.map((name) => join(folder, name));
}

function toolHome(variable: string, ...fallback: string[]): string {
	return resolve(expandHome(process.env[variable] || join(homedir(), ...fallback)));
}

/** The folder that this file of Claude Code's settings moves its memory to. */
function movedMemory(settings: string): string[] {
	const folder: unknown = library("jsonc-parser").parse(readText(settings) ?? "")?.autoMemoryDirectory;
	return typeof folder === "string" && folder ? [resolve(dirname(settings), "..", expandHome(folder))] : [];
}

/** The user's own folders of memory, for every project and for this one. */
function homePlaces(here: Here): Map<string, FolderTraits> {
	const { agentDir } = here;
	const piHermes = "pi-hermes-memory";
	const forThisProject = startsOf(here).flatMap((start): [string, FolderTraits][] => [
		[join(agentDir, "projects-memory", basename(start)), { tool: piHermes }],
		[join(agentDir, basename(start)), { tool: piHermes, lasting: ONLY_MEMORY }],
		[join(toolHome("CLAUDE_CONFIG_DIR", ".claude"), "projects", slugOf(start), "memory"), { tool: "Claude Code" }],
	]);
	// pi-hermes-memory once kept its files in the folder that pi-memory uses.
	const shared = { tool: "pi-memory", global: true, lasting: /^(?:MEMORY|USER|failures)\.md$/i };
	// One file serves all projects, so what names no folder cannot be taken for global.
	const codex: FolderTraits = { tool: "Codex", owner: { by: "folders", values: [] }, lasting: ONLY_MEMORY };
	const places = new Map<string, FolderTraits>([
		[join(toolHome("HERMES_HOME", ".hermes"), "memories"), { tool: "Hermes Agent", global: true }],
		[join(agentDir, piHermes), { tool: piHermes, global: true }],
		[join(agentDir, "memory"), shared],
		[toolHome("PI_MEMORY_DIR", ".pi", "agent", "memory"), shared],
		[join(toolHome("CODEX_HOME", ".codex"), "memories"), codex],
		[join(toolHome("CODEX_HOME", ".codex"), "memories_v2"), { ...codex, lasting: /^memory(?:_summary)?\.md$/i }],
	]);
	for (const folder of movedMemory(join(toolHome("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")))
		places.set(folder, { tool: "Claude Code", global: true });
	// A repository can bring these settings along, and so choose the folder.
	const ownSettings = ["settings.json", "settings.local.json"].map((name) => join(here.project.root, ".claude", name));
	for (const folder of ownSettings.flatMap(movedMemory))
		forThisProject.push([
			folder,
			{ tool: "Claude Code", isOutsideText: repositoryOf(realTarget(folder)) !== undefined },
		]);
	for (const [folder, place] of forThisProject) if (!places.has(folder)) places.set(folder, place);
	return places;
}

/** Recognises a folder by its path alone, as for another project's memory or a copy from another machine. */
function placeByPath(folder: string, { agentDir }: Here): FolderTraits {
	const parent = dirname(folder);
	const inProject = (tool: string, root: string): FolderTraits => ({
		tool,
		owner: { by: "folders", values: [root] },
		isOutsideText: true,
	});
	if (basename(folder) === LEARNINGS) return inProject(LEARNINGS, parent);
	if (folder.endsWith(HARNESS_MEMORY))
		return { ...inProject("DeepSeek Harness", dirname(parent)), lasting: ONLY_MEMORY };
	const homes = [agentDir, toolHome("CLAUDE_CONFIG_DIR", ".claude")];
	const isOutsideText =
		!homes.some((home) => pathWithin(home, folder) !== undefined) && repositoryOf(realTarget(folder)) !== undefined;
	if (basename(folder) === "memery") return { tool: "WorkBuddy", global: true, isOutsideText };
	if (basename(parent) === "projects-memory")
		return { tool: "pi-hermes-memory", owner: { by: "name", values: [basename(folder)] }, isOutsideText };
	const isSlug = basename(dirname(parent)) === "projects" && /^(?:[a-z]-)?-/i.test(basename(parent));
	if (basename(folder) === "memory" && isSlug)
		return { tool: "Claude Code", owner: { by: "slug", values: [basename(parent)] }, isOutsideText };
	return { isOutsideText };
}

function placeOf(folder: string, here: Here): FolderTraits {
	return homePlaces(here).get(folder) ?? placeByPath(folder, here);
}

function fileAt(path: string, place: FolderTraits): MemoryFile {
	const isForUser = !place.tool && !place.isOutsideText && /^(?:USER|STANDING)\.md$/i.test(basename(path));
	return { path, global: isForUser, ...place };
}

function filesIn(folder: string, here: Here): MemoryFile[] {
	const place = placeOf(folder, here);
	return markdownIn(folder).map((path) => {
		const isLasting = place.lasting?.test(basename(path)) ?? true;
		return {
			...fileAt(path, place),
			skipped: isLasting ? undefined : "The tool keeps no lasting memory in this file.",
		};
	});
}

/** Finds the memory files that other tools keep for the user and for this project. */
export function discoverSources(here: Here, workbuddyDir: string): MemoryFile[] {
	const profiles = [resolve(homedir(), expandHome(workbuddyDir)), join(homedir(), ".codebuddy")];
	const own = [...homePlaces(here).keys(), ...profiles.map((folder) => join(folder, "memery"))];
	const inProject = [here.cwd, here.project.root].flatMap((start) => [
		join(start, LEARNINGS),
		join(start, HARNESS_MEMORY),
	]);
	const lastingIn = (folders: string[]): MemoryFile[] =>
		[...new Set(folders)].flatMap((folder) => filesIn(folder, here)).filter((file) => !file.skipped);
	const confine = (file: MemoryFile): MemoryFile => {
		const isInside = pathWithin(here.project.root, realTarget(file.path)) !== undefined;
		return { ...file, isConfined: true, skipped: isInside ? undefined : "It links to a file outside the project." };
	};
	const logs = [...new Set([here.cwd, here.project.root])]
		.flatMap((start) => markdownIn(join(start, "tasks")))
		.flatMap((path) => (/^lessons\.md$/i.test(basename(path)) ? { path, isOutsideText: true } : []));
	return [...lastingIn(own), ...[...lastingIn(inProject), ...logs].map(confine)];
}

/** Resolves a typed file or folder. */
export function sourcesAt(typed: string, here: Here): MemoryFile[] {
	const path = resolvePath(typed.replace(/^@/, "").replace(/^(["'])(.*)\1$/, "$2"), { root: here.cwd });
	const stats = statSync(path, { throwIfNoEntry: false });
	if (!stats)
		throw new Error(`There is no file or folder ${path}. Check the path, or leave it out to search this machine.`);
	if (stats.isDirectory())
		return ["", "memory", "memories", "memories_v2", "memery", LEARNINGS].flatMap((name) =>
			filesIn(join(path, name), here),
		);
	const folder = dirname(path);
	const place = placeOf(folder, here);
	// Claude Code's MEMORY.md is only an index, so the files beside it are imported.
	const isClaude = place.tool === "Claude Code" || (basename(folder) === "memory" && path.includes(".claude"));
	if (basename(path) === "MEMORY.md" && isClaude) return filesIn(folder, here);
	// To name a USER.md is to ask for its preferences, wherever it lies.
	return [fileAt(path, basename(path) === "USER.md" ? { ...place, isOutsideText: false } : place)];
}
