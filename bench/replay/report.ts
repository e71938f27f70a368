/** What a replay showed, as Markdown. */

import { clip, oneLine, sum } from "../../src/base/strings.ts";
import { isQuestion, scopeName } from "../../src/store/entry.ts";

const OPENING_WORDS = 8;
const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];
const spaced = (words) => ` ${words.join(" ")} `;
const number = (value) => value.toLocaleString("en");

/** Only the first review after a prompt counts, since a later one may merely recall it, or have its words by chance. */
function howRead({ text, digestsBefore }, digests) {
	const digest = spaced(wordsOf(digests[digestsBefore] ?? ""));
	const words = wordsOf(text);
	if (words.length === 0) return digests[digestsBefore]?.includes(text) ? "whole" : "unread";
	if (digest.includes(spaced(words))) return "whole";
	return digest.includes(spaced(words.slice(0, OPENING_WORDS))) ? "in part" : "unread";
}

function describeLesson(entry, { learnedAt, arrivals }) {
	const ways = [...Map.groupBy(arrivals, ({ way }) => way)].map(
		([way, times]) => `${way} at prompt ${times.map(({ prompt }) => prompt).join(", ")}`,
	);
	return [
		`- ${entry.summary} (${entry.id}, ${entry.file}, ${scopeName(entry)})`,
		`  - Learned after prompt ${learnedAt}.`,
		...(entry.check ? [`  - Check: ${JSON.stringify(entry.check)}`] : []),
		`  - ${ways.length > 0 ? `Reached the agent: ${ways.join("; ")}` : "It did not reach the agent"}.`,
	].join("\n");
}

export function report({ box, prompts, digests, requests, input, lessons }) {
	const sizes = digests.map((digest) => digest.length).sort((a, b) => a - b);
	const median = sizes.length > 0 ? (sizes[(sizes.length - 1) >> 1] + sizes[sizes.length >> 1]) / 2 : 0;
	const read = prompts.map((prompt, index) => ({ ...prompt, index, how: howRead(prompt, digests) }));
	const { whole = [], "in part": inPart = [], unread = [] } = Object.groupBy(read, ({ how }) => how);
	const failed = box.log.filter(({ outcome }) => outcome === "failed");
	const stored = [...box.store.live(), ...box.store.entries("ARCHIVE.md")];
	const entries = stored.filter(({ id, amends }) => lessons.has(id) && !amends);
	const questions = box.store.live().filter(isQuestion);
	const figures = {
		Prompts: prompts.length,
		"Prompts that a review read whole": whole.length,
		"Prompts that a review read in part": inPart.length,
		"Prompts that no review read": unread.length,
		Reviews: digests.length,
		"Reviews that failed": failed.length,
		Requests: requests,
		"Input characters, with system prompt and tools": input,
		"Digest characters, total": sum(sizes),
		"Digest characters, median": Math.round(median),
		Lessons: entries.length,
		Questions: questions.length,
	};
	const rows = Object.entries(figures).map(([name, value]) => `| ${name} | ${number(value)} |`);
	const sections = {
		"Prompts that no review read": unread.map(({ index, text }) => `- ${index + 1}: ${clip(oneLine(text), 100)}`),
		"Why reviews failed": [...new Set(failed.map(({ cause }) => `- ${cause}`))],
		Lessons: entries.map((entry) => describeLesson(entry, lessons.get(entry.id))),
		Questions: questions.map(
			({ summary, asks = ["approval"], doubt }) => `- ${summary} (${asks.join(", ")}: ${doubt})`,
		),
	};
	const lists = Object.entries(sections).filter(([, lines]) => lines.length > 0);
	return [
		["| Figure | Measured |", "|---|---|", ...rows].join("\n"),
		...lists.map(([title, lines]) => `## ${title}\n\n${lines.join("\n")}`),
	].join("\n\n");
}
