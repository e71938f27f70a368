/** The reviewer's tools for the lessons that are stored already. */

import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { percent } from "../../base/strings.ts";
import { VERDICTS } from "../../learn/confidence.ts";
import type { Learned } from "../../learn/learner.ts";
import { rate } from "../../learn/rating.ts";
import { retireLesson } from "../../learn/removing.ts";
import { attemptSave, fieldParameters, type SaveAttempt } from "../../tools/learn-pattern.ts";
import { lessonId, list, oneOf, optional, text } from "../../tools/parameters.ts";
import { described, tool } from "../../tools/tool.ts";
import type { Reviewer } from "./reviewer.ts";

export function lessonTools(reviewer: Reviewer, onSave: (attempt: SaveAttempt) => void): ToolDefinition[] {
	const anyText = optional(text());
	return [
		tool({
			name: "amend_lesson",
			parameters: {
				id: lessonId(),
				reason: text(),
				summary: anyText,
				detail: anyText,
				...fieldParameters(),
				check: anyText,
			},
			async run(amendment) {
				const save = (): Promise<Learned> => reviewer.amend(amendment);
				const { entry, question, caveats } = await attemptSave(`a change to ${amendment.id}`, save, onSave);
				const outcome = question ? "The user will be asked." : `Amended ${entry.id}.`;
				return [outcome, ...caveats.map(({ forModel }) => forModel)].join(" ");
			},
		}),
		tool({
			name: "retire_lesson",
			parameters: { id: lessonId(), reason: text(), quote: optional(text(described("forget quote"))) },
			run: (request) => retireLesson(request, reviewer.contextFor("learning")),
		}),
		tool({
			name: "rate_pattern",
			parameters: {
				id: { ...lessonId(), aliases: ["patternId", "pattern"] },
				verdict: { ...oneOf(VERDICTS, { letters: 4 }), aliases: ["rating"] },
				reason: anyText,
			},
			async run({ id, verdict, reason }) {
				const entry = await rate(id, verdict, reason, reviewer.contextFor("rating"));
				return `${entry.id} is at ${percent(entry.confidence)}.`;
			},
		}),
		tool({
			name: "propose_change",
			parameters: {
				action: oneOf(["merge", "retire", "check"]),
				ids: list(),
				reason: text(),
				summary: optional(text(described("summary"))),
				detail: optional(text(described("detail"))),
				check: optional(text(described("check"))),
			},
			async run(tidying) {
				await reviewer.propose(tidying);
				return "The user will be asked.";
			},
		}),
	];
}
