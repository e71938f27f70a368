import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { percent } from "../base/strings.ts";
import { VERDICTS, type Verdict } from "../learn/confidence.ts";
import type { LearningContext } from "../learn/context.ts";
import { rate } from "../learn/rating.ts";
import { asId, asText, oneOf, textResult, tidyArguments, toolText } from "./common.ts";

export function ratePatternTool(context: () => LearningContext): ToolDefinition {
	return defineTool({
		name: "rate_pattern",
		label: "Rate pattern",
		description: toolText("rate_pattern"),
		parameters: Type.Object({ id: Type.String(), verdict: oneOf(VERDICTS), reason: Type.Optional(Type.String()) }),
		prepareArguments(raw) {
			const given = tidyArguments(raw);
			const word =
				asText(given.verdict ?? given.rating)
					?.trim()
					.toLowerCase() ?? "";
			// "helpful" and "misleading" start like their verdicts. Anything else fails Pi's own check.
			const verdict = VERDICTS.find((known) => word.startsWith(known.slice(0, 4))) ?? (word as Verdict);
			return {
				id: asId(given.id ?? given.patternid ?? given.pattern) ?? "",
				verdict,
				reason: asText(given.reason) ?? "",
			};
		},
		async execute(_id, { id, verdict, reason }) {
			const entry = await rate(id, verdict, reason, context());
			return textResult(`${entry.id} is at ${percent(entry.confidence)}.`);
		},
	});
}
