/** Settings never travel, but git can leave a conflict in config.json as in any file. It is merged key by key. */

import { isDeepStrictEqual } from "node:util";
import { Refusal } from "../base/errors.ts";
import { parseConfig, withKey } from "../base/settings.ts";
import type { Versions } from "./merge-text.ts";

function parseSettings(path: string, text: string): Record<string, unknown> {
	try {
		return parseConfig(path, text);
	} catch (cause) {
		const message = `One side of the conflict in ${path} is not valid JSON. Nothing was changed. Resolve it by hand.`;
		throw new Refusal(message, { cause });
	}
}

/** The result keeps our side's comments. */
export function mergeSettings(path: string, texts: Versions<string>): { text: string; notices: string[] } {
	const base = texts.isAncestor ? parseSettings(path, texts.base) : {};
	const [ours, theirs] = [parseSettings(path, texts.ours), parseSettings(path, texts.theirs)];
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
		if (value !== ours[key]) text = withKey(text, key, value);
	}
	return { text, notices };
}
