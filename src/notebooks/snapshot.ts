/** Builds the part of the system prompt that shows the open notebooks. */

import { dirname } from "node:path";
import type { Budgets } from "../base/settings.ts";
import { takeWithin } from "../base/strings.ts";
import { localDay } from "../base/time.ts";
import { type Notebook, type Page, pagesOf } from "./layouts.ts";
import { projectOutline } from "./outline.ts";
import { excerpt, notebookText, promptText, readPages } from "./reading.ts";

/** For each part, the end that is kept when it is over its budget. */
export const PARTS = { project: "first", user: "first", profile: "last", yesterday: "last", today: "last" } as const;
export type NotebookPart = keyof typeof PARTS;

/** The date of a part that is a journal. */
export function dayOf(part: string | undefined): string | undefined {
	return part === "today" ? localDay() : part === "yesterday" ? localDay(1) : undefined;
}

export function pagesOfPart(books: Notebook[], part: NotebookPart): Page[] {
	const day = dayOf(part);
	return books.flatMap(pagesOf).filter((page) => (day ? page.day === day : page.kind === part));
}

function rules(books: Notebook[], budget: number): string {
	const ownBook = books.find((book) => book.layout === "private");
	const text = [notebookText("what goes where"), ownBook && notebookText("topics", { folder: dirname(ownBook.notes) })];
	return takeWithin(text.filter(Boolean).join("\n").split("\n"), budget, (line) => line.length + 1).join("\n");
}

export function notebookSnapshot(
	books: Notebook[],
	root: string,
	budgets: Budgets,
	onProblem: (error: unknown) => void,
): string {
	const parts = (Object.keys(PARTS) as NotebookPart[])
		.filter((part) => budgets[part] > 0)
		.map((part) => [part, excerpt(readPages(pagesOfPart(books, part), onProblem), budgets[part], PARTS[part])]);
	const outline = budgets.outline > 0 ? promptText(projectOutline(root, budgets.outline)) : "";
	const sections = [...parts, ["outline", outline], ["rules", rules(books, budgets.rules)]].filter(([, body]) => body);
	const texts = sections.map(([part = "", body]) => `${notebookText(part)}\n${body}`);
	return texts.length > 0 ? [notebookText("intro"), ...texts].join("\n\n") : "";
}
