/** pi-memory's MEMORY.md: stamped notes, which may begin with `#tags` and `[[links]]`. */

import { isFact, type Part } from "../fact.ts";
import { readNotes } from "./notes.ts";

const LEADING_TAGS = /^(?:(?:#\p{L}[\p{L}\p{N}_/-]*|\[\[[^\]\n]+\]\]) +){1,12}(?=\S)/u;

export function readPiMemory(source: string): Part[] {
	return readNotes(source, { type: "workflow", takesParagraphs: true }).map((part) => {
		if (!isFact(part)) return part;
		const own = part.bare ?? part.summary;
		const marks = LEADING_TAGS.exec(own)?.[0];
		if (!marks) return part;
		const text = own.slice(marks.length);
		return {
			...part,
			summary: part.summary.slice(0, -own.length) + text,
			bare: part.bare && text,
			tags: Array.from(marks.matchAll(/\[\[(.+?)\]\]|#(\S+)/g), ([, link, tag]) => link ?? tag ?? ""),
			formerly: part.formerly ?? part,
		};
	});
}
