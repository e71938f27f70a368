/** Reads other tools' memory files into facts that can become lessons. */

import { basename } from "node:path";
import { library } from "../base/package.ts";
import { oneLine, printable } from "../base/strings.ts";
import type { EntryType } from "../store/fields.ts";
import { BULLET, liveText, parseMarkdown } from "../text/markdown.ts";

const SUMMARY_LIMIT = 200;
const SEPARATOR = /^[^\S\n]*§[^\S\n]*$/m;
const TRAILING_COMMENT = /<!--((?:(?!<!--|-->)[\s\S])*)-->\s*$/;
const FRONT_MATTER = /^\s*---[^\S\n]*\n([\s\S]*?)\n---[^\S\n]*(?:\n|$)/;
/** A title such as "# Memory" says nothing about the bullets under it. */
const VAGUE_HEADING = /^(?:(?:my|project|user|long-term) )?(?:memory|memories|notes|lessons)(?:\.md)?$/i;

export interface Fact {
	summary: string;
	detail: string;
	type: EntryType;
	when?: string;
	created?: string;
	/** The summary without the heading that was put before it. */
	bare?: string;
}

/** The first line is the summary, or its first sentence where the line is a whole paragraph. */
function factOf(text: string, type: EntryType): Fact {
	const [first = "", ...rest] = text.trim().split("\n");
	const sentence = first.length > SUMMARY_LIMIT ? /^.{20,}?(?:[.!?](?=\s)|[。！？])/.exec(first)?.[0] : undefined;
	const indent = Math.min(...rest.filter((line) => line.trim()).map((line) => line.length - line.trimStart().length));
	const detail = [first.slice((sentence ?? first).length).trim(), ...rest.map((line) => line.slice(indent))];
	return { summary: sentence ?? first, detail: detail.join("\n").trim(), type };
}

function datedFact(text: string, type: EntryType): Fact {
	const comment = TRAILING_COMMENT.exec(text);
	const created = /\d{4}-\d\d-\d\d/.exec(comment?.[1] ?? "")?.[0];
	return {
		...factOf(text.slice(0, comment?.index), type),
		...(created && !Number.isNaN(Date.parse(created)) && { created }),
	};
}

/** Makes a fact of each list item. With `orProse`, a text that has no list gives its paragraphs. */
function listFacts(source: string, type: EntryType, orProse: boolean): Fact[] {
	const { notes } = parseMarkdown(source);
	const items = notes.filter((note) => BULLET.test(note.text));
	return (items.length === 0 && orProse ? notes : items).flatMap((note) => {
		const fact = datedFact(liveText(note.text).replace(BULLET, ""), type);
		const context = note.headings.map(({ title }) => title).filter((title) => title && !VAGUE_HEADING.test(title));
		const heading = context.at(-1);
		if (!fact.summary || !heading) return fact;
		return { ...fact, summary: `${heading}: ${fact.summary}`, bare: fact.summary, when: context.join(", ") };
	});
}

function hermesFacts(source: string, type: EntryType): Fact[] {
	return source.split(SEPARATOR).flatMap((part) => {
		const text = part.replace(/^\s*#{1,6} .*/, "").trim();
		return BULLET.test(text) ? listFacts(part, type, false) : datedFact(text, type);
	});
}

function claudeFact(frontMatter: string, body: string): Fact | undefined {
	const document = library("yaml").parseDocument(frontMatter, { schema: "failsafe" });
	const field = (key: string): string | undefined => {
		// A description with a colon in it is not YAML, and Claude Code writes those.
		const line = new RegExp(`^\\s*${key}:[^\\S\\n]*(.+)`, "im").exec(frontMatter)?.[1];
		const parsed = document.errors.length === 0 ? (document.get(key) ?? document.getIn(["metadata", key])) : undefined;
		return typeof parsed === "string" ? oneLine(parsed) : line?.trim();
	};
	const [name, description, kind] = [field("name"), field("description"), field("type")?.toLowerCase()];
	if (!name || !(description || kind)) return undefined;
	const type = kind === "user" ? "preference" : kind === "feedback" ? "workflow" : "effective-strategy";
	return { summary: description || name, detail: body.trim(), type, when: name.replace(/[_-]+/g, " ") };
}

/** Detects the format from the text. `isStore` marks a memory file of a known tool, whose paragraphs count too. */
export function readFacts(path: string, text: string, isStore: boolean): Fact[] {
	const source = printable(text);
	const name = basename(path).toLowerCase();
	const type = name === "user.md" ? "preference" : name === "failures.md" ? "common-error" : "workflow";
	const front = FRONT_MATTER.exec(source);
	const body = front && /^\s*\w+:/.test(front[1] ?? "") ? source.slice(front[0].length) : source;
	const single = front && claudeFact(front[1] ?? "", body);
	const orProse = isStore || name === "memory.md" || name === "user.md";
	const facts = single ? [single] : SEPARATOR.test(body) ? hermesFacts(body, type) : listFacts(body, type, orProse);
	// A line of Claude Code's index only points to a file, which is read by itself.
	const isPointer = (fact: Fact): boolean =>
		name === "memory.md" && /^\[[^\]]*\]\([^):]+\.md\)/.test(fact.bare ?? fact.summary);
	return facts.filter((fact) => fact.summary && !isPointer(fact));
}
