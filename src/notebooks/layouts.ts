/** Where each tool keeps its plain Markdown memory, and which of those notebooks are open. */

import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { tolerate } from "../base/errors.ts";
import { realTarget } from "../base/files.ts";
import { expandHome, pathWithin } from "../base/paths.ts";

export interface NotebookRoots {
	cwd: string;
	root: string;
	agentDir: string;
	workbuddyDir: string;
	/** Notebooks inside a project that the user does not trust are left alone. */
	trusted: boolean;
}

export const LAYOUT_NAMES = ["workbuddy", "codebuddy", "dsh", "private"] as const;
export type LayoutName = (typeof LAYOUT_NAMES)[number];
const JOURNAL_NAME = /^(\d{4}-\d\d-\d\d)\.md$/;

/** One layout's files, for the project or for the user. It is plain data, so that a job can carry it. */
export interface Notebook {
	layout: LayoutName;
	scope: "project" | "user";
	/** The path of its MEMORY.md. */
	notes: string;
	journals?: string;
	profiles?: string;
	/** No file of it may lie outside this folder, wherever a link points. */
	fence?: string;
}

export interface Page {
	path: string;
	kind: "project" | "user" | "profile" | "journal" | "topic";
	day?: string;
}

/** For a project that starts at `start`. */
export function projectNotebook(layout: LayoutName, start: string, place: NotebookRoots): Notebook {
	const folder = {
		workbuddy: join(start, ".workbuddy", "memory"),
		codebuddy: join(start, ".codebuddy", "memory"),
		dsh: join(start, ".deepseek-harness"),
		// It is named as Pi names its session folders.
		private: join(place.agentDir, "memory", `--${start.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`),
	}[layout];
	const journals = layout === "dsh" ? join(folder, "memory") : folder;
	const fence = layout === "private" ? undefined : place.root;
	return { layout, scope: "project", notes: join(folder, "MEMORY.md"), journals, fence };
}

export function userNotebook(layout: LayoutName, place: NotebookRoots): Notebook | undefined {
	if (layout === "dsh") return { layout, scope: "user", notes: join(homedir(), ".deepseek-harness", "MEMORY.md") };
	if (layout !== "workbuddy") return undefined;
	const folder = resolve(homedir(), expandHome(place.workbuddyDir));
	return { layout, scope: "user", notes: join(folder, "MEMORY.md"), profiles: join(folder, "memory") };
}

export function isFenced({ fence }: Notebook, path: string): boolean {
	return !fence || pathWithin(fence, realTarget(path)) !== undefined;
}

/** Only links are resolved, because this runs at every prompt over what may be years of journals. */
function markdownIn(book: Notebook, folder: string | undefined): string[] {
	const found = folder && tolerate(["ENOENT", "ENOTDIR"], () => readdirSync(folder, { withFileTypes: true }));
	if (!found || !isFenced(book, folder)) return [];
	return found
		.filter((file) => file.name.endsWith(".md") && (!file.isSymbolicLink() || isFenced(book, join(folder, file.name))))
		.map((file) => join(folder, file.name))
		.sort();
}

export function pagesOf(book: Notebook): Page[] {
	const dayOf = (path: string): string | undefined => JOURNAL_NAME.exec(basename(path))?.[1];
	const pages = (kind: Page["kind"], folder: string | undefined, belongs: (path: string) => unknown): Page[] =>
		markdownIn(book, folder).flatMap((path) => (belongs(path) ? { path, kind, day: dayOf(path) } : []));
	return [
		...pages(book.scope, dirname(book.notes), (path) => path === book.notes),
		...pages(
			"topic",
			book.layout === "private" ? book.journals : undefined,
			(path) => path !== book.notes && !dayOf(path),
		),
		...pages("journal", book.journals, dayOf),
		...pages("profile", book.profiles, (path) => path.endsWith("_memory.md")),
	];
}

/** A notebook is open if it has a page. A project's is looked for in the start directory, then at the root. */
export function openNotebooks(place: NotebookRoots): Notebook[] {
	const isOpen = (book: Notebook | undefined): book is Notebook =>
		book !== undefined && (place.trusted || !book.fence) && pagesOf(book).length > 0;
	return LAYOUT_NAMES.flatMap((layout) => {
		const own = [...new Set([place.cwd, place.root])].map((start) => projectNotebook(layout, start, place));
		return [own, [userNotebook(layout, place)]].flatMap((candidates) => candidates.find(isOpen) ?? []);
	});
}
