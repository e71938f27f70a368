/** Makes one lesson of two, by a rule for each key. Confirming, replacing, tidy and sync all merge this way. */

import { isDeepStrictEqual } from "node:util";
import { pick } from "../base/objects.ts";
import type { Check } from "../store/check.ts";
import { type Content, ERROR_SEPARATOR } from "../store/entry.ts";
import { splitList } from "../store/fields.ts";

const QUOTES_LIMIT = 500;

/** The keys that bring a lesson up, and say nothing themselves. */
export const CUES = ["tags", "when", "files", "error"] as const;
export const COUNTS = ["helped", "misled", "ignored", "repeated"] as const;

function union(...lists: (string[] | undefined)[]): string[] | undefined {
	const items = [...new Set(lists.flatMap((list) => list ?? []))];
	return items.length > 0 ? items : undefined;
}

export function latest(times: (string | undefined)[]): string | undefined {
	return times
		.filter((time) => time !== undefined)
		.sort((a, b) => Date.parse(a) - Date.parse(b))
		.at(-1);
}

export function joinQuotes(older: string | undefined, newer: string): string {
	if (older?.includes(newer)) return older;
	const both = `${older} … ${newer}`;
	return older && both.length <= QUOTES_LIMIT ? both : newer;
}

/** One check that holds all that either does. Undefined if their conditions differ, or one leaves out other files. */
export function joinChecks(a: Check, b: Check): Check | undefined {
	const kind = a.run ? "run" : "edit";
	const conditions = (check: Check): Check => ({ ...check, [kind]: check[kind]?.filter((item) => item[0] === "!") });
	return isDeepStrictEqual(conditions(a), conditions(b)) ? { ...a, [kind]: union(a[kind], b[kind]) } : undefined;
}

export function holdsAllOf(check: Check | undefined, other: Check | undefined): boolean {
	return !other || (check !== undefined && isDeepStrictEqual(joinChecks(check, other), check));
}

/** A lesson has one check, so two whose checks cannot be joined stay apart. */
export function canMerge(a: Content, b: Content): boolean {
	return !a.check || !b.check || joinChecks(a.check, b.check) !== undefined;
}

function taughtQuote({ quote, unconfirmed }: Content): string | undefined {
	return unconfirmed ? undefined : quote;
}

const total = (key: (typeof COUNTS)[number]) => (kept: Content, other: Content) =>
	(kept[key] ?? 0) + (other[key] ?? 0) || undefined;

/** A key that has no rule here, such as the summary or the project, stays as `kept` has it. */
const RULES: { [Key in keyof Content]?: (kept: Content, other: Content) => Content[Key] } = {
	detail: (kept, other) => kept.detail || other.detail,
	tags: (kept, other) => union(kept.tags, other.tags) ?? [],
	files: (kept, other) => union(kept.files, other.files),
	when: (...both) => union(...both.map(({ when = "" }) => splitList(when, /,/)))?.join(", "),
	error: (...both) => union(...both.map(({ error }) => error?.split(ERROR_SEPARATOR)))?.join(ERROR_SEPARATOR),
	check: ({ check }, other) => (check && other.check && joinChecks(check, other.check)) ?? check ?? other.check,
	disarmed: (...both) =>
		both.some(({ check, disarmed }) => check && !disarmed) ? undefined : anyHas("disarmed", both),
	enforced: (...both) => anyHas("enforced", both),
	watched: (...both) => anyHas("watched", both),
	pinned: (...both) => anyHas("pinned", both),
	quote(kept, other) {
		const quote = taughtQuote(other);
		return quote ? joinQuotes(taughtQuote(kept), quote) : kept.quote;
	},
	unconfirmed: (kept, other) => (taughtQuote(other) ? undefined : kept.unconfirmed),
	confidence: (kept, other) => Math.max(kept.confidence, other.confidence),
	applied: (kept, other) => latest([kept.applied, other.applied]),
	...Object.fromEntries(COUNTS.map((key) => [key, total(key)])),
};

function anyHas(key: "disarmed" | "enforced" | "watched" | "pinned", lessons: Content[]): true | undefined {
	return lessons.some((lesson) => lesson[key]) || undefined;
}

/** The values that `kept` has once `other` is merged into it, for these keys or for all. */
export function merged(kept: Content, other: Content, keys?: readonly (keyof Content)[]): Partial<Content> {
	const all: Partial<Content> = Object.fromEntries(
		Object.entries(RULES).map(([key, rule]) => [key, rule(kept, other)]),
	);
	return keys ? pick(all, keys) : all;
}
