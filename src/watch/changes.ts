/** A run's changes as the reviewer reads them: numbered, masked and within a budget. */

import { promptSections } from "../base/package.ts";
import type { Mask } from "../base/secrets.ts";
import { clip, count, joinLines, joinParagraphs, oneLine, sum, takeWithin } from "../base/strings.ts";

export const watchText = promptSections("watch");
export const CHANGES_LIMIT = 24_000;
const LINE_LIMIT = 300;
const NAMES_LIMIT = 2000;

/** `number` counts in the file as it is now. A removed line has that of the line which took its place. */
export interface DiffLine {
	number: number;
	sign: string;
	text: string;
}

export interface FileChange {
	path: string;
	lines: DiffLine[];
	/** How many further lines there are. */
	cut: number;
}

/** What a review job carries. A purge knows `lessons` and `text` by these names. */
export interface WatchedRun {
	lessons: { id: string }[];
	files: FileChange[];
}

export function shownLine(text: string, mask: Mask): string {
	return clip(mask(text).replaceAll("\n", " ").trimEnd(), LINE_LIMIT);
}

function sizeOf({ text }: Pick<DiffLine, "text">): number {
	return Math.min(text.length, LINE_LIMIT) + 8;
}

/** Reads git's patch of one file. */
export function readPatch(path: string, patch: string, mask: Mask): FileChange {
	const all: DiffLine[] = [];
	let number: number | undefined;
	for (const row of patch.split("\n")) {
		const start = /^@@ \S+ \+(\d+)/.exec(row)?.[1];
		if (start) number = Math.max(Number(start), 1);
		else if (number && /^[-+ ]/.test(row))
			all.push({ number: row[0] === "-" ? number : number++, sign: row.charAt(0), text: row.slice(1) });
	}
	// A private key shows as a secret only in all of its lines together.
	const whole = mask(all.map(({ text }) => text.trimEnd()).join("\n"));
	const lines = takeWithin(all, CHANGES_LIMIT, sizeOf).map((line) => ({
		...line,
		text: whole.includes(mask(line.text.trimEnd())) ? shownLine(line.text, mask) : "[secret]",
	}));
	return { path: oneLine(mask(path)), lines, cut: all.length - lines.length };
}

/** Small changes stay whole, and the large ones share the rest equally. */
export function fitChanges(files: FileChange[], budget: number): FileChange[] {
	const total = (lines: DiffLine[]): number => sum(lines.map(sizeOf));
	const fitted = new Map<FileChange, FileChange>();
	let left = budget;
	for (const file of files.toSorted((a, b) => total(a.lines) - total(b.lines))) {
		const lines = takeWithin(file.lines, left / (files.length - fitted.size), sizeOf);
		left -= total(lines);
		fitted.set(file, { ...file, lines, cut: file.cut + file.lines.length - lines.length });
	}
	return files.flatMap((file) => fitted.get(file) ?? []);
}

function renderFile({ path, lines, cut }: FileChange): string {
	const rows = lines.map(({ number, sign, text }, at) => {
		const gap = number > (lines[at - 1]?.number ?? number) + 1 ? "…\n" : "";
		return `${gap}${number} ${sign} ${text}`;
	});
	return joinLines(`## ${path}`, rows, cut > 0 && watchText("cut", { lines: count(cut, "more line") }));
}

export function renderChanges(files: FileChange[]): string {
	const unseen = files.filter(({ lines }) => lines.length === 0).map(({ path }) => path);
	const names = `${count(unseen.length, "file")}, ${clip(unseen.join(", "), NAMES_LIMIT)}`;
	const seen = files.filter(({ lines }) => lines.length > 0);
	return joinParagraphs(seen.map(renderFile), unseen.length > 0 && watchText("left out", { files: names }));
}
