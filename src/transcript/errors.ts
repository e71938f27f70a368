/** Picks the lines of a command's output that say what went wrong, for the reviewer and for search. */

import { clip, takeWithin } from "../base/strings.ts";

const LINE_CHARACTERS = 240;
const HIDDEN_FAILURE =
	/^.{0,80}(?:\berror(?: TS\d+|\[E\d+\])|^\w*(?:Error|Exception): |^\W*FAIL(?:ED)?\b|^npm (?:ERR!|error)|: command not found).*/gm;
const TELLING =
	/\b(?:error|fail(?:ed|ure|s)?|fatal|exception|panic(?:ked)?|denied|refused|not found|no such|cannot|expected|received|timed out)\b|\w(?:error|exception)\b|\bERR_|[✖✗×]|错误|失败|エラー|失敗/i;
const CODE = /\b(?:[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+|E[A-Z]{4,}|[A-Z]\w+(?:Error|Exception))\b/;

/** A command that ends in `| tail` succeeds whatever it prints. These lines of its output are failures even so. */
export function failuresIn(output: string): string {
	return [...new Set(output.match(HIDDEN_FAILURE))].join("\n");
}

/** They keep their order. The first line with each code is taken first, so that fifty of one kind crowd out no other. */
export function tellingLines(output: string, budget: number): string {
	const longest = Math.min(LINE_CHARACTERS, budget);
	const lines = [...new Set(output.split("\n").map((line) => clip(line.trim(), longest)))];
	const byCode = Map.groupBy(lines, (line) => CODE.exec(line)?.[0]);
	const firstOfEachCode = [...byCode].flatMap(([code, same]) => (code ? same.slice(0, 1) : []));
	const telling = new Set([...firstOfEachCode, ...lines.filter((line) => TELLING.test(line))]);
	const kept = new Set(takeWithin([...telling], budget, (line) => line.length));
	return lines.filter((line) => kept.has(line)).join("\n");
}
