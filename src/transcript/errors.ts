/** Picks the lines of a command's output that say what went wrong, for the reviewer and for search. */

import { clip, takeWithin } from "../base/strings.ts";

const LINE_CHARACTERS = 240;
const HIDDEN_FAILURE =
	/^.{0,80}(?:\berror(?: TS\d+|\[E\d+\])|^\w*(?:Error|Exception): |^\W*FAIL(?:ED)?\b|^npm (?:ERR!|error)|: command not found).*/gm;
const TELLING =
	/\b(?:error|fail(?:ed|ure|s)?|fatal|exception|panic(?:ked)?|denied|refused|not found|no such|cannot|expected|received|timed out)\b|\w(?:error|exception)\b|\bERR_|[✖✗×]|错误|失败|エラー|失敗/i;
const CODE = /\b(?:[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+|E[A-Z]{4,}|[A-Z]\w+(?:Error|Exception))\b/;
const ONLY_PRINTS =
	/^\s*(?:$|#|(?:cd|cat|head|tail|[ef]?grep|rg|sed|awk|find|ls|wc|sort|uniq|cut|jq|echo|printf|true|git (?:diff|show|log|grep|blame|status))\b)/;

/** Whether a command that succeeded did work whose exit status was lost. If not, "Error:" in its output is only text. */
export function mayHideFailure(command: unknown): boolean {
	if (typeof command !== "string") return false;
	const unquoted = command.replace(/'[^']*'|"[^"]*"|\\\n/g, "").trim();
	const lost = unquoted.split(/[|;\n]/).slice(0, -1);
	return lost.flatMap((chain) => chain.split("&&")).some((part) => !ONLY_PRINTS.test(part));
}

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
