import type {
	AgentToolResult,
	AgentToolUpdateCallback,
	ExtensionContext,
	Theme,
	ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import { type Component, Text, TruncatedText } from "@earendil-works/pi-tui";
import { Type } from "typebox";
import { promptSections } from "../base/package.ts";
import { oneLine, printable } from "../base/strings.ts";
import { textOf } from "../transcript/turns.ts";
import { type Arguments, type ParameterTable, readArguments } from "./parameters.ts";

export const toolText = promptSections("tools");

/** The text under this heading of prompts/tools.md, if it has any. */
export function described(heading: string): string | undefined {
	return toolText(heading) || undefined;
}

export function textResult(...texts: string[]): AgentToolResult<unknown> {
	return { content: texts.filter(Boolean).map((text) => ({ type: "text", text })), details: { hindsight: true } };
}

/** The user sees this line in place of a first line that only a model can use, unless they expand the result. */
export function shownAs(forUser: string, result: AgentToolResult<unknown>): AgentToolResult<unknown> {
	return { ...result, details: { hindsight: true, forUser } };
}

function renderResult(
	result: AgentToolResult<unknown>,
	{ expanded }: { expanded: boolean },
	theme: Theme,
	{ isError }: { isError: boolean },
): Component {
	const text = printable(textOf(result.content));
	const { forUser = isError ? "Nothing was done." : (text.split("\n")[0] ?? "") } = Object(result.details) as {
		forUser?: string;
	};
	return new Text(theme.fg("toolOutput", expanded ? text : printable(forUser)), 0, 0);
}

interface Tool<Table extends ParameterTable> {
	name: string;
	/** By default, the text under its name in prompts/tools.md. */
	description?: string;
	parameters: Table;
	/** What the call is about, for a tool whose calls the user sees. */
	subject?(given: Partial<Arguments<Table>>): unknown;
	run(
		given: Arguments<Table>,
		call: { ctx: ExtensionContext; signal?: AbortSignal; onUpdate?: AgentToolUpdateCallback },
	): Promise<string | AgentToolResult<unknown>> | string;
}

export function tool<Table extends ParameterTable>(own: Tool<Table>): ToolDefinition {
	const { name, description = toolText(name), parameters, subject, run } = own;
	const schemas = Object.entries(parameters).map(([key, { schema }]) => [key, schema]);
	return {
		name,
		label: name.charAt(0).toUpperCase() + name.slice(1).replace("_", " "),
		description,
		parameters: Type.Object(Object.fromEntries(schemas)),
		prepareArguments: (raw) => readArguments(parameters, raw),
		async execute(_id, given, signal, onUpdate, ctx) {
			const result = await run(given as Arguments<Table>, { ctx, signal, onUpdate });
			return typeof result === "string" ? textResult(result) : result;
		},
		renderCall(given, theme) {
			const verb = theme.fg("toolTitle", theme.bold(name.replace(/_.*/, "")));
			return new TruncatedText(`${verb} ${theme.fg("accent", oneLine(String(subject?.(Object(given)) ?? "")))}`);
		},
		renderResult,
	};
}
