/** Edits to a page's text. Each follows the page's own line ends and bullets, and leaves every other byte. */

import { lineEndOf } from "../base/files.ts";
import { BULLET } from "../markdown/lines.ts";
import { comparable, type Heading, liveText, type Note, parseMarkdown } from "../markdown/notes.ts";
import { promptText } from "./reading.ts";

function splice(source: string, start: number, end: number, text: string): string {
	return source.slice(0, start) + text.replace(/\r\n?|\n/g, lineEndOf(source)) + source.slice(end);
}

/** A model quotes the text as it was shown: masked, and without the struck-through parts. */
function isSame(found: string, quoted: string): boolean {
	const live = liveText(found);
	return live.trim() !== "" && comparable(promptText(live)) === comparable(promptText(quoted));
}

function asItem(text: string, bullet: string): string {
	const indent = " ".repeat(bullet.length);
	const lines = text.trim().replace(BULLET, "").split("\n");
	return bullet + lines.map((line, index) => (index > 0 && line.trim() ? indent + line : line)).join("\n");
}

function findSection(headings: Heading[], title: string): Heading | undefined {
	return headings.findLast((heading) => comparable(heading.title) === comparable(title.replace(/^#+/, "")));
}

/** Adds a note unless the page already has it. An empty page gets `title` as its heading. `marker` starts a new list. */
export function addEntry(source: string, title: string, section: string, text: string, marker?: string): string {
	const page = source.trim() ? source : `${source}# ${title}\n`;
	const { headings, notes } = parseMarkdown(page);
	if (notes.some((note) => isSame(note.text, asItem(text, "- ")))) return source;
	const heading = findSection(headings, section);
	const siblings = notes.filter((note) => heading && note.headings.at(-1) === heading);
	const bulletOf = (note: Note | undefined): string | undefined =>
		/^\s*(?:[-*+]|\d+[.)]) +/.exec(note?.text ?? "")?.[0];
	const last = siblings.at(-1);
	const ownBullet = bulletOf(last)?.replace(/\d+/, (number) => String(Number(number) + 1));
	const item = asItem(
		text,
		ownBullet ?? marker ?? bulletOf(notes.findLast((note) => /^[-*+] /.test(note.text))) ?? "- ",
	);
	if (heading) {
		const end = (last ?? heading).end;
		return splice(page, end, end, `${ownBullet ? "\n" : "\n\n"}${item}`);
	}
	const endingLineBreaks = /(?:\r\n?|\n){0,2}$/.exec(page.slice(-4))?.[0].replaceAll("\r\n", "\n").length ?? 0;
	const newSection = `${"\n".repeat(2 - endingLineBreaks)}## ${section.replace(/^#+\s*/, "")}\n\n${item}\n`;
	return splice(page, page.length, page.length, newSection);
}

/** Finds the note that equals this text, or else the only note whose first line does. */
export function findNote(source: string, text: string, section?: string): Note | undefined {
	const { headings, notes } = parseMarkdown(source);
	const heading = section ? findSection(headings, section) : undefined;
	const within = notes.filter((note) => !heading || note.headings.includes(heading));
	const byFirstLine = within.filter((note) => isSame(note.text.split(/[\r\n]/, 1)[0] ?? "", text));
	return within.find((note) => isSame(note.text, text)) ?? (byFirstLine.length === 1 ? byFirstLine[0] : undefined);
}

/** A note is deleted by striking it through, so that the user can see the deletion and take it back. */
export function strike(source: string, note: Note): string {
	const isItem = BULLET.test(note.text);
	const line = isItem ? /^[^\r\n]+|(?<=[\r\n])(?![`~]{3})\S[^\r\n]*/g : /[^\r\n]*\S[^\r\n]*/g;
	const struck = note.text.replace(line, (text) => {
		const lead = BULLET.exec(text)?.[0] ?? "";
		return `${lead}~~${text.slice(lead.length).replaceAll("~~", "").trim()}~~`;
	});
	return source.slice(0, note.start) + struck + source.slice(note.end);
}

function sectionBody(source: string, title: string | undefined): { start: number; end: number } | undefined {
	const { headings, notes } = parseMarkdown(source);
	const heading = title ? findSection(headings, title) : undefined;
	const inner = notes.filter((note) => heading && note.headings.includes(heading));
	const [first, last] = [inner[0], inner.at(-1)];
	if (!heading || !first || !last) return undefined;
	return { start: first.headings[first.headings.indexOf(heading) + 1]?.start ?? first.start, end: last.end };
}

/** Gives undefined unless `old` is still a note on the page, or the whole text of that section. */
export function replaceText(source: string, old: string, text: string, section?: string): string | undefined {
	const note = findNote(source, old, section);
	if (note) {
		// Where only the first line was quoted, what is nested under it stays.
		const end = isSame(note.text, old) ? note.end : note.start + note.text.search(/[\r\n]/);
		const bullet = BULLET.exec(note.text)?.[0];
		const isList = parseMarkdown(text).notes.length > 1 && BULLET.test(text);
		return splice(source, note.start, end, bullet && !isList ? asItem(text, bullet) : text);
	}
	const body = sectionBody(source, section);
	return body && isSame(source.slice(body.start, body.end), old)
		? splice(source, body.start, body.end, text)
		: undefined;
}

/** Gives the text to show the model when the note that it wanted to replace is no longer there. */
export function currentText(source: string, section?: string): string {
	const body = sectionBody(source, section);
	return liveText(body ? source.slice(body.start, body.end) : source);
}
