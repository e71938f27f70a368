/** Tells a file's format from its text and name, and reads it. Every note in it becomes a fact or an omission. */

import { basename } from "node:path";
import { printable } from "../base/strings.ts";
import { splitFrontMatter } from "../markdown/front-matter.ts";
import { parseMarkdown } from "../markdown/notes.ts";
import type { Part } from "./fact.ts";
import { readClaudeMemory } from "./formats/claude.ts";
import { groupsAmong, readGroup, readSummary } from "./formats/codex.ts";
import { hasHermesEntries, readHermes, readStanding } from "./formats/hermes.ts";
import { OWN_ENTRY, readHindsight } from "./formats/hindsight.ts";
import { readRecord, recordsAmong } from "./formats/learnings.ts";
import { readLessons } from "./formats/lessons.ts";
import { readNotes, readRecords, STAMP } from "./formats/notes.ts";
import { readPiMemory } from "./formats/pi-memory.ts";
import { RAW_JSON, readProfile } from "./formats/workbuddy.ts";

export interface ParsedMemory {
	/** Absent when the file has no shape that we know. */
	format?: string;
	parts: Part[];
}

/** Editors and web pages leave spaces that nobody sees, and they must not change what is read. */
function tidy(text: string): string {
	const lines = printable(text).replaceAll("\u00A0", " ").split("\n");
	return lines.map((line) => line.trimEnd()).join("\n");
}

function readBody(name: string, source: string, isMemory: boolean): ParsedMemory {
	const type = name === "user.md" ? "preference" : name === "failures.md" ? "common-error" : "workflow";
	if (name === "standing.md") return { format: "standing rules", parts: readStanding(source) };
	if (OWN_ENTRY.test(source)) return { format: "hindsight entries", parts: readHindsight(source, name === "user.md") };
	if (name === "memory_summary.md") return { format: "a summary", parts: readSummary(source) };
	if (hasHermesEntries(source)) return { format: "Hermes entries", parts: readHermes(source, type) };
	if (STAMP.test(source)) return { format: "stamped notes", parts: readPiMemory(source) };
	const parsed = parseMarkdown(source);
	const groups = groupsAmong(parsed.headings);
	if (groups.size > 0) return { format: "task groups", parts: readRecords(parsed, groups, "task group", readGroup) };
	const records = recordsAmong(parsed.headings, name === "learnings.md" || name === "errors.md");
	if (records.size > 0)
		return { format: "learning records", parts: readRecords(parsed, records, "record", readRecord) };
	if (RAW_JSON.test(source)) return { format: "a profile", parts: readProfile(source) };
	const takesParagraphs = isMemory || name === "memory.md" || name === "user.md";
	const lessons = takesParagraphs ? undefined : readLessons(source, name.includes("lessons"));
	if (lessons) return { format: "a log of lessons", parts: lessons };
	const parts = readNotes(source, { type, takesParagraphs, isIndex: name === "memory.md" });
	return { format: takesParagraphs ? "free-form notes" : undefined, parts };
}

/** `isMemory` says that the file lies where a tool keeps free-form memory, so that its paragraphs count too. */
export function readMemory(path: string, text: string, isMemory: boolean): ParsedMemory {
	const source = tidy(text);
	const name = basename(path).toLowerCase();
	const { head, fields, body } = splitFrontMatter(source);
	if (!/^\s*---\s*\w+:/.test(head)) return readBody(name, source, isMemory);
	const memory = readClaudeMemory(head, fields, body);
	if (memory) return { format: "one memory", parts: [memory] };
	// The front matter's line ends stay, so that the lines below it keep their numbers.
	const { format, parts } = readBody(name, head.replace(/[^\n]+/g, "") + body, isMemory);
	return { format, parts: [{ reason: "It is front matter.", line: 1 }, ...parts] };
}
