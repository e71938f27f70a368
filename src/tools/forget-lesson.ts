import { defineTool, type ExtensionContext, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { lazily } from "../base/package.ts";
import { safeText } from "../base/secrets.ts";
import type { LearningContext } from "../learn/context.ts";
import { asId, described, renderCall, renderResult, textResult, toolText } from "./common.ts";

export function forgetLessonTool(
	context: (ctx: ExtensionContext) => LearningContext,
	named: (text: string) => string,
): ToolDefinition {
	return defineTool({
		name: "forget_lesson",
		label: "Forget lesson",
		description: toolText("forget_lesson"),
		parameters: Type.Object({ id: Type.String(), quote: Type.String(described("forget quote")) }),
		async execute(_id, { id, quote }, _signal, _onUpdate, ctx) {
			const { forgetOnRequest } = await lazily(() => import("../learn/removing.ts"));
			const entry = await forgetOnRequest(asId(id) ?? "", quote, context(ctx));
			return textResult(`Forgot ${entry.id}: ${safeText(entry.summary)}. ${named("/hindsight undo")} brings it back.`);
		},
		renderCall: (args, theme) => renderCall("forget", args.id, theme),
		renderResult,
	});
}
