/** The records in a `.learnings/` folder: `## [LRN-20260105-001] category`, some fields, and sections below them. */

import { BULLET } from "../../markdown/lines.ts";
import { type Heading, liveText, type Note } from "../../markdown/notes.ts";
import { splitList } from "../../store/fields.ts";
import { dayIn, type Part, wordingOf } from "../fact.ts";

const ID = /^\W{0,4}(LRN|ERR|FEAT)-([\w-]+)\]?[*:\s-]*/i;
const SUMMARY = /^(?:summary|摘要|总结|概要)$/i;
const METADATA = /^(?:metadata|元数据)$/i;
/** The bold may hold the colon or not, and under Metadata there is no bold. */
const FIELD = /^(?:[-*+] +)?\*{0,2}([\p{L}][\p{L} -]{0,30}?)\*{0,2} ?[:：]\*{0,2} *(.*)/u;
const BOOKKEEPING =
	/^(?:logged|date|priority|status|area|category|source|tags|related files|see also|promoted|pattern-key|recurrence-count|(?:first|last)-seen|reproducible|skill-path)$/;
const WITHDRAWN = /^(?:won'?t.?fix|superseded|obsolete|deprecated|rejected|invalid)/i;
const LIST_SEPARATOR = /[,;，、]/;

function nameOf({ title }: Heading): string {
	return title.replace(/[*:：]/g, "").trim();
}

/** A record has an id or a Summary below it. A later section of the same rank, with a title in words, is one too. */
export function recordsAmong(headings: Heading[], isLog: boolean): Set<Heading> {
	const withId = headings.filter(({ title }) => ID.test(title));
	if (withId.length === 0 && !isLog) return new Set();
	const summarised = headings.filter((heading, index) => {
		const next = headings[index + 1];
		return next && next.level > heading.level && SUMMARY.test(nameOf(next));
	});
	const [first] = withId;
	const titled = headings.filter(
		({ level, line, title }) => level === first?.level && line > first.line && title.includes(" "),
	);
	return new Set([...withId, ...summarised, ...titled]);
}

interface Contents {
	/** By their names in lower case. */
	fields: Map<string, string>;
	summary: string[];
	sections: { label: string; text: string }[];
	error: string[];
}

function contentsOf(record: Heading, notes: Note[]): Contents {
	const contents: Contents = { fields: new Map(), summary: [], sections: [], error: [] };
	const takeField = (row: string): boolean => {
		const [, label = "", value = ""] = FIELD.exec(row.trim()) ?? [];
		const key = label.toLowerCase();
		if (SUMMARY.test(key)) contents.summary.push(value);
		else if (BOOKKEEPING.test(key)) contents.fields.set(key, value.trim());
		else return false;
		return true;
	};
	for (const [section = record, inSection] of Map.groupBy(notes, (note) => note.headings.at(-1))) {
		const name = section === record ? "" : nameOf(section);
		let rows = inSection.flatMap(({ text }) => liveText(text).split("\n"));
		if (!name || METADATA.test(name)) rows = rows.filter((row) => !takeField(row));
		if (METADATA.test(name)) rows = rows.filter((row) => !(BULLET.test(row) && FIELD.test(row.trim())));
		if (rows.length === 0) continue;
		const isUnlabelled = !name || METADATA.test(name) || /^details?$/i.test(name);
		if (/^error$/i.test(name)) contents.error = rows.filter((row) => row.trim() && !/^\s*(?:```|~~~)/.test(row));
		if (SUMMARY.test(name)) contents.summary.push(unwrap(inSection));
		else contents.sections.push({ label: isUnlabelled ? "" : `${name}:\n`, text: rows.join("\n") });
	}
	return contents;
}

/** A summary that an editor wrapped is one line again. */
function unwrap([first, ...rest]: Note[]): string {
	const opening = liveText(first?.text ?? "").replace(BULLET, "");
	return [
		opening
			.split("\n")
			.map((row) => row.trim())
			.join(" "),
		...rest.map(({ text }) => liveText(text)),
	].join("\n");
}

export function readRecord(record: Heading, notes: Note[]): Part {
	const { line, title } = record;
	const [id = "", kind = "", number = ""] = ID.exec(title) ?? [];
	const omit = (reason: string): Part => ({ reason, line, text: title });
	if (/YYYY/i.test(number)) return omit("It is the template of a record.");
	if (kind.toUpperCase() === "FEAT") return omit("It asks for a feature.");
	const { fields, summary, sections, error } = contentsOf(record, notes);
	const status = WITHDRAWN.exec(fields.get("status") ?? "")?.[0];
	if (status) return omit(`Its status is ${status}.`);
	// After the id comes either a category, such as best_practice, or a title in words.
	const rest = title.slice(id.length);
	const ownTitle = /^[\w-]*$/.test(rest) ? "" : rest;
	const opening = summary.join("\n").trim() || ownTitle || sections.shift()?.text;
	const wording = wordingOf([opening, ...sections.map(({ label, text }) => label + text)].join("\n\n"));
	if (!wording.summary) return omit("The record is empty.");
	const listIn = (key: string): string[] => splitList((fields.get(key) ?? "").replace(/[`[\]]/g, ""), LIST_SEPARATOR);
	return {
		...wording,
		line,
		type:
			kind.toUpperCase() === "ERR" ? "common-error" : /^best.practice/i.test(rest) ? "effective-strategy" : "workflow",
		created: dayIn(fields.get("logged") ?? fields.get("date")) ?? dayIn(number.replace(/^(\d{4})(\d\d)/, "$1-$2-")),
		tags: listIn("tags"),
		files: listIn("related files"),
		// In a longer output, code cannot tell which line is the error.
		error: error.length === 1 ? error[0] : undefined,
	};
}
