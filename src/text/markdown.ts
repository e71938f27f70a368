/**
 * Free-form Markdown as headings and notes, with their places in the text, so that an edit touches nothing else.
 * A note is a top-level list item with all that is nested in it, or a paragraph, or a code fence.
 */

const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
const HEADING = /^ {0,3}(#{1,6})\s+(.*)/;
const FENCE = /^\s*(?:[-*+]\s+)?(`{3,}|~{3,})(?!.*[`~]{2})/;
const RULE = /^\s*([-*_=])(?:\s*\1){2,}\s*$/;
export const BULLET = /^\s*(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d+[.)]\s+|\d+、)/;
const STRUCK = /~~(?=\S)(?:(?!~~).)+~~/g;

export interface Heading {
	level: number;
	title: string;
	start: number;
	end: number;
	line: number;
}

export interface Note {
	text: string;
	start: number;
	end: number;
	/** The number of its first line, from 1. */
	line: number;
	/** The headings that it stands under, the outermost first. */
	headings: Heading[];
}

function indentOf(line: string): number {
	return /^\s*/.exec(line.replaceAll("\t", "    "))?.[0].length ?? 0;
}

/** The fence that is open after this line, given the one that was open before it. */
function fenceAfter(line: string, open: string | undefined): string | undefined {
	const mark = FENCE.exec(line)?.[1];
	return open ? (mark?.startsWith(open) && line.trim() === mark ? undefined : open) : mark;
}

export function parseMarkdown(source: string): { headings: Heading[]; notes: Note[] } {
	const headings: Heading[] = [];
	const notes: Note[] = [];
	let parents: Heading[] = [];
	let current: { note: Note; bulletIndent?: number } | undefined;
	let fence: string | undefined;
	let afterBlank = false;
	let lineNumber = 0;
	for (const { 1: line = "", index: start } of source.matchAll(LINE)) {
		lineNumber++;
		const end = start + line.length;
		const inFence = fence !== undefined;
		fence = fenceAfter(line, fence);
		const heading = inFence ? null : HEADING.exec(line);
		if (heading) {
			const found = {
				level: heading[1]?.length ?? 1,
				title: heading[2]?.replace(/\s#+\s*$/, "").trim() ?? "",
				start,
				end,
				line: lineNumber,
			};
			headings.push(found);
			parents = [...parents.filter((outer) => outer.level < found.level), found];
		}
		if (heading || (!inFence && RULE.test(line))) current = undefined;
		else if (line.trim()) {
			const isBullet = BULLET.test(line);
			const nested = current?.bulletIndent !== undefined && indentOf(line) > current.bulletIndent + (isBullet ? 1 : 0);
			if (current && (inFence || nested || (!afterBlank && !isBullet))) current.note.end = end;
			else {
				current = {
					note: { text: "", start, end, line: lineNumber, headings: parents },
					bulletIndent: isBullet ? indentOf(line) : undefined,
				};
				notes.push(current.note);
			}
		}
		afterBlank = !line.trim();
	}
	for (const note of notes) note.text = source.slice(note.start, note.end);
	return { headings, notes };
}

export interface Comment {
	text: string;
	line: number;
}

/** Takes out the HTML comments that begin a line outside code. Their line ends stay, so no line changes its number. */
export function splitComments(source: string): { text: string; comments: Comment[] } {
	const lines = source.split("\n");
	const lastClose = lines.findLastIndex((line) => line.includes("-->"));
	const comments: Comment[] = [];
	let fence: string | undefined;
	let open: Comment | undefined;
	const kept = lines.map((line, index) => {
		if (!open && !fence && index <= lastClose && line.startsWith("<!--")) {
			open = { text: "", line: index + 1 };
			comments.push(open);
		}
		if (!open) {
			fence = fenceAfter(line, fence);
			return line;
		}
		const close = line.indexOf("-->");
		open.text += close === -1 ? `${line}\n` : line.slice(0, close + 3);
		if (close === -1) return "";
		open = undefined;
		return line.slice(close + 3).trimStart();
	});
	return { text: kept.join("\n"), comments };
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
export function essence(text: string): string {
	return text
		.normalize("NFKC")
		.replace(BULLET, "")
		.toLowerCase()
		.replace(/[\s*`]+/g, " ")
		.replace(/[.。 ]+$/, "")
		.trim();
}
