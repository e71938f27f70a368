import type { ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { lazily } from "../base/package.ts";
import { safeText } from "../base/secrets.ts";
import type { LearningContext } from "../learn/context.ts";
import { lessonId, text } from "./parameters.ts";
import { described, tool } from "./tool.ts";

export function forgetLessonTool(
	context: (ctx: ExtensionContext) => LearningContext,
	named: (text: string) => string,
): ToolDefinition {
	return tool({
		name: "forget_lesson",
		parameters: { id: lessonId(), quote: text(described("forget quote")) },
		subject: ({ id }) => id,
		async run({ id, quote }, { ctx }) {
			const { forgetOnRequest } = await lazily(() => import("../learn/removing.ts"));
			const entry = await forgetOnRequest(id, quote, context(ctx));
			return `Forgot ${entry.id}: ${safeText(entry.summary)}. ${named("/hindsight undo")} brings it back.`;
		},
	});
}
