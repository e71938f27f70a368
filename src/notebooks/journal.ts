import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { described, textResult, toolText } from "../tools/common.ts";

export function writeJournalTool(
	write: (section: string, text: string, replaces?: string) => Promise<boolean>,
): ToolDefinition {
	return defineTool({
		name: "write_journal",
		label: "Write journal",
		description: toolText("write_journal"),
		parameters: Type.Object({
			section: Type.String(described("section")),
			text: Type.String(),
			replaces: Type.Optional(Type.String(described("journal replaces"))),
		}),
		async execute(_id, { section, text, replaces }) {
			return textResult((await write(section, text, replaces)) ? "Written." : "The journal has that already.");
		},
	});
}
