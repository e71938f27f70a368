/** Archives a lesson for the one that takes its place. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Project } from "../base/project.ts";
import type { Draft } from "../store/draft.ts";
import { type Content, type Entry, REPLACED } from "../store/entry.ts";
import { differing, noteOn } from "./context.ts";
import { CUES, merged } from "./merge.ts";

export function archiveFor(successor: Entry, old: Entry, draft: Draft): void {
	draft.archive(old, `${REPLACED} ${successor.id}`);
	draft.notes.push(noteOn("Replaced", old));
}

function reachesAsFar(old: Entry, successor: Entry): boolean {
	return (old.file === successor.file || old.file === "USER.md") && (!old.project || successor.project !== undefined);
}

/** A successor says something else, so it takes over only the pin, the watch and the cues that it does not name. */
export function fromPredecessor(successor: Entry, old: Entry, { root }: Project): Partial<Content> {
	const files = old.files?.filter((name) => existsSync(resolve(root, name)));
	const cues = reachesAsFar(old, successor) ? CUES.filter((key) => !successor[key]?.length) : [];
	return merged(successor, { ...old, files }, [...cues, "pinned", "watched"]);
}

/** Text from one project does not travel with a twin that reaches further. A check's demands are such text. */
export function fromTwin(successor: Entry, twin: Entry): Partial<Content> {
	if (reachesAsFar(twin, successor)) return merged(successor, twin);
	const hasDemands = twin.check?.needs ?? twin.check?.reads;
	return merged(successor, hasDemands ? { ...twin, check: undefined } : twin, [
		"check",
		"pinned",
		"watched",
		"repeated",
	]);
}

export function supersede(successor: Entry, old: Entry, inherited: Partial<Content>, draft: Draft): Entry {
	const changes = differing(successor, inherited);
	archiveFor(successor, old, draft);
	return Object.keys(changes).length > 0 ? draft.patch(successor, changes) : successor;
}
