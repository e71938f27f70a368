/**
 * Free-form Markdown as headings and entries, with their places in the text, so that an edit touches nothing else.
 * An entry is a top-level list item with all that is nested in it, or a paragraph, or a code fence.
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
}

export interface Note {
	text: string;
	start: number;
	end: number;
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
	let above: Heading[] = [];
	let current: { note: Note; bulletIndent?: number } | undefined;
	let fence: string | undefined;
	let afterBlank = false;
	for (const { 1: line = "", index: start } of source.matchAll(LINE)) {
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
			};
			headings.push(found);
			above = [...above.filter((outer) => outer.level < found.level), found];
		}
		if (heading || (!inFence && RULE.test(line))) current = undefined;
		else if (line.trim()) {
			const isBullet = BULLET.test(line);
			const nested = current?.bulletIndent !== undefined && indentOf(line) > current.bulletIndent + (isBullet ? 1 : 0);
			if (current && (inFence || nested || (!afterBlank && !isBullet))) current.note.end = end;
			else {
				current = {
					note: { text: "", start, end, headings: above },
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

/** Without what is struck through. An item that is struck whole takes its nested lines with it. */
export function liveText(text: string): string {
	let fence: string | undefined;
	let deletedAt = Number.POSITIVE_INFINITY;
	const joined = text.replace(/^(\s*(?:[-*+]\s+)?)~~(?:(?!~~)[\s\S])+~~/, (all, lead) =>
		all.includes("\n") ? `${lead}~~x~~` : all,
	);
	const lines = joined.split(/\r\n?|\n/).flatMap((line) => {
		const inFence = fence !== undefined;
		fence = fenceAfter(line, fence);
		if (deletedAt < Number.POSITIVE_INFINITY && (inFence || fence || !line.trim() || indentOf(line) > deletedAt))
			return [];
		const rest = inFence ? line : line.replace(STRUCK, "");
		const isDeleted = rest !== line && /^\s*(?:[(（].*[)）])?\s*$/.test(rest.replace(BULLET, ""));
		deletedAt = isDeleted ? indentOf(line) : Number.POSITIVE_INFINITY;
		return isDeleted ? [] : [rest];
	});
	return lines.join("\n");
}

/** What two texts have to share to be the same entry. */
export function essence(text: string): string {
	return text
		.normalize("NFKC")
		.replace(BULLET, "")
		.toLowerCase()
		.replace(/[\s*`]+/g, " ")
		.replace(/[.。 ]+$/, "")
		.trim();
}
