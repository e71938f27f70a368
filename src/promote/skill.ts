/** Writes lessons as a skill: a description that tells Pi's model when to open it, and numbered steps. */

import type { Document } from "yaml";
import { lineEndOf } from "../base/files.ts";
import { clip, oneLine } from "../base/strings.ts";
import { splitFrontMatter } from "../markdown/front-matter.ts";
import { addEntry } from "../notebooks/editing.ts";
import { cleanNote } from "../notebooks/writing.ts";
import type { Entry } from "../store/entry.ts";
import { asSteps } from "./steps.ts";

export const SKILL_NAME = /^(?=.{1,64}$)[a-z\d]+(?:-[a-z\d]+)*$/;
/** The limit of the Agent Skills specification. */
const DESCRIPTION_LIMIT = 1024;
const SUMMARIES_LIMIT = 400;
const NAME_WORDS = 4;

export function suggestName({ summary, tags, id }: Entry): string {
	const slug = (text: string): string => (text.toLowerCase().match(/[a-z\d]+/g) ?? []).slice(0, NAME_WORDS).join("-");
	return [summary, tags.join(" "), id].map(slug).find((name) => SKILL_NAME.test(name)) ?? "procedure";
}

function phrase(text: string): string {
	return oneLine(cleanNote(text)).replace(/[.。]$/, "");
}

function description(existing: string, entries: Entry[]): string {
	const occasions = [...new Set(entries.map((entry) => phrase(entry.when || entry.summary)))];
	const missing = occasions.filter((occasion) => !existing.includes(occasion)).join("; ");
	if (!missing) return existing;
	if (!existing) {
		const summaries = clip(entries.map((entry) => phrase(entry.summary)).join(". "), SUMMARIES_LIMIT);
		return clip(`${summaries}. Use when the task involves: ${missing}.`, DESCRIPTION_LIMIT);
	}
	const longer = `${existing.replace(/\.?$/, ".")} Also use when the task involves: ${missing}.`;
	if (longer.length <= DESCRIPTION_LIMIT) return longer;
	throw new Error(
		`The skill's description would pass ${DESCRIPTION_LIMIT} characters. Shorten it, or name another skill.`,
	);
}

function frontmatter(fields: Document, name: string, entries: Entry[]): string {
	const [fault] = fields.errors;
	if (fault) throw new Error(`The frontmatter of the skill ${name} is not valid YAML. Repair it: ${fault.message}`);
	if (!fields.has("name")) fields.set("name", name);
	fields.set("description", description(String(fields.get("description") ?? "").trim(), entries));
	return `---\n${fields.toString({ lineWidth: 0 })}---\n`;
}

/** A procedure gets a section of its own. Any other lesson is the next of the skill's steps. */
function addLesson(body: string, name: string, { summary, detail }: Entry): string {
	const steps = asSteps(detail);
	if (!steps) return addEntry(body, name, "Steps", cleanNote(`${summary}\n${detail}`), "1. ");
	const section = `## ${oneLine(cleanNote(summary))}\n\n${cleanNote(steps)}`;
	return body.includes(section) ? body : `${body.trimEnd()}\n\n${section}\n`;
}

/** The text of a SKILL.md with these lessons in it. `source` is empty for a new skill. */
export function skillWith(source: string, name: string, entries: Entry[]): string {
	const { fields, body: written } = splitFrontMatter(source.replaceAll("\r\n", "\n"));
	const start = written.trim() ? written : `\n# ${name}\n`;
	const body = entries.reduce((soFar, entry) => addLesson(soFar, name, entry), start);
	return (frontmatter(fields, name, entries) + body).replaceAll("\n", lineEndOf(source));
}
