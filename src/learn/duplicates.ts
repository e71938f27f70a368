/** Whether two summaries are one lesson. In doubt they are two: a second entry costs little, a lost one more. */

import { hash, memoize } from "../base/text.ts";
import { subjectTerms, terms } from "../recall/terms.ts";
import { contradicts } from "./stance.ts";

/** The share of all subject terms that both must have. */
const REWORDED = 0.7;
const RESEMBLES = 0.5;
/** The word after these is a tool, also when it is as plain as `make`, `just` or `go`. */
const NAMED_TOOL =
	/(?<=\b(?:use|using|run|with|via) `?)(?:make|just|go|find|next|less|more|which|at|[a-z])\b(?! sure)/g;
const ORDER =
	/\b(?:before|after|up|down|on|off|above|below)\b(?= *(?:[,.;]|$))|\b(?:before|after)\b|之前|之后|以前|以后/g;

function plain(text: string): string {
	return text
		.normalize("NFKC")
		.toLowerCase()
		.replace(/[\s`"']+/g, " ")
		.replace(/[.!。 ]+$/, "")
		.trim();
}

function found(text: string, pattern: RegExp): Set<string> {
	return new Set(plain(text).match(pattern));
}

/** An import compares every new summary with every stored one. */
const subjectOf = memoize((summary) => subjectTerms(summary).union(found(summary, NAMED_TOOL)));

/** Each has something in the place where the other has something else. */
function swapped(a: Set<string>, b: Set<string>): boolean {
	return !a.isSubsetOf(b) && !b.isSubsetOf(a);
}

/** Another number, flag, order or side. */
export function differsInFact(a: string, b: string): boolean {
	const exact = /\d+(?:\.\d+)*|(?<![\w-])--?[a-z][\w-]*/g;
	const otherValues = found(a, exact).symmetricDifference(found(b, exact)).size > 0;
	return otherValues || swapped(found(a, ORDER), found(b, ORDER)) || contradicts(a, b);
}

function overlap(a: Set<string>, b: Set<string>): number {
	return a.intersection(b).size / Math.max(a.union(b).size, 1);
}

/** "Use A for B" and "Use B for A" have the same terms. */
function namesAnotherTool(a: string, b: string): boolean {
	const tool = (text: string): string | undefined => [...subjectTerms(/\buse ([^\s,]+)/i.exec(text)?.[1] ?? "")][0];
	const [first, second] = [tool(a), tool(b)];
	return first !== undefined && second !== undefined && first !== second;
}

export function isSameLesson(a: string, b: string): boolean {
	const [first, second] = [subjectOf(a), subjectOf(b)];
	if (first.size + second.size === 0) return plain(a) === plain(b);
	if (swapped(first, second) || overlap(first, second) < REWORDED) return false;
	// With so little subject, the plain words carry the lesson: "Add logs" is not "Remove logs".
	if (first.size < 3 && swapped(new Set(terms(a)), new Set(terms(b)))) return false;
	return !differsInFact(a, b) && !namesAnotherTool(a, b);
}

/** Looser, for what the user forgot: there the mistake to avoid is letting a rewording through. */
export function resembles(a: string, b: string): boolean {
	const [first, second] = [subjectOf(a), subjectOf(b)];
	const shared = first.intersection(second).size;
	const near =
		overlap(first, second) >= RESEMBLES || (shared >= 2 && shared >= 0.75 * Math.min(first.size, second.size));
	const [numbers, otherNumbers] = [found(a, /\d+/g), found(b, /\d+/g)];
	return plain(a) === plain(b) || (near && !contradicts(a, b) && !swapped(numbers, otherNumbers));
}

/** Stands for a purged summary. It survives a change of word order and word forms, and gives no words away. */
export function fingerprint(summary: string): string {
	return hash([...subjectOf(summary)].sort().join(" ") || plain(summary), 32);
}
