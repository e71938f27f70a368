/** Notebook pages as a model may see them: masked, without deleted entries, and cut between entries. */

import { cachedUntilChanged, readText } from "../base/files.ts";
import { cached } from "../base/objects.ts";
import { promptSections } from "../base/package.ts";
import { safeText } from "../base/secrets.ts";
import { clip, takeWithin } from "../base/strings.ts";
import { comparable, liveText, parseMarkdown } from "../markdown/notes.ts";
import { escapeLabels, escapeTags } from "../recall/block.ts";
import { matchPrompt } from "../text/relevance.ts";
import { TermIndex } from "../text/term-index.ts";
import type { Page } from "./layouts.ts";

export const notebookText = promptSections("notebooks");
const RAW_JSON = /<!--\s*RAW_JSON_START[\s\S]*?(?:RAW_JSON_END\s*-->|$)/g;
const FOUND_LIMIT = 1200;

export interface PageNote {
	page: Page;
	/** With their `#` marks. */
	headings: string[];
	text: string;
}

/** It cannot pass for one of our stored entries either. */
export function promptText(text: string): string {
	return escapeLabels(escapeTags(safeText(text)));
}

function readPage(page: Page): PageNote[] {
	const source = promptText((readText(page.path) ?? "").replace(RAW_JSON, ""));
	return parseMarkdown(source).notes.flatMap((note) => {
		const text = liveText(note.text);
		const deleted = !text.trim() || note.headings.some(({ title }) => /^~~.*~~$/.test(title));
		return deleted
			? []
			: { page, text, headings: note.headings.map(({ level, title }) => `${"#".repeat(level)} ${title}`) };
	});
}

/** A page that cannot be read is reported and left out. Text that an earlier page has is left out too. */
export function readPages(
	pages: Page[],
	onProblem: (error: unknown) => void,
	read: (page: Page) => PageNote[] = readPage,
): PageNote[] {
	const firstIn = new Map<string, Page>();
	const isRepeat = ({ page, text }: PageNote): boolean =>
		cached(firstIn, `${page.day} ${comparable(text)}`, () => page) !== page;
	return pages.flatMap((page) => {
		try {
			return read(page).filter((passage) => !isRepeat(passage));
		} catch (error) {
			onProblem(error);
			return [];
		}
	});
}

/** Each passage with the file name and the headings that differ from those of the one before. */
function withContext(passages: PageNote[]): string[] {
	return passages.map(({ page, headings, text }, index) => {
		const before = passages[index - 1]?.page === page ? passages[index - 1] : undefined;
		const changedAt = headings.findIndex((heading, depth) => heading !== before?.headings[depth]);
		const source = before ? [] : [notebookText("source", { path: promptText(page.path) })];
		return [...source, ...(changedAt === -1 ? [] : headings.slice(changedAt)), text].join("\n");
	});
}

/** The first or last entries that fit the budget, and where the others are. */
export function excerpt(passages: PageNote[], budget: number, keep: "first" | "last"): string {
	const sizes = new Map(withContext(passages).map((text, index) => [passages[index], text.length + 1]));
	const ordered = keep === "first" ? passages : passages.toReversed();
	// One entry that is larger than the whole budget does not keep out all that follow it.
	const candidates = ordered.filter((passage) => (sizes.get(passage) ?? 0) <= budget);
	const taken = new Set(takeWithin(candidates, budget, (passage) => sizes.get(passage) ?? 0));
	const rest = passages.filter((passage) => !taken.has(passage));
	const paths = [...new Set(rest.map((passage) => promptText(passage.page.path)))].join(", ");
	const cut = rest.length > 0 ? [notebookText("cut", { entries: rest.length, paths })] : [];
	const kept = withContext(passages.filter((passage) => taken.has(passage)));
	return (keep === "first" ? [...kept, ...cut] : [...cut, ...kept]).join("\n");
}

/** Searches every page, and reads again only those that have changed. */
export class NoteSearch {
	readonly #read = new Map<string, () => PageNote[]>();
	readonly #index = new TermIndex<PageNote>(({ page, headings, text }) => ({
		title: text.split("\n", 1)[0] ?? "",
		when: page.day ?? "",
		cues: "",
		body: [...headings, text].join("\n"),
	}));

	find(pages: Page[], query: string, limit: number, onProblem: (error: unknown) => void): string[] {
		const read = (page: Page): PageNote[] =>
			cached(this.#read, page.path, () => cachedUntilChanged(page.path, () => readPage(page)))();
		this.#index.update(readPages(pages, onProblem, read));
		return matchPrompt(this.#index, query, limit)
			.slice(0, limit)
			.flatMap(({ item }) => withContext([{ ...item, text: clip(item.text, FOUND_LIMIT) }]));
	}
}
