/** The rules of an instruction file, and the checks that stand beside them as `<!-- check: … -->`. */

import { isDeepStrictEqual } from "node:util";
import { describe } from "../base/errors.ts";
import { lineEndOf, lineNumber } from "../base/files.ts";
import { memoize, oneLine, takeWithin, unicodeEscape } from "../base/strings.ts";
import { BULLET, fenceAfter, indentOf, LINE, STRUCK } from "../markdown/lines.ts";
import { type Check, requireReadsInside, toCheck, writeCheck } from "../store/check.ts";

/** An escape, inline code or a comment, whichever begins first. Word processors turn `--` into a dash. */
const INLINE = /\\.|(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<!(?:--|[–—])(.*?)(-->|[–—]>|$)/gs;
export const MAY_HAVE_CHECK = /<![-–—]+\s*check\s*:/i;
const QUOTED = /^(?:[ \t]*> ?)+/gm;
const HEADING_OR_ROW = /^\s*(?:#+\s|\|)/;
const CODE_INDENT = 4;

/** A paragraph, a heading, a table's row, a piece of code, or a list item without what is nested in it. */
export interface Rule {
	/** Its words, with no bullet and no comment. */
	text: string;
	/** The number of its first line, from 1. */
	line: number;
	start: number;
	end: number;
	/** For code, the indent of the line below it on which a comment would stand. */
	codeIndent?: number;
	/** Each comment has a check, or the reason why it has none. */
	checks: { line: number; check?: Check; fault?: string }[];
}

type Span = Omit<Rule, "text" | "checks">;

/** markdown/blocks.ts gives only the top level, and its parser costs more than a tool call should wait. */
function spansOf(source: string): Span[] {
	const spans: Span[] = [];
	let open: Span | undefined;
	let fence: string | undefined;
	let inComment = false;
	let margin = 0;
	for (const [at, { 1: whole = "", index: start }] of [...source.matchAll(LINE)].entries()) {
		const text = whole.replace(/^\uFEFF/, "").replace(QUOTED, "");
		const end = start + whole.trimEnd().length;
		const isWithin: boolean = inComment || fence !== undefined;
		const isIndented: boolean =
			!isWithin && indentOf(text) >= margin + CODE_INDENT && (!open || open.codeIndent !== undefined);
		inComment = !fence && !isIndented && (inComment || /^\s*<!--/.test(text)) && !text.includes("-->");
		if (!inComment && !isIndented) fence = fenceAfter(text, fence);
		if (!isWithin && /^[\s|:*_=-]*$/.test(text)) {
			open = undefined;
			continue;
		}
		const bullet = isWithin || isIndented ? undefined : BULLET.exec(text)?.[0];
		const isOneLine: boolean =
			!isWithin && !isIndented && (HEADING_OR_ROW.test(text) || (!open && /^\s*<!--.*-->\s*$/.test(text)));
		if (open && (isWithin || (!(bullet || isOneLine || fence) && isIndented === (open.codeIndent !== undefined))))
			open.end = end;
		else {
			margin = bullet ? indentOf(text) + bullet.trimStart().length : Math.min(margin, indentOf(text));
			open = { line: at + 1, start, end, ...((fence || isIndented) && { codeIndent: margin }) };
			spans.push(open);
		}
		if (isOneLine || (isWithin && !fence && open.codeIndent !== undefined)) open = undefined;
	}
	return spans;
}

function readCheck(text: string, isClosed: boolean): { check?: Check; fault?: string } {
	if (!isClosed) return { fault: 'The check\'s comment is not closed. End it with "-->".' };
	try {
		const check = toCheck(text.replace(/[‘’]/g, "'"));
		requireReadsInside(check);
		return { check };
	} catch (error) {
		return { fault: describe(error) };
	}
}

function ruleAt(source: string, span: Span): Rule {
	const written = source.slice(span.start, span.end).replace(QUOTED, "");
	if (span.codeIndent !== undefined)
		return { ...span, text: written.replace(/^[ \t]*[`~]{3}.*/gm, "").trim(), checks: [] };
	const checks: Rule["checks"] = [];
	let [line, counted] = [span.line, 0];
	const words = written.replace(INLINE, (all, _ticks, comment: string | undefined, closer: string, at: number) => {
		[line, counted] = [line + lineNumber(written.slice(counted), at - counted) - 1, at];
		const check = /^\s*check\s*:(.*)/is.exec(comment ?? "")?.[1];
		if (check !== undefined) checks.push({ line, ...readCheck(check, closer !== "") });
		return comment === undefined ? all : "";
	});
	const unmarked = words.trim().replace(/^#+\s|^\||\|$/g, "");
	return { ...span, text: unmarked.replace(BULLET, "").trim(), checks };
}

function touch(source: string, first?: Rule, second?: Rule): boolean {
	return Boolean(first && second && /^[ \t]*(?:\r\n?|\n)$/.test(source.slice(first.end, second.start)));
}

/** A comment with no words around it belongs to the rule above, unless it touches only the one below, or opens a section. */
export const rulesOf: (source: string) => readonly Rule[] = memoize((source) => {
	const rules = spansOf(source).map((span) => ruleAt(source, span));
	let above: Rule | undefined;
	for (const [at, rule] of rules.entries()) {
		const below = rules[at + 1];
		if (rule.text) above = rule;
		else if (above && ((touch(source, above, rule) && source[above.start] !== "#") || !touch(source, rule, below)))
			above.checks.push(...rule.checks);
		else below?.checks.push(...rule.checks);
	}
	return rules.map((rule) => ({ ...rule, text: rule.text.replace(STRUCK, "").trim() })).filter(({ text }) => text);
});

/** A fence, a bullet or a number, a comment, and the target of a link. */
const LAYOUT =
	/^[ \t]*[`~]{3}.*|^[ \t>#]*(?:[-*+•] +(?:\[[ xX]\])?|\d+[.)] |\d+、)|<!--(?:(?!<!--)[\s\S])*?-->|\]\([^()\s]*\)/gm;
const STOP = /(?<=\S)[.:;!]{1,3}(?=[\s*_`|]|$)|。/g;
/** A Chinese or Japanese character, a word, or a sign that is not Markdown's. */
const TOKEN = /[\u3040-\u9fff]|[^\u3040-\u9fff\s!-/:-@[-`{-~‘’“”]+|[^\s*_`|#>[\]\\'"‘’“”]/g;

/** Evens out wrapping, case, emphasis, links, bullets, the style of quotes and the stops after words. */
export const plainWords: (text: string) => string = memoize(
	(text) =>
		oneLine(text.replace(LAYOUT, "")).normalize("NFKC").toLowerCase().replace(STOP, "").match(TOKEN)?.join(" ") ?? "",
);

/** The rule that says just this, as a whole or in its first line. */
export function findWholeRule(source: string, sentence: string): Rule | undefined {
	const wanted = plainWords(sentence);
	const [rules, firstLine] = [wanted ? rulesOf(source) : [], (text: string): string => text.replace(/[\r\n].*/s, "")];
	return (
		rules.find(({ text }) => plainWords(text) === wanted) ??
		rules.find(({ text }) => plainWords(firstLine(text)) === wanted)
	);
}

/** The words of each rule, and of the whole file. Every tool call looks for each tied sentence in them. */
const wordsOfRules = memoize((source) => {
	const texts = rulesOf(source).map(({ text }) => ` ${plainWords(text)}`);
	return { texts, all: `${texts.join("")} ` };
});

/** The rule that is the quote, or else the first in which it stands. A quote across several gives the last of them. */
export function findRule(source: string, quote: string): Rule | undefined {
	const [whole, wanted, rules] = [findWholeRule(source, quote), plainWords(quote), rulesOf(source)];
	if (whole || !wanted) return whole;
	const { texts, all } = wordsOfRules(source);
	const at = all.indexOf(` ${wanted} `);
	return at === -1 ? undefined : rules[takeWithin(texts, at + wanted.length, (text) => text.length).length];
}

/** What could end the comment, a table's cell or a tag is written as an escape, which only a quoted pattern can need. */
function commentFor(check: Check): string {
	return `<!-- check: ${writeCheck(check).replace(/[<|`‘’]|(?<=[-!–—])>/g, unicodeEscape)} -->`;
}

/** The file with the check beside the rule in which the quote stands. No other character changes. */
export function withCheck(source: string, quote: string, check: Check): string {
	const rule = findRule(source, quote);
	if (!rule) throw new Error(`"${oneLine(quote)}" is no longer in the file. Run /reload, and try again.`);
	if (rule.checks.some((other) => isDeepStrictEqual(other.check, toCheck(check)))) return source;
	const written = source.slice(rule.start, rule.end);
	const at = rule.start + (/^[\s>]*\|.*\|$/.test(written) ? written.slice(0, -1).trimEnd() : written).length;
	const gap = rule.codeIndent === undefined ? " " : lineEndOf(source) + " ".repeat(rule.codeIndent);
	return source.slice(0, at) + gap + commentFor(check) + source.slice(at);
}
