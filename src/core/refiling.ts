/** Corrects stored lessons whose paths start at the subfolder where Pi ran, or at a folder above their repository. */

import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { listFolder, realTarget } from "../base/files.ts";
import { pathWithin, resolvePath } from "../base/paths.ts";
import { type Project, repositoryRoot } from "../base/project.ts";
import { count, memoize } from "../base/strings.ts";
import { differing, noteOn } from "../learn/context.ts";
import { citesOf, fromRoot, mapCites, outerRootOf, repositoryBelow, rootOf } from "../recall/cited.ts";
import type { Content, Entry } from "../store/entry.ts";
import { textWithout } from "../store/format.ts";
import type { EntryChange } from "../store/history.ts";
import type { Core } from "./core.ts";
import { readSessionHeader } from "./session-entries.ts";
import { isDisabled } from "./switches.ts";

/** By session id, the files of the sessions that ran in `root` or below it. Pi names their folders after the path. */
function sessionFiles(root: string, currentFolder: string): Map<string, string> {
	const sessions = join(getAgentDir(), "sessions");
	const prefix = `--${root.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}-`;
	const folders = listFolder(sessions).filter((name) => name.startsWith(prefix));
	return new Map(
		[...folders.map((name) => join(sessions, name)), currentFolder].flatMap((folder) =>
			listFolder(folder).map((name) => [name.replace(/^[^_]*_|\.jsonl$/g, ""), join(folder, name)] as const),
		),
	);
}

/** What has to change in a lesson whose paths should start at `root`, and that was learned in `cwd`. */
function correction(entry: Entry, root: string, cwd: string, project: Project): Partial<Content> {
	const placeOf = (path: string): string => resolvePath(path, { root, cwd });
	if (project.names.includes(entry.project ?? "")) {
		const isRight = (path: string): boolean => placeOf(path) === resolvePath(path, { root });
		const cites = mapCites(entry, (path) => (isRight(path) ? path : pathWithin(root, placeOf(path)) || path));
		return differing(entry, cites);
	}
	if (!citesOf(entry).every((path) => repositoryBelow(root, placeOf(path)) === project.root)) return {};
	const cites = mapCites(entry, (path) => fromRoot(path, project.root, { root, cwd }));
	return { ...differing(entry, cites), project: project.name };
}

function changesOnlyPaths({ before, after, file }: EntryChange): boolean {
	const rest = (text: string): string => textWithout(text, file, ["files", "check", "project"]);
	return before !== null && after !== null && rest(before) === rest(after);
}

/** Makes one change that can be undone, and gives the notice about it. What the user has undone is left alone. */
export async function refile(
	suspects: Entry[],
	core: Core,
	sessions: ExtensionContext["sessionManager"],
): Promise<string | undefined> {
	const { project, store, settings } = core;
	const outerRoot = outerRootOf(core);
	const sessionsIn = memoize((root) => sessionFiles(root, sessions.getSessionDir()));
	const corrections = new Map<Entry, Partial<Content>>();
	for (const entry of suspects) {
		const isOurs = project.names.includes(entry.project ?? "");
		const root = isOurs ? rootOf(entry, project) : outerRoot(entry);
		if (!root || isDisabled({ names: [entry.project ?? ""] }, settings)) continue;
		const sessionFile = entry.session && sessionsIn(root).get(entry.session);
		// Without its session, the best guess is that the user started Pi where they start it now.
		const cwd = realTarget((sessionFile && readSessionHeader(sessionFile)?.cwd) || (isOurs && project.cwd) || root);
		const changes = correction(entry, root, repositoryRoot(cwd) === root ? cwd : root, project);
		if (Object.keys(changes).length > 0) corrections.set(entry, changes);
	}
	if (corrections.size === 0) return undefined;
	const undone = store.history.read().flatMap(({ undoes, steps }) => (undoes ? steps : []));
	const refused = new Set(undone.filter(changesOnlyPaths).map(({ id }) => id));
	const corrected = await store.change({ session: sessions.getSessionId(), project: project.name }, (draft) => {
		const current = new Set(store.live().map(({ text }) => text));
		for (const [entry, changes] of corrections) {
			if (current.has(entry.text) && !refused.has(entry.id))
				draft.notes.push(noteOn("Corrected the paths", draft.patch(entry, changes)));
		}
		return draft.notes.length;
	});
	if (corrected === 0) return undefined;
	return `${count(corrected, "lesson")} cited this project's files from another folder. The paths start at the project's root now. /hindsight undo takes that back.`;
}
