/**
 * PROJECTS.md: what the user has said about the names of projects. Each statement is one line that needs no other, so
 * two copies of the file can be merged as sets of lines. All other lines are the user's own text.
 */

import { lineEndOf } from "../base/files.ts";
import { normaliseProjectName } from "../base/remotes.ts";

export const LINKS_FILE = "PROJECTS.md";

export interface Link {
	/** `link` says that two names are one project. `apart` says that they are not, and wins. */
	kind: "link" | "apart";
	/** Sorted, so that every machine writes the same line. */
	names: [string, string];
}

export interface LinkChange {
	added: Link[];
	removed: Link[];
}

const STATEMENT = /^\s*(?:[-*+•–]\s*|\d+[.)]\s*)?(link|apart)\s*:(.*)$/i;
const LINE = /[^\r\n]*(?:\r\n?|\n|$)/g;

export function makeLink(kind: Link["kind"], one: string, other: string): Link {
	return { kind, names: one < other ? [one, other] : [other, one] };
}

function lineOf({ kind, names }: Link): string {
	return `- ${kind}: ${names.join(" | ")}`;
}

/** A name as it is typed or pasted. */
export function readName(text: string): string {
	return normaliseProjectName(text.trim().replace(/^[`"'“‘<]\s*|\s*[`"'”’>]$/g, ""));
}

function parseLine(line: string): Link | "faulty" | undefined {
	const [, kind, rest = ""] = STATEMENT.exec(line.trimEnd()) ?? [];
	if (!kind) return undefined;
	const [one, other, ...more] = rest.split("|").map(readName);
	if (!one || !other || more.length > 0) return "faulty";
	return makeLink(kind.toLowerCase() === "link" ? "link" : "apart", one, other);
}

/** `faulty` has the numbers of the lines that begin like a statement and are none. */
export function parseLinks(text: string): { links: Link[]; faulty: number[] } {
	const lines = text.split(/\r\n?|\n/).map(parseLine);
	return {
		links: lines.filter((line) => typeof line === "object"),
		faulty: lines.flatMap((line, index) => (line === "faulty" ? index + 1 : [])),
	};
}

export function applyLinks(text: string, { added, removed }: LinkChange): string {
	const gone = new Set(removed.map(lineOf));
	const kept = text.replace(LINE, (line) => {
		const link = parseLine(line);
		return typeof link === "object" && gone.has(lineOf(link)) ? "" : line;
	});
	const present = new Set(parseLinks(kept).links.map(lineOf));
	const lines = added.map(lineOf).filter((line) => !present.has(line));
	if (lines.length === 0) return kept;
	const end = lineEndOf(text);
	return `${kept}${/[^\r\n]$/.test(kept) ? end : ""}${lines.join(end)}${end}`;
}

/** The names that statements of this kind pair with any of `names`. */
export function partners(links: readonly Link[], kind: Link["kind"], names: readonly string[]): string[] {
	return links
		.filter((link) => link.kind === kind)
		.flatMap(({ names: [one, other] }) => [
			...(names.includes(one) ? [other] : []),
			...(names.includes(other) ? [one] : []),
		]);
}

/** `names` and all that links lead to from them, without passing through a name that is `barred`. */
export function linkedNames(links: readonly Link[], names: readonly string[], barred: readonly string[]): string[] {
	const neighbours = Map.groupBy(
		links.filter(({ kind }) => kind === "link").flatMap(({ names: pair }) => [pair, pair.toReversed()]),
		([from]) => from,
	);
	const found = new Set(names.filter((name) => !barred.includes(name)));
	for (const name of found) {
		for (const [, next = ""] of neighbours.get(name) ?? []) if (!barred.includes(next)) found.add(next);
	}
	return [...found];
}
