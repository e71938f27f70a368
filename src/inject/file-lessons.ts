/** The lessons that cite the files of a tool call. */

import { globOf, pathWithin, resolvePath, toolPath, withoutLinks } from "../base/paths.ts";
import { isRepository } from "../base/project.ts";
import type { Session } from "../core/session.ts";
import { isDisabled } from "../core/switches.ts";
import { repositoryBelow } from "../recall/cited.ts";
import { heldBack } from "../recall/standing.ts";
import { appliesTo, byRank, type Entry } from "../store/entry.ts";

const FILE_TOOLS = ["read", "edit", "write"];
const MAX_WORDS = 300;

/** Every word of a command may be a path. A wrong guess only shows a lesson early, so no parser is loaded for this. */
function wordsAsPaths(command: string, cwd: string): string[] {
	const quoted = Array.from(command.matchAll(/"([^"\n]+)"|'([^'\n]+)'/g), (match) => match[1] ?? match[2] ?? "");
	const words = [...new Set([...command.split(/[\s"'`;&|<>()=]+/), ...quoted])].filter(Boolean).slice(0, MAX_WORDS);
	const entered = Array.from(command.matchAll(/\bcd +["']?([^\s"';&|]+)/g), (match) => match[1] ?? "");
	const folders = ["", ...entered.slice(0, 3)].map((folder) => resolvePath(folder, { root: cwd }));
	return folders.flatMap((root) => words.map((word) => resolvePath(word, { root })));
}

/** Where Pi started above some repositories, a call that reaches into one brings in its checks and lessons on files. */
export function visitRepositories(session: Session, tool: string, input: Record<string, unknown>): void {
	const { catalog, project, settings, store } = session;
	if (settings.projectScope !== "repository" || isRepository(project)) return;
	const isForeign = (entry: Entry): boolean =>
		!appliesTo(entry, project) && Boolean(entry.check ?? entry.files?.length);
	if (!store.readable().some((entries) => entries.some(isForeign))) return;
	const { command, workdir } = input;
	const cwd = typeof workdir === "string" ? toolPath(workdir, project.root) : project.root;
	const paths = typeof command === "string" ? wordsAsPaths(command, cwd) : pathsOf(session, tool, input);
	for (const root of new Set(paths.map((path) => repositoryBelow(project.root, path)))) {
		if (!root || catalog.visited.some((other) => other.root === root)) continue;
		const other = session.projectAt(root);
		if (!isDisabled(other, settings)) catalog.visited.push(other);
	}
}

/** The absolute paths that a call names. */
export function pathsOf({ ctx, catalog }: Session, tool: string, input: Record<string, unknown>): string[] {
	if (typeof input.command === "string") {
		return catalog.entries().some((entry) => entry.files?.length)
			? wordsAsPaths(input.command, withoutLinks(ctx.cwd))
			: [];
	}
	if (!FILE_TOOLS.includes(tool) || typeof input.path !== "string") return [];
	return [withoutLinks(toolPath(input.path, ctx.cwd))];
}

/** A lesson cites a file by its path, by a folder above it, or by a glob. */
export function lessonsOn({ catalog, project, settings }: Session, paths: string[]): Entry[] {
	const files = paths.flatMap((path) => pathWithin(project.root, path) || []);
	if (files.length === 0) return [];
	const cites = (name: string): boolean => {
		const own = pathWithin(project.root, resolvePath(name, { root: project.root }));
		return own ? files.some(globOf(own).covers) : false;
	};
	return catalog
		.entries()
		.filter((entry) => entry.files?.some(cites) && !heldBack(entry, project, settings))
		.sort(byRank);
}
