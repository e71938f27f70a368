/** WorkBuddy's profile of the user: bold titles over paragraphs and lists, and the same again as JSON in a comment. */

import { isFact, type Part } from "../fact.ts";
import { readNotes } from "./notes.ts";

export const RAW_JSON = /^<!-- *RAW_JSON_START/m;
const TITLE = /^# User Memory Profile *$/im;
const BOLD_TITLE = /^\*\*([^*\n]+)\*\* *$/gm;
const VERSION = /^> *(?:Last updated|Version):/i;

export function readProfile(source: string): Part[] {
	const markdown = source.replace(TITLE, "").replace(BOLD_TITLE, "### $1");
	return readNotes(markdown, { type: "workflow", takesParagraphs: true }).map((part) => {
		const isOwn = isFact(part) ? VERSION.test(part.bare ?? part.summary) : RAW_JSON.test(part.text ?? "");
		return isOwn ? { reason: "It is WorkBuddy's own bookkeeping.", line: part.line } : part;
	});
}
