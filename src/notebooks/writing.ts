/** What may be written to a notebook, and where. */

import { existsSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { Refusal } from "../base/errors.ts";
import { editText, realTarget } from "../base/files.ts";
import { ask } from "../base/git.ts";
import { withFolderLock } from "../base/lock.ts";
import { type Project, repositoryRoot } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { hash, oneLine } from "../base/strings.ts";
import { dangerOf } from "../learn/guards.ts";
import { MAX_ENTRY_BYTES } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { addEntry, findNote, strike } from "./editing.ts";
import { isFenced, type Notebook } from "./layouts.ts";

export interface Target {
	book: Notebook;
	path: string;
}

export function journalTargets(books: Notebook[], day: string): Target[] {
	return books.flatMap((book) => (book.journals ? { book, path: join(book.journals, `${day}.md`) } : []));
}

/** A model's text as it may be stored. It passes the same guards as a lesson. */
export function cleanNote(text: string | undefined, limit: number = MAX_ENTRY_BYTES): string {
	if (!text?.trim()) throw new Refusal("Not written: the text is empty.");
	if (Buffer.byteLength(text) > limit)
		throw new Refusal(`Not written: the text is over ${Math.round(limit / 1024)} KB. Shorten it.`);
	const danger = dangerOf(text);
	if (danger) throw new Refusal(`Not written: ${danger.reason}.`);
	// Such a line would make the file look like an unresolved merge.
	return safeText(text)
		.trim()
		.replace(/^(?=[<>]{7})/gm, " ");
}

export function cleanTitle(section: string | undefined): string {
	return oneLine(cleanNote(section?.trim() || "Notes", 300));
}

export function isTracked({ book, path }: Target): boolean {
	const file = realTarget(path);
	if (!book.fence || !existsSync(file) || !repositoryRoot(dirname(file))) return false;
	try {
		return ask("git", ["-C", dirname(file), "-c", "core.fsmonitor=false", "ls-files", "--", basename(file)]) !== "";
	} catch {
		// Where git cannot tell, the user is asked.
		return true;
	}
}

/** Holds the user's answer, for one project, on changing notebook files that git tracks. */
export function consentPath({ store, project }: { store: Store; project: Project }): string {
	return store.statePath("consent", `${hash(project.name)}.json`);
}

/** Applies `change` to each file, and gives the paths of those that it changed. */
export function changePages(store: Store, targets: Target[], change: (source: string) => string): Promise<string[]> {
	for (const { book, path } of targets) {
		if (book.fence && !existsSync(book.fence)) throw new Refusal(`Not written: ${book.fence} no longer exists.`);
		if (!isFenced(book, path)) throw new Refusal(`Not written: ${path} is a link that leads out of the project.`);
		if (realTarget(path).split(sep).includes("node_modules"))
			throw new Refusal(`Not written: ${path} is under node_modules.`);
	}
	return withFolderLock(store.folder, () => targets.map(({ path }) => path).filter((path) => editText(path, change)));
}

/** A journal only grows: an outdated entry is struck through. */
export function journalEntry(
	day: string,
	section: string,
	text: string,
	replaces?: string,
): (source: string) => string {
	const [title, entry] = [cleanTitle(section), cleanNote(text)];
	return (source) => {
		const old = replaces ? findNote(source, replaces) : undefined;
		const isRepeat = old?.start === findNote(source, entry)?.start;
		return addEntry(old && !isRepeat ? strike(source, old) : source, day, title, entry);
	};
}
