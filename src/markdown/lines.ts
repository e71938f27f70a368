/** What can be told from one line of Markdown, with no parser. */

export const BULLET = /^\s*(?:[-*+•]\s+(?:\[[ xX]\]\s+)?|\d+[.)]\s+|\d+、)/;
export const LINE = /([^\r\n]*)(?:\r\n?|\n|$)/g;
export const STRUCK = /~~(?=\S)(?:(?!~~).)+~~/g;
const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}|~{3,})(?!.*[`~]{2})/;

export function indentOf(line: string): number {
	return /^\s*/.exec(line.replaceAll("\t", "    "))?.[0].length ?? 0;
}

/** The fence that is open after this line, given the one that was open before it. */
export function fenceAfter(line: string, open: string | undefined): string | undefined {
	const mark = FENCE.exec(line)?.[1];
	return open ? (mark?.startsWith(open) && line.trim() === mark ? undefined : open) : mark;
}
