/** What a reviewer is given of the instruction files, and how its quotes from them are looked up. */

import { clip, oneLine, takeWithin } from "../base/strings.ts";
import { findRule, type Rule, rulesOf } from "../instructions/rules.ts";
import { findQuote } from "../learn/quote.ts";
import { nearestTo } from "../text/relevance.ts";

/** How many characters of the instructions any job holds. */
export const INSTRUCTIONS_LIMIT = 100_000;
const RULE_LIMIT = 600;
/** Far below what injection asks: an objection may share only a word or two with its rule. */
const NEAR_ENOUGH = { least: 0.5, each: 6 };

/** The rules that are nearest to the subjects and fit the limit, in the order of the file. A short file is given whole. */
export function rulesNear(source: string, subjects: string[], limit: number): string {
	if (source.length <= limit) return source;
	const rules = rulesOf(source).filter(({ start }) => source[start] !== "#");
	const ranked = nearestTo(subjects, rules, ({ text }) => ({ title: text }), NEAR_ENOUGH);
	// An item such as "git add -A" means nothing without the line that opens its list.
	const withLead = (rule: Rule): Rule[] => {
		const lead = rules.findLast(({ start, text }) => start < rule.start && /[:：]\W*$/.test(text));
		return lead && !/\n\s*\n/.test(source.slice(lead.end, rule.start).trimStart()) ? [lead, rule] : [rule];
	};
	const written = ({ start, end }: Rule): string => clip(source.slice(start, end), RULE_LIMIT);
	const nearest = [...new Set(ranked.flatMap(withLead))];
	return takeWithin(nearest, limit, (rule) => written(rule).length + 1)
		.sort((a, b) => a.start - b.start)
		.map(written)
		.join("\n");
}

/** Widens a quote to its sentence, so that "push to main" cannot be cut out of "never push to main". */
export function sentenceIn(source: string, quote: string): string | undefined {
	const rule = findRule(source, quote);
	if (!rule) return undefined;
	const sentence = findQuote(quote, [{ text: rule.text, at: 0 }])?.text;
	if (sentence && findRule(source, sentence) === rule) return sentence;
	if (findRule(rule.text, quote)) return oneLine(rule.text);
	// A quote across several items has to be found again as one line, where a bullet or a fence would count as a word.
	const items = rulesOf(quote).map(({ text }) => text);
	return oneLine(items.join(" "));
}
