/** Tells a search where sessions lie, which project each belongs to, and what the model has before it. */

import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { tolerate } from "../base/errors.ts";
import { normaliseProjectName } from "../base/remotes.ts";
import { hash } from "../base/strings.ts";
import { asMark } from "../core/marks.ts";
import { belongsToProject } from "../core/project-folders.ts";
import type { Session } from "../core/session.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { SearchContext } from "./past.ts";
import { eraserOf } from "./purged.ts";

function purgedIn({ store }: Session): SearchContext["purged"] {
	const hashes = store.entries("ARCHIVE.md").flatMap((entry) => entry.hash ?? []);
	return { edition: hash(hashes.join()), erase: eraserOf(hashes) };
}

function whereFoldersBelong(session: Session): SearchContext["whereIs"] {
	const disabled = session.settings.disabledProjects.map(normaliseProjectName);
	const isHere = belongsToProject(session);
	const namesAt = (cwd: string): string[] | undefined =>
		existsSync(cwd) ? tolerate(["ENOTDIR", "EACCES", "ELOOP"], () => session.projectAt(cwd).names) : undefined;
	return (cwd) => {
		if (disabled.length === 0) return isHere(cwd) ? "here" : "elsewhere";
		const names = namesAt(cwd);
		if ([cwd, ...(names ?? [])].some((name) => disabled.includes(name))) return "off";
		if (isHere(cwd)) return "here";
		// A folder that is gone may have been a worktree of a project that is off.
		return names ? "elsewhere" : "off";
	};
}

export function searchContextOf(session: Session, transcript: Transcript): SearchContext {
	const { sessionManager } = session.ctx;
	const path = sessionManager.getSessionFile();
	const context = new Set(sessionManager.buildContextEntries());
	const entries = sessionManager.getEntries();
	const changesThePast = entries.filter(
		(entry) => entry.type === "context_edit" || asMark(entry, "hindsight-turns")?.outcome === "private",
	);
	const outside = entries.filter((entry) => !context.has(entry));
	const edition = hash([...outside, ...changesThePast].map((entry) => entry.id).join());
	return {
		root: join(getAgentDir(), "sessions"),
		folders: [sessionManager.getSessionDir(), path && dirname(path)].flatMap((folder) =>
			folder ? resolve(folder) : [],
		),
		whereIs: whereFoldersBelong(session),
		mask: transcript.mask,
		purged: purgedIn(session),
		inContext: new Set(
			[...context].filter((entry) => entry.type === "message").map((entry) => Date.parse(entry.timestamp)),
		),
		own: path ? { path: resolve(path), edition } : undefined,
	};
}
