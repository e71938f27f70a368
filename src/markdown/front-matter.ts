import type { Document } from "yaml";
import { library } from "../base/package.ts";

const FRONT_MATTER = /^\s*---[^\S\n]*\n(.*?)(?<=\n)---[^\S\n]*(?:\n|$)/s;

/**
 * Pi's `parseFrontmatter` gives plain values and throws on a fault. We also need the text of faulty fields, the lines that
 * they take, and a document that keeps its comments through an edit. `head` is empty where there is no front matter.
 */
export function splitFrontMatter(source: string): { head: string; fields: Document; body: string } {
	const [head = "", yaml = ""] = FRONT_MATTER.exec(source) ?? [];
	return { head, fields: library("yaml").parseDocument(yaml), body: source.slice(head.length) };
}
