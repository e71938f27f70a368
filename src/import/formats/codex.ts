/** Codex's MEMORY.md: task groups, each with its folders, an index of past tasks, and what was learned in them. */

import { type Heading, type Note, parseMarkdown } from "../../markdown/notes.ts";
import type { EntryType } from "../../store/fields.ts";
import type { Part, ProjectHint } from "../fact.ts";
import { factOfNote, readRecords } from "./notes.ts";

const GROUP = /^Task Group\s*[:：]\s*/i;
const INDEX = /^(?:rollout.summary.files|keywords)\b/i;
const SUMMARY_SECTION = /^(?:user profile|user preferences|general tips)/i;
const HEADER = /^[ \t]*(?:[-*] +)?(?:scope|applies_to) *:/i;
const APPLIES_TO = /^[ \t]*(?:[-*] +)?applies_to *:(.*)/im;
const TASK_REFERENCE = / ?\[Tasks? \d[^\]\n]{0,40}\]/g;
const BETWEEN_FOLDERS = /[,;|] |\s(?:and|or|plus|with|\+)\s|,(?=[/~]|[a-z]:)/i;

export function groupsAmong(headings: Heading[]): Set<Heading> {
	return new Set(headings.filter(({ title }) => GROUP.test(title)));
}

/** A model writes the line, so it may be `cwd=/a`, `cwd=/a and cwd=/b (a worktree)`, or no folder at all. */
function foldersIn(appliesTo: string): string[] {
	const [places = ""] = appliesTo.replaceAll("`", "").split(/[;,]? ?reuse_rule *=/i);
	const folders = places.split(BETWEEN_FOLDERS).map((place) =>
		place
			.trim()
			.replace(/^cwd *= */i, "")
			.replace(/^\\\\\?\\|^["']|["';]$| \([^()]*\)$|[/\\]\*{1,2}$/g, ""),
	);
	// The whole text is tried too, because a folder's own name may have "and" or a comma in it.
	return [...new Set([...folders, places.trim().replace(/^cwd *= */i, "")])].filter(Boolean);
}

function typeUnder(section: string): EntryType {
	if (/^failures/i.test(section)) return "common-error";
	return /^user preferences/i.test(section) ? "workflow" : "effective-strategy";
}

export function readGroup(group: Heading, notes: Note[]): Part[] {
	const appliesTo = notes.map(({ text }) => APPLIES_TO.exec(text)?.[1]).find(Boolean);
	const name = group.title.replace(GROUP, "");
	const owner: ProjectHint = { by: "folders", values: foldersIn(appliesTo ?? "") };
	return notes.map((note): Part => {
		const { line, text, headings } = note;
		const section = headings.at(-1)?.title ?? "";
		if (HEADER.test(text) || INDEX.test(section)) return { reason: "It is part of Codex's index.", line };
		const fact = factOfNote({ ...note, text: text.replace(TASK_REFERENCE, "") }, typeUnder(section), []);
		if (!fact.summary) return { reason: "It is empty or struck out.", line, text };
		return { ...fact, when: name, owner, formerly: factOfNote(note, fact.type) };
	});
}

/** memory_summary.md, which Codex shows in every project. Its other sections are an index of past tasks. */
export function readSummary(source: string): Part[] {
	const parsed = parseMarkdown(source);
	const sections = new Set(parsed.headings.filter(({ title }) => SUMMARY_SECTION.test(title)));
	return readRecords(parsed, sections, "section of profile, preferences or tips", ({ title }, notes) =>
		notes.map((note) => ({ ...factOfNote(note, typeUnder(title), []), isGlobal: true })),
	);
}
