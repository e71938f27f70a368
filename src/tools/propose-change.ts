import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import type { Tidying } from "../learn/tidy.ts";
import { asCheckText, described, oneOf, textResult, toolText } from "./common.ts";

export function proposeChangeTool(
	propose: (tidying: Omit<Tidying, "check"> & { check?: unknown }) => Promise<void>,
): ToolDefinition {
	return defineTool({
		name: "propose_change",
		label: "Propose change",
		description: toolText("propose_change"),
		parameters: Type.Object({
			action: oneOf(["merge", "retire", "check"]),
			ids: Type.Array(Type.String()),
			reason: Type.String(),
			summary: Type.Optional(Type.String(described("summary"))),
			detail: Type.Optional(Type.String(described("detail"))),
			check: Type.Optional(Type.String(described("check"))),
		}),
		prepareArguments(raw) {
			const given = raw as Tidying;
			return { ...given, check: asCheckText(given.check) };
		},
		async execute(_id, tidying) {
			await propose(tidying);
			return textResult("The user will be asked.");
		},
	});
}
