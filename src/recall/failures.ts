/** Whether a failing tool's output is the error that a lesson answers. */

import { cached } from "../base/objects.ts";
import { clipMiddle, printable } from "../base/strings.ts";
import { type Entry, ERROR_SEPARATOR } from "../store/entry.ts";
import { isWeak, terms } from "../text/terms.ts";

const MAX_OUTPUT = 40_000;
/** An error may wrap or be split over this many lines. */
const WINDOW = 4;
/** One term in this many may differ, such as the name of a variable. */
const TERMS_PER_MISS = 7;
const ERROR_CODE = /\b(?:[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+|E(?:ADDR|CONN|ACCES|NO|MFILE|PERM|RESOLVE|BUSY|PIPE)[A-Z]*)\b/g;
/** Nearly every failure has these terms, so they identify none. */
const BOILERPLATE: ReadonlySet<string> = new Set(
	terms("exit exited status test tests build fatal exception warning err npm"),
);

/** Takes out what differs between two occurrences of one error: places, counts, times and hashes. */
function withoutVariableParts(line: string): string {
	return line
		.replace(/\S+/g, (word) => {
			// A quoted file is what the error is about. Any other path is where it happened.
			const quoted = /^["'`‘“]/.test(word);
			const isPath = /^[("'`]?(?:[/~]|\.\.?\/|[A-Z]:\\|\w+:\/\/)|[/\\].*\.\w|\.[a-z]{1,4}[:(]\d/.test(
				word.slice(0, 300),
			);
			if (!isPath) return word;
			return quoted && !/\bFile "/.test(line) ? (word.split(/[/\\]/).at(-1) ?? "").replace(/:\d.*/, "") : "";
		})
		.replace(/\b(?=[a-f]{0,63}\d)[a-f\d]{7,64}(?:-[a-f\d]{4,12}){0,4}\b|\b0x[a-f\d]+/gi, " ")
		.replace(
			/(?<!\b(?:code|status|port|errno|error|http)[: ]{1,2}|[a-z:]:|\.\d{1,3}:)\b\d[\d.]*(?:ms|s|[kmg]i?b)?\b/gi,
			" ",
		);
}

/** A lesson's signatures are its `error`, or else the messages and codes that its text quotes. */
function signaturesOf(entry: Entry): string[] {
	if (entry.error) return entry.error.split(ERROR_SEPARATOR);
	if (entry.type !== "common-error") return [];
	const quoted = [...`${entry.summary}\n${entry.detail}`.matchAll(/["“]([^"”\n]{12,200})["”]/g)].map(
		(match) => match[1] ?? "",
	);
	return [...quoted.filter((text) => terms(text).length >= 3), ...(entry.summary.match(ERROR_CODE) ?? [])];
}

const signatureCache = new WeakMap<Entry, string[][]>();

function signatureTerms(entry: Entry): string[][] {
	return cached(signatureCache, entry, () =>
		signaturesOf(entry)
			.map((signature) => [...new Set(terms(withoutVariableParts(printable(signature))))])
			.filter((found) => found.some((term) => !isWeak(term) && !BOILERPLATE.has(term))),
	);
}

/** The lessons that answer this output, the most specific first. */
export function answersTo(output: string, entries: readonly Entry[]): Entry[] {
	const lines = printable(clipMiddle(output, MAX_OUTPUT))
		.split("\n")
		.map((line) => new Set(terms(withoutVariableParts(line))))
		.filter((line) => line.size > 0);
	const anywhere = new Set(lines.flatMap((line) => [...line]));

	const holds = (signature: string[], has: (term: string) => boolean): boolean => {
		const missing = signature.filter((term) => !has(term));
		return missing.length <= Math.floor(signature.length / TERMS_PER_MISS) && !missing.some((term) => /\d/.test(term));
	};
	const occurs = (signature: string[]): boolean => {
		// Two or three words on neighbouring lines are as likely to be chance.
		const span = signature.length > 3 ? WINDOW : 1;
		return (
			holds(signature, (term) => anywhere.has(term)) &&
			lines.some((_, at) => holds(signature, (term) => lines.slice(at, at + span).some((line) => line.has(term))))
		);
	};
	return entries
		.map((entry) => ({ entry, size: signatureTerms(entry).find(occurs)?.length ?? 0 }))
		.filter(({ size }) => size > 0)
		.sort((a, b) => b.size - a.size || b.entry.confidence - a.entry.confidence)
		.map(({ entry }) => entry);
}
