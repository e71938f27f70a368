/** `/hindsight why` explains what the last prompt got. */

import { masked } from "../base/secrets.ts";
import { clip, count, joinLines, joinParagraphs, oneLine, present } from "../base/strings.ts";
import { CheckLog, describeCounts } from "../checks/log.ts";
import { itemIds } from "../recall/block.ts";
import type { Choice } from "../recall/choose.ts";
import { writeCheck } from "../store/check.ts";
import { termsOfToken, tokens } from "../text/terms.ts";
import { fileAndLine, listedHere, ruleLine } from "./describe.ts";
import type { Answer, Command, Invocation } from "./invocation.ts";

const NEAR_MISSES = 3;
const WORDS = 8;

/** Names the words that matched as the prompt spelled them, not by their stems. */
function explain({ item, terms, relevance, similarity, leftOut }: Choice, prompt: string): string {
	const words = terms.map(
		(term) => (/^[ -~]+$/.test(term) && tokens(prompt).find((token) => termsOfToken(token).includes(term))) || term,
	);
	const matched = words.length > 0 ? `matched: ${[...new Set(words)].slice(0, WORDS).join(", ")}` : "no word in common";
	const meaning = similarity !== undefined && `meaning ${similarity.toFixed(2)}`;
	const figures = present(`relevance ${relevance.toFixed(2)}`, meaning, matched).join(", ");
	return `  ${present(ruleLine(item), figures, leftOut).join("\n    ")}`;
}

function why({ session, features }: Invocation): Answer {
	const { last } = features.injector;
	if (!session.switches.inject) return "Pi is shown no lessons here. See /hindsight config.";
	if (!last) return "There has been no prompt since this session was opened.";
	const { topic: prompt, choices, text, withResults, reminded } = masked(last);
	const chosen = choices.filter((choice) => !choice.leftOut);
	const standing = itemIds(features.transcript.snapshot()?.text ?? "").length;
	const counts = new CheckLog(session.store).counts();
	const known = [...session.catalog.entries(), ...listedHere(session), ...reminded];
	const reasonFor = (id: string): string => {
		const distance = session.settings.remindAfterChars.toLocaleString("en");
		if (reminded.some((rule) => rule.id === id))
			return `given again: you had repeated it, and it stood ${distance}+ characters back`;
		return itemIds(text).includes(id) ? "came with the prompt, as it is new or changed" : "came with a tool call";
	};
	const ids = new Set([...[text, ...withResults].flatMap(itemIds), ...reminded.map(({ id }) => id)]);
	const others = [...ids.difference(new Set(chosen.map(({ item }) => item.id)))].map((id) => {
		const entry = known.find((candidate) => candidate.id === id);
		if (!entry) return `  ${id}, which no longer applies`;
		const check = entry.check && `its check ${writeCheck(masked(entry.check))}: ${describeCounts(counts.get(id))}`;
		return `  ${present(ruleLine(entry, fileAndLine(entry, session)), reasonFor(id), check).join("\n    ")}`;
	});
	const missed = choices.filter(({ leftOut, item }) => leftOut && !ids.has(item.id)).slice(0, NEAR_MISSES);
	const explained = (some: Choice[]): string[] => some.map((choice) => explain(choice, prompt));
	const verbatim = joinParagraphs(
		standing > 0 && `Pi's system prompt lists ${count(standing, "lesson")}, whatever you ask.`,
		`For "${clip(oneLine(prompt), 70)}"\n${joinLines(explained(chosen), others) || "  no lesson was added."}`,
		missed.length > 0 && joinLines("Near misses (a relevance of 1 is needed)", explained(missed)),
	);
	return { verbatim };
}

export const WHY_COMMAND: Command = { name: "why", help: "What the last prompt got, and why", run: why };
