/** `/hindsight why` explains what the last prompt got. */

import { masked, safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import { CheckLog, describeCounts } from "../checks/log.ts";
import { itemIds } from "../recall/block.ts";
import type { Choice } from "../recall/choose.ts";
import { writeCheck } from "../store/check.ts";
import { termsOfToken, tokens } from "../text/terms.ts";
import { fileAndLine, label, listedHere } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";

const NEAR_MISSES = 3;
const WORDS = 8;

/** Names the words that matched as the prompt spelled them, not by their stems. */
function explain({ item, terms, relevance, similarity, leftOut }: Choice, prompt: string): string {
	const words = terms.map(
		(term) => (/^[ -~]+$/.test(term) && tokens(prompt).find((token) => termsOfToken(token).includes(term))) || term,
	);
	const matched = words.length > 0 ? `matched: ${[...new Set(words)].slice(0, WORDS).join(", ")}` : "no word in common";
	const lines = [
		`[${label(item)}] ${oneLine(item.summary)} (${item.id})`,
		`relevance ${relevance.toFixed(2)}, ${similarity === undefined ? "" : `meaning ${similarity.toFixed(2)}, `}${matched}`,
		leftOut,
	];
	return `  ${lines.filter(Boolean).join("\n    ")}`;
}

function why({ session, features }: Invocation): string {
	const { last } = features.injector;
	if (!session.switches.inject) return "Injection is off. See /hindsight config.";
	if (!last) return "There has been no prompt since this session was opened.";
	const { topic: prompt, choices, text, withResults, reminded } = masked(last);
	const shown = choices.filter((choice) => !choice.leftOut).map((choice) => explain(choice, prompt));
	const missed = choices.filter((choice) => choice.leftOut).slice(0, NEAR_MISSES);
	const standing = features.transcript.snapshot()?.text;
	const counts = new CheckLog(session.store).counts();
	const later = [...new Set(withResults.flatMap(itemIds))].map((id) => {
		const entry = [...session.catalog.entries(), ...listedHere(session)].find((candidate) => candidate.id === id);
		const check =
			entry?.check && `; its check ${writeCheck(masked(entry.check))} has ${describeCounts(counts.get(id))}`;
		const about = [id, entry && fileAndLine(entry, session)].filter(Boolean).join(", ");
		return `  ${oneLine(safeText(entry?.summary ?? "(forgotten since)"))} (${about})\n    came with a tool call${check ?? ""}`;
	});
	const again = [...new Map(reminded.map((rule) => [rule.id, rule])).values()].map((rule) => {
		const about = [rule.id, fileAndLine(rule, session)].filter(Boolean).join(", ");
		const distance = session.settings.remindAfterChars.toLocaleString("en");
		return `  ${oneLine(rule.summary)} (${about})\n    given again: you had repeated it, and it stood ${distance}+ characters back`;
	});
	const brought = [...shown, ...later, ...again];
	const nothing = standing || text ? "no lesson was added for its words." : "no lesson was injected.";
	// The reasons come last: in a terminal the end of a long answer is what stays in view.
	const sections = [
		standing && ["The model got, in the system prompt:", standing],
		text && ["The model got, with the prompt:", text],
		withResults.length > 0 && ["The model got, with tool results:", ...new Set(withResults)],
		[`For "${clip(oneLine(prompt), 100)}"`, ...(brought.length > 0 ? brought : [`  ${nothing}`])],
		missed.length > 0 && [
			"Near misses (a relevance of 1 is needed)",
			...missed.map((choice) => explain(choice, prompt)),
		],
	];
	return sections.flatMap((lines) => (lines ? lines.join("\n") : [])).join("\n\n");
}

export const WHY_COMMAND: Command = { name: "why", help: "What the last prompt got, and why", run: why };
