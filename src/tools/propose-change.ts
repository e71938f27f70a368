import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Tidying } from "../learn/tidy.ts";
import { described, oneOf, textResult, toolText } from "./common.ts";

export function proposeChangeTool(propose: (tidying: Tidying) => void): ToolDefinition {
	return defineTool({
		name: "propose_change",
		label: "Propose change",
		description: toolText("propose_change"),
		parameters: Type.Object({
			action: oneOf(["merge", "retire"]),
			ids: Type.Array(Type.String()),
			reason: Type.String(),
			summary: Type.Optional(Type.String(described("summary"))),
			detail: Type.Optional(Type.String(described("detail"))),
		}),
		async execute(_id, tidying) {
			propose(tidying);
			return textResult("The user will be asked.");
		},
	});
}
