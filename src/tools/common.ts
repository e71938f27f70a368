import type { AgentToolResult, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Text, TruncatedText } from "@earendil-works/pi-tui";
import { type TUnsafe, Type } from "typebox";
import { promptSections } from "../base/package.ts";
import { oneLine, printable } from "../base/strings.ts";
import { textOf } from "../transcript/turns.ts";

export const toolText = promptSections("tools");

export function described(heading: string): { description?: string } {
	return { description: toolText(heading) || undefined };
}

/** As a plain `enum`, the one form that every provider takes. */
export function oneOf<const T extends readonly string[]>(values: T, description?: string): TUnsafe<T[number]> {
	return Type.Unsafe<T[number]>({ type: "string", enum: values, description });
}

export function textResult(...texts: string[]): AgentToolResult<unknown> {
	return { content: texts.filter(Boolean).map((text) => ({ type: "text", text })), details: { hindsight: true } };
}

/** The user sees this line in place of a first line that only a model can use, unless they expand the result. */
export function shownAs(forUser: string, result: AgentToolResult<unknown>): AgentToolResult<unknown> {
	return { ...result, details: { hindsight: true, forUser } };
}

/** A model's arguments with the keys in lower case, and without the blanks that small models fill optional ones with. */
export function tidyArguments(raw: unknown): Record<string, unknown> {
	const given = typeof raw === "object" && raw ? (raw as Record<string, unknown>) : {};
	const isBlank = (value: unknown): boolean =>
		value === null ||
		(typeof value !== "number" && /^\s*(?:null|none|n\/a|undefined|\[\]|\{\})?\s*$/i.test(String(value)));
	const filled = Object.entries(given).filter(([, value]) => !isBlank(value));
	return Object.fromEntries(filled.map(([key, value]) => [key.toLowerCase().replace(/[_-]/g, ""), value]));
}

export function asText(value: unknown): string | undefined {
	if (Array.isArray(value)) return value.map(asText).join(", ");
	return typeof value === "object" ? JSON.stringify(value) : value === undefined ? undefined : String(value);
}

export function asList(value: unknown): string[] | undefined {
	return asText(value)
		?.replace(/^\[(?=\s*["'])|(?<=["'])\s*\]$|["']/g, "")
		.split(/\s*,\s*/);
}

/** The id in "hint_abc", "(hint_abc)" or a whole copied line. */
export function asId(value: unknown): string | undefined {
	const text = asText(value)?.trim();
	return text && (/\b(?:hint|user)_[\w-]+/.exec(text)?.[0] ?? text);
}

export function renderCall(name: string, subject: unknown, theme: Theme): Component {
	return new TruncatedText(
		`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", oneLine(String(subject ?? "")))}`,
	);
}

export function renderResult(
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

/** A check is declared as text and parsed by us, so that a malformed one does not cost the lesson. Objects pass too. */
export function asCheckText(value: unknown): string | undefined {
	return typeof value === "object" && Object.keys(value ?? {}).length === 0 ? undefined : asText(value);
}
