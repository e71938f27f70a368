/** Puts the results of a search into words. */

import { count, oneLine, present } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import { escapeTags } from "../recall/block.ts";
import { EXCERPTS_TAG } from "../transcript/turns.ts";
import { excerptOf, renderExcerpt } from "./excerpts.ts";
import type { Results } from "./past.ts";

const NAMED_FILES = 3;
/** An excerpt in less room than this says nothing, so one is left out instead. */
const LEAST_ROOM = 200;
const SHRINK = 0.9;

/** Sentences on what a search could not cover. */
export function remarksOn({ kind, hits, sessions, unread, backTo, skipped }: Results): string[] {
	const named = skipped.slice(0, NAMED_FILES).map(({ path, reason }) => `${path} (${reason})`);
	const more = skipped.length > NAMED_FILES ? ` and ${skipped.length - NAMED_FILES} more` : "";
	const reach = backTo ? `, back to ${localTime(backTo)}` : "";
	return present(
		kind === "reference" && hits.length === 0 && "That turn is in the context already, or its session is gone.",
		unread > 0 &&
			`Searched ${sessions} of ${count(sessions + unread, "session")}${reach}. Search again to go further back.`,
		skipped.length > 0 && oneLine(`Skipped ${named.join(", ")}${more}.`),
	);
}

export interface Layout {
	preface: string;
	budget: number;
	withFolder: boolean;
}

/** The excerpts as the model gets them. They shrink, and then grow fewer, until they fit the budget. */
export function renderRecord(
	results: Results,
	{ preface, budget, withFolder }: Layout,
): { found: number; text: string } {
	for (let found = results.hits.length; found > 0; found--) {
		for (let room = (budget - preface.length) / found; room >= LEAST_ROOM; room *= SHRINK) {
			const excerpts = results.hits
				.slice(0, found)
				.map((hit) => renderExcerpt(excerptOf(hit, results, room), withFolder));
			const text = `<${EXCERPTS_TAG}>\n${preface}\n\n${escapeTags(excerpts.join("\n\n"))}\n</${EXCERPTS_TAG}>`;
			if (text.length <= budget) return { found, text };
		}
	}
	return { found: 0, text: "" };
}
