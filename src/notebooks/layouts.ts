/** Where each tool keeps its plain Markdown memory, and which of those notebooks are open. */

import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { tolerate } from "../base/errors.ts";
import { realTarget } from "../base/files.ts";
import { expandHome, pathWithin } from "../base/paths.ts";

export interface Place {
	cwd: string;
	root: string;
	agentDir: string;
	workbuddyDir: string;
	/** Notebooks inside a project that the user does not trust are left alone. */
	trusted: boolean;
}

interface Layout {
	/** The folder of the project's MEMORY.md, for a project that starts at `start`. */
	folder(start: string, place: Place): string;
	/** The journals' folder, relative to `folder`. */
	journals: string;
	inProject: boolean;
	userFolder?(place: Place): string;
	/** The read-only profiles' folder, relative to `userFolder`. */
	profiles?: string;
}

/** Encodes a path the way Pi names its session folders. */
function folderName(path: string): string {
	return `--${path.replace(/^[/\\]/, "").replace(/[/\\:]/g, "-")}--`;
}

const LAYOUTS = {
	workbuddy: {
		folder: (start) => join(start, ".workbuddy", "memory"),
		journals: ".",
		inProject: true,
		userFolder: (place) => resolve(homedir(), expandHome(place.workbuddyDir)),
		profiles: "memory",
	},
	codebuddy: { folder: (start) => join(start, ".codebuddy", "memory"), journals: ".", inProject: true },
	dsh: {
		folder: (start) => join(start, ".deepseek-harness"),
		journals: "memory",
		inProject: true,
		userFolder: () => join(homedir(), ".deepseek-harness"),
	},
	private: {
		folder: (start, place) => join(place.agentDir, "memory", folderName(start)),
		journals: ".",
		inProject: false,
	},
} satisfies Record<string, Layout>;

export type LayoutName = keyof typeof LAYOUTS;
export const LAYOUT_NAMES = Object.keys(LAYOUTS) as LayoutName[];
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

export function projectNotebook(name: LayoutName, start: string, place: Place): Notebook {
	const layout: Layout = LAYOUTS[name];
	const folder = layout.folder(start, place);
	const fence = layout.inProject ? place.root : undefined;
	return {
		layout: name,
		scope: "project",
		notes: join(folder, "MEMORY.md"),
		journals: join(folder, layout.journals),
		fence,
	};
}

export function userNotebook(name: LayoutName, place: Place): Notebook | undefined {
	const layout: Layout = LAYOUTS[name];
	const folder = layout.userFolder?.(place);
	if (!folder) return undefined;
	return {
		layout: name,
		scope: "user",
		notes: join(folder, "MEMORY.md"),
		profiles: layout.profiles && join(folder, layout.profiles),
	};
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
		.map((file) => file.name)
		.sort();
}

export function pagesOf(book: Notebook): Page[] {
	const besideNotes = markdownIn(book, dirname(book.notes));
	const topics =
		book.layout === "private" ? besideNotes.filter((name) => name !== "MEMORY.md" && !JOURNAL_NAME.test(name)) : [];
	return [
		...(besideNotes.includes("MEMORY.md") ? [{ path: book.notes, kind: book.scope }] : []),
		...topics.map((name): Page => ({ path: join(dirname(book.notes), name), kind: "topic" })),
		...markdownIn(book, book.journals).flatMap((name): Page[] => {
			const day = JOURNAL_NAME.exec(name)?.[1];
			return day ? [{ path: join(book.journals ?? "", name), kind: "journal", day }] : [];
		}),
		...markdownIn(book, book.profiles).flatMap((name): Page[] =>
			name.endsWith("_memory.md") ? [{ path: join(book.profiles ?? "", name), kind: "profile" }] : [],
		),
	];
}

/** A notebook is open if it has a page. A project's is looked for in the start directory, then at the root. */
export function openNotebooks(place: Place): Notebook[] {
	const isOpen = (book: Notebook | undefined): book is Notebook => book !== undefined && pagesOf(book).length > 0;
	return LAYOUT_NAMES.flatMap((name) => {
		const starts = place.trusted || !LAYOUTS[name].inProject ? [...new Set([place.cwd, place.root])] : [];
		const inProject = starts.map((start) => projectNotebook(name, start, place)).find(isOpen);
		return [...(inProject ? [inProject] : []), ...[userNotebook(name, place)].filter(isOpen)];
	});
}
