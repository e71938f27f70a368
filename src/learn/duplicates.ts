/** Whether two summaries are one lesson. In doubt they are two: a second entry costs little, a lost one more. */

import { memoize } from "../base/strings.ts";
import { subjectTerms, terms } from "../text/terms.ts";
import { contradicts } from "./stance.ts";

/** The share of all subject terms that both must have. */
const REWORDED = 0.7;
const RESEMBLES = 0.5;
const ALIKE = 0.8;
/** The word after these is a tool, also when it is as plain as `make`, `just` or `go`. */
const NAMED_TOOL =
	/(?<=\b(?:use|using|run|with|via) `?)(?:make|just|go|find|next|less|more|which|at|[a-z])\b(?! sure)/g;
const ORDER =
	/\b(?:before|after|up|down|on|off|above|below)\b(?= *(?:[,.;]|$))|\b(?:before|after)\b|之前|之后|以前|以后/g;

const RELATIONS = [/\bbefore\b/i, /\bafter\b/i, /\b(?:in|on)?to\b/i, /\bfrom\b/i];
const MORE = /\b(?:increase|raise|enable|add|allow|include|start|keep|show|more|higher|longer)\b/i;
const LESS = /\b(?:decrease|lower|reduce|disable|remove|deny|exclude|stop|drop|delete|hide|less|fewer|shorter)\b/i;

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

/** "Deploy the api before the worker" and "Deploy the worker before the api" have the same terms in other roles. */
function swapsRoles(a: string, b: string): boolean {
	return RELATIONS.some((relation) => {
		const [first, second] = [a, b].map((text) => [...subjectTerms(text.split(relation)[1] ?? "")][0]);
		if (!first || !second || first === second) return false;
		const precedes = (text: string, term: string): boolean => subjectTerms(text.split(relation)[0] ?? "").has(term);
		return precedes(a, second) || precedes(b, first);
	});
}

function directionOf(text: string): number {
	return Number(MORE.test(text)) - Number(LESS.test(text));
}

/** Another number, flag, order, direction or side. */
function differsInFact(a: string, b: string): boolean {
	const exact = /\d+(?:\.\d+)*|(?<![\w-])--?[a-z][\w-]*/g;
	const otherValues = found(a, exact).symmetricDifference(found(b, exact)).size > 0;
	return (
		otherValues ||
		swapped(found(a, ORDER), found(b, ORDER)) ||
		swapsRoles(a, b) ||
		directionOf(a) * directionOf(b) < 0 ||
		contradicts(a, b)
	);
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

/** What a summary names: code, and whatever follows "use", "with", "on" and the like. */
function namesIn(summary: string): Set<string> {
	const named = summary.match(
		/(?<=\b(?:use|using|run|with|via|on|in|to|from|into|against) (?:the |an? )?)\S+|`[^`]+`|\S+[_./]\w+|(?<=\w )[A-Z]\w+/g,
	);
	return subjectTerms(named?.join(" ") ?? "");
}

/** One thing is put in the place of another, and the rest is word for word the same. */
function isMinimalPair(a: string, b: string): boolean {
	const [first, second] = [new Set(terms(a)), new Set(terms(b))];
	return swapped(first, second) && first.symmetricDifference(second).size <= 2;
}

/** For summaries that a model of meaning finds this alike. It finds "enable" and "disable" alike too, hence the checks. */
export function isRewording(a: string, b: string, likeness: number): boolean {
	if (likeness < ALIKE || differsInFact(a, b) || namesAnotherTool(a, b) || isMinimalPair(a, b)) return false;
	return namesIn(a).isSubsetOf(subjectOf(b)) && namesIn(b).isSubsetOf(subjectOf(a));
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
