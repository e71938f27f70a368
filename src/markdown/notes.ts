/**
 * Free-form Markdown as headings and notes. A note is a list item, a paragraph or a piece of code, with the text and code
 * that follow it before the next blank line.
 */

import { type Block, blocksOf } from "./blocks.ts";
import { BULLET, fenceAfter, indentOf, STRUCK } from "./lines.ts";

export interface Heading extends Block {
	level: number;
	title: string;
}

export interface Note extends Block {
	/** The headings that it stands under, the outermost first. */
	headings: Heading[];
}

export interface ParsedMarkdown {
	headings: Heading[];
	notes: Note[];
	comments: Block[];
}

export function parseMarkdown(source: string): ParsedMarkdown {
	const parsed: ParsedMarkdown = { headings: [], notes: [], comments: [] };
	let parents: Heading[] = [];
	for (const block of blocksOf(source)) {
		const last = parsed.notes.at(-1);
		if (block.kind === "comment") parsed.comments.push(block);
		else if (block.kind === "heading") {
			const [, marks = "", title = ""] = /(#+)(.*)/.exec(block.text) ?? [];
			const heading = { ...block, level: marks.length, title: title.replace(/\s#+\s*$/, "").trim() };
			parsed.headings.push(heading);
			parents = [...parents.filter((outer) => outer.level < heading.level), heading];
		} else if (last && block.kind !== "item" && /^(?:\r\n?|\n)$/.test(source.slice(last.end, block.start))) {
			last.end = block.end;
			last.text = source.slice(last.start, last.end);
		} else parsed.notes.push({ ...block, headings: parents });
	}
	return parsed;
}

/** Removes struck-through text. An item that is struck whole is removed with its nested lines. */
export function liveText(text: string): string {
	let fence: string | undefined;
	let struckIndent: number | undefined;
	// A strike that spans lines becomes one line, so that the pass below sees it.
	const collapsed = text.replace(/^(\s*(?:[-*+]\s+)?)~~(?:(?!~~)[\s\S])+~~/, (all, lead) =>
		all.includes("\n") ? `${lead}~~x~~` : all,
	);
	const lines = collapsed.split(/\r\n?|\n/).flatMap((line) => {
		const inFence = fence !== undefined;
		fence = fenceAfter(line, fence);
		if (struckIndent !== undefined && (inFence || fence || !line.trim() || indentOf(line) > struckIndent)) return [];
		const rest = inFence ? line : line.replace(STRUCK, "");
		const isDeleted = rest !== line && /^\s*(?:[(（].*[)）])?\s*$/.test(rest.replace(BULLET, ""));
		struckIndent = isDeleted ? indentOf(line) : undefined;
		return isDeleted ? [] : [rest];
	});
	return lines.join("\n");
}

/** Normalises case, bullets, emphasis and final stops, so that two spellings of one note compare equal. */
export function comparable(text: string): string {
	return text
		.normalize("NFKC")
		.replace(BULLET, "")
		.toLowerCase()
		.replace(/[\s*`]+/g, " ")
		.replace(/[.。 ]+$/, "")
		.trim();
}
