/** Keeps the cache in step with Pi's session files. */

import { existsSync, readdirSync, statSync } from "node:fs";
import { join, sep } from "node:path";
import { describe, tolerate } from "../base/errors.ts";
import { readSessionHeader } from "../core/session-entries.ts";
import type { Cache, CachedFile } from "./cache.ts";

export interface SessionFile extends CachedFile {
	modified: number;
}

export interface Skipped {
	path: string;
	reason: string;
}

/** Gives undefined for a path that has gone, and notes any other fault in `skipped`. */
function orSkip<T>(path: string, skipped: Skipped[], action: () => T): T | undefined {
	try {
		return tolerate(["ENOENT", "ENOTDIR"], action);
	} catch (error) {
		skipped.push({ path, reason: describe(error) });
		return undefined;
	}
}

/** `root` has a folder for each working directory. `others` are custom folders, which hold their sessions directly. */
export function listSessions(root: string, others: string[], skipped: Skipped[]): string[] {
	const list = (folder: string): string[] =>
		(orSkip(folder, skipped, () => readdirSync(folder)) ?? []).map((name) => `${folder}${sep}${name}`);
	const folders = new Set([...list(root), ...others].map((folder) => join(folder, ".")));
	return [...folders].flatMap(list).filter((path) => path.endsWith(".jsonl"));
}

/** The files that are there now, newest first. Only the headers of new and changed ones are read. */
export function survey(cache: Cache, paths: string[], skipped: Skipped[]): SessionFile[] {
	const known = new Map(cache.files().map((file) => [file.path, file]));
	const files: SessionFile[] = [];
	const changed: Omit<SessionFile, "id" | "edition">[] = [];
	for (const path of paths) {
		orSkip(path, skipped, () => {
			const stats = statSync(path);
			if (!stats.isFile()) throw new Error("It is not a regular file");
			const version = `${stats.size}:${Math.floor(stats.ctimeMs)}`;
			const file = known.get(path);
			if (file?.version === version) return files.push(Object.assign(file, { modified: stats.mtimeMs }));
			const header = readSessionHeader(path);
			if (!header) return undefined;
			const facts = { session: header.id, cwd: String(header.cwd ?? ""), began: Date.parse(header.timestamp) || 0 };
			return changed.push({ path, version, modified: stats.mtimeMs, ...facts });
		});
	}
	// A file that exists and was not listed is in a custom folder of another Pi.
	for (const path of paths) known.delete(path);
	const gone = [...known.values()].filter((file) => !existsSync(file.path));
	if (gone.length > 0 || changed.length > 0) {
		cache.change(() => {
			for (const file of gone) cache.remove(file.id);
			for (const file of changed) files.push({ ...cache.note(file), modified: file.modified });
		});
	}
	return files.sort((a, b) => b.modified - a.modified);
}
