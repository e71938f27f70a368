/** The reviewer's tools for a lesson that is stored already. */

import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Amendment } from "../learn/amending.ts";
import type { LearningContext } from "../learn/context.ts";
import type { Learned } from "../learn/learner.ts";
import { retireLesson } from "../learn/removing.ts";
import { asCheckText, asId, asText, described, textResult, tidyArguments, toolText } from "./common.ts";
import { attemptSave, fieldParameters, givenFields, type SaveAttempt } from "./learn-pattern.ts";

export function amendLessonTool(
	amend: (amendment: Amendment) => Promise<Learned>,
	onAttempt: (attempt: SaveAttempt) => void,
): ToolDefinition {
	const text = Type.Optional(Type.String());
	return defineTool({
		name: "amend_lesson",
		label: "Amend lesson",
		description: toolText("amend_lesson"),
		parameters: Type.Object({
			id: Type.String(),
			reason: Type.String(),
			summary: text,
			detail: text,
			...fieldParameters(),
			check: text,
		}),
		prepareArguments(raw) {
			const given = tidyArguments(raw);
			const named = {
				summary: asText(given.summary),
				detail: asText(given.detail),
				check: asCheckText(given.check),
				...givenFields(given),
			};
			return JSON.parse(JSON.stringify({ ...named, id: asId(given.id) ?? "", reason: asText(given.reason) ?? "" }));
		},
		async execute(_id, amendment) {
			const save = (): Promise<Learned> => amend(amendment as Amendment);
			const { entry, question, caveats } = await attemptSave(`a change to ${amendment.id}`, save, onAttempt);
			const outcome = question ? "The user will be asked." : `Amended ${entry.id}.`;
			return textResult([outcome, ...caveats.map(({ forModel }) => forModel)].join(" "));
		},
	});
}

export function retireLessonTool(context: () => LearningContext): ToolDefinition {
	return defineTool({
		name: "retire_lesson",
		label: "Retire lesson",
		description: toolText("retire_lesson"),
		parameters: Type.Object({
			id: Type.String(),
			reason: Type.String(),
			quote: Type.Optional(Type.String(described("forget quote"))),
		}),
		async execute(_id, request) {
			return textResult(await retireLesson({ ...request, id: asId(request.id) ?? "" }, context()));
		},
	});
}
