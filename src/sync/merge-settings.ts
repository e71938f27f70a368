/** Settings never travel, but git can leave a conflict in config.json as in any file. It is merged key by key. */

import { isDeepStrictEqual } from "node:util";
import type { ParseError } from "jsonc-parser";
import { Refusal } from "../base/errors.ts";
import { library } from "../base/package.ts";

function parseSettings(path: string, text: string): Record<string, unknown> {
	const errors: ParseError[] = [];
	const value =
		library("jsonc-parser").parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
	if (errors.length === 0 && typeof value === "object" && !Array.isArray(value)) return value;
	throw new Refusal(`One side of the conflict in ${path} is not valid JSON. Nothing was changed. Resolve it by hand.`);
}

/** The result keeps our side's comments. `base` is empty where it is not known. */
export function mergeSettings(
	path: string,
	texts: { base: string; ours: string; theirs: string },
): { text: string; notices: string[] } {
	const { applyEdits, modify } = library("jsonc-parser");
	const base = parseSettings(path, texts.base);
	const ours = parseSettings(path, texts.ours);
	const theirs = parseSettings(path, texts.theirs);
	const notices: string[] = [];
	const merge = (key: string): unknown => {
		const [old, mine, other] = [base[key], ours[key], theirs[key]];
		if (isDeepStrictEqual(mine, other) || isDeepStrictEqual(old, other)) return mine;
		if (isDeepStrictEqual(old, mine)) return other;
		if (Array.isArray(mine) && Array.isArray(other)) return [...new Set([...mine, ...other])];
		notices.push(
			`Both sides set ${key}. It is now ${JSON.stringify(mine) ?? "the default"}, not ${JSON.stringify(other) ?? "the default"}.`,
		);
		return mine;
	};
	let text = texts.ours;
	for (const key of Object.keys({ ...ours, ...theirs })) {
		const value = merge(key);
		if (value !== ours[key]) text = applyEdits(text, modify(text, [key], value, { formattingOptions: {} }));
	}
	return { text, notices };
}
