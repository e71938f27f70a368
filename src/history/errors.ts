/** Picks the lines of a failure that someone would later search for. They are kept whole and in their order. */

import { clip, takeWithin } from "../base/strings.ts";
import { HIDDEN_FAILURE } from "../review/steps.ts";

const SHORT_ERROR = 400;
const ERROR_CHARACTERS = 1200;
const LINE_CHARACTERS = 240;
const CLOSING_LINES = 4;
const TELLING =
	/\b(?:error|fail(?:ed|ure|s)?|fatal|exception|panic(?:ked)?|denied|refused|not found|no such|cannot|expected|received|timed out)\b|\w(?:error|exception)\b|\bERR_|[✖✗×]|错误|失败|エラー|失敗/i;
const CODE = /\b(?:[A-Z]{1,4}\d{3,5}|ERR_[A-Z_]+|E[A-Z]{4,}|[A-Z]\w+(?:Error|Exception))\b/;

/** Whether a command that succeeded printed a failure, as one that ends in `| tail` can. */
export function hasFailure(output: string): boolean {
	return output.search(HIDDEN_FAILURE) !== -1;
}

/** The first line with each error code goes first, so that fifty errors of one kind do not crowd out another. */
export function tellingLines(output: string): string {
	if (output.length <= SHORT_ERROR) return output;
	const lines = [...new Set(output.split("\n").map((line) => clip(line.trim(), LINE_CHARACTERS)))].filter(Boolean);
	const byCode = Map.groupBy(lines, (line) => CODE.exec(line)?.[0]);
	const firstOfEachCode = [...byCode].flatMap(([code, same]) => (code ? same.slice(0, 1) : []));
	const telling = new Set([...firstOfEachCode, ...lines.filter((line) => TELLING.test(line))]);
	if (telling.size === 0) return lines.slice(-CLOSING_LINES).join("\n");
	const kept = new Set(takeWithin([...telling], ERROR_CHARACTERS, (line) => line.length));
	return lines.filter((line) => kept.has(line)).join("\n");
}
