/**
 * Merges text as an ordered set of lines with a base: a line that either side added stays, and one that either side
 * removed goes. There are no conflicts, so if both sides rewrote a line, both new versions stay.
 */

import { joinParagraphs } from "../base/strings.ts";
import { splitLayout } from "../store/layout.ts";

export interface Versions<T> {
	base: T;
	ours: T;
	theirs: T;
	/** False if theirs may not have grown out of the base. What it lacks was then not removed. */
	isAncestor: boolean;
}

export function eachSide<T>(isAncestor: boolean, versionOf: (side: "base" | "ours" | "theirs") => T): Versions<T> {
	return { base: versionOf("base"), ours: versionOf("ours"), theirs: versionOf("theirs"), isAncestor };
}

function repeatedIn(versions: string[][]): Set<string> {
	const groups = versions.flatMap((lines) => [...Map.groupBy(lines, (line) => line)]);
	return new Set(["", ...groups.filter(([, copies]) => copies.length > 1).map(([line]) => line)]);
}

/** A line that repeats, such as a blank one or a code fence, is known by the last unique line above it. */
function keyed(lines: string[], repeated: Set<string>): Map<string, string> {
	const byKey = new Map<string, string>();
	let anchor = "";
	let distance = 0;
	for (const line of lines) {
		if (repeated.has(line)) distance++;
		else [anchor, distance] = [line, 0];
		byKey.set(`${anchor}\0${distance}\0${line}`, line);
	}
	return byKey;
}

/** `linesOf` gives the part of a version that is merged. */
function mergeLines<T>({ isAncestor, ...versions }: Versions<T>, linesOf: (version: T) => string[]): string[] {
	const lines = eachSide(isAncestor, (side) => linesOf(versions[side]));
	const repeated = repeatedIn([lines.base, lines.ours, lines.theirs]);
	const { base, ours, theirs } = eachSide(isAncestor, (side) => keyed(lines[side], repeated));
	const wasThere = (key: string): boolean => base.has(key) && (isAncestor || theirs.has(key));
	const orderIn = (side: Map<string, string>): string =>
		[...side.keys()].filter((key) => base.has(key) && ours.has(key) && theirs.has(key)).join("\n");
	const [leading, other] = orderIn(ours) === orderIn(base) ? [theirs, ours] : [ours, theirs];

	// The other side's new lines go above the next line that both have, so that two new passages do not interleave.
	const addedAbove = new Map<string, string[]>();
	let added: string[] = [];
	for (const [key, line] of other) {
		if (leading.has(key)) {
			addedAbove.set(key, added);
			added = [];
		} else if (!wasThere(key)) added.push(line);
	}
	const kept = [...leading].filter(([key]) => other.has(key) || !wasThere(key));
	return [...kept.flatMap(([key, line]) => [...(addedAbove.get(key) ?? []), line]), ...added];
}

export function mergeText(texts: Versions<string>): string {
	const lines = mergeLines(texts, (text) => (text ? text.split("\n") : []));
	return lines.join("\n").trimEnd();
}

/** The introduction is merged apart, because below an entry it would become part of that lesson. */
export function mergeLayout(layouts: Versions<string>): string {
	const labels = eachSide(layouts.isAncestor, (side) => splitLayout(layouts[side]));
	const introduction = mergeText(eachSide(layouts.isAncestor, (side) => labels[side][0] ?? ""));
	const rest = mergeLines(labels, (all) => all.slice(1));
	return joinParagraphs(introduction, rest);
}
