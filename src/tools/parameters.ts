/**
 * The kinds of parameter that our tools take. Each has its schema, and reads what small models send instead: lists as
 * text, text as lists, blanks for what they do not need, and names of their own.
 */

import { type TSchema, Type } from "typebox";
import { present } from "../base/strings.ts";

type Given = Record<string, unknown>;

export interface Parameter<T> {
	schema: TSchema;
	aliases?: string[];
	/** "None" and the like are what the model means here, and not its way to leave the parameter out. */
	isVerbatim?: boolean;
	/** `value` is undefined if the model left it out. */
	read(value: unknown, given: Given): T;
}

export type ParameterTable = Record<string, Parameter<unknown>>;

export type Arguments<Table extends ParameterTable> = { [Name in keyof Table]: ReturnType<Table[Name]["read"]> };

function asText(value: unknown): string {
	if (Array.isArray(value)) return value.map(asText).join(", ");
	return typeof value === "object" ? JSON.stringify(value) : String(value ?? "");
}

export function text(description?: string): Parameter<string> {
	return { schema: Type.String({ description }), read: asText };
}

export function verbatim(description?: string): Parameter<string> {
	return { ...text(description), isVerbatim: true };
}

/** Its items may hold commas. */
export function texts(description?: string): Parameter<string[]> {
	const read = (value: unknown): string[] => present([value].flat().map((item) => asText(item).trim()));
	return { schema: Type.Array(Type.String(), { description }), read };
}

export function list(description?: string): Parameter<string[]> {
	const unquoted = (value: unknown): string => asText(value).replace(/^\[(?=\s*["'])|(?<=["'])\s*\]$|["']/g, "");
	return { ...texts(description), read: (value) => present(unquoted(value).split(/\s*,\s*/)) };
}

/** The id in "hint_abc", "(hint_abc)" or a whole copied line. */
export function lessonId(description?: string): Parameter<string> {
	const read = (value: unknown): string => /\b(?:hint|user)_[\w-]+/.exec(asText(value))?.[0] ?? asText(value).trim();
	return { ...text(description), read };
}

/**
 * A plain `enum` is the one form that every provider takes. A word counts if its first `letters` fit, as with "helpful"
 * for `helped`. Any other is left for Pi to refuse.
 */
export function oneOf<const T extends string>(
	values: readonly T[],
	{ description, letters }: { description?: string; letters?: number } = {},
): Parameter<T> {
	const start = (value: unknown): string => asText(value).trim().toLowerCase().replace(/[_ ]/, "-").slice(0, letters);
	const read = (value: unknown): T => values.find((known) => start(known) === start(value)) ?? (value as T);
	return { schema: Type.Unsafe({ type: "string", enum: values, description }), read };
}

/** As `oneOf`, for an optional choice in which an unknown word does no harm and is dropped. */
export function oneOfOrNone<const T extends string>(
	values: readonly T[],
	options: Parameters<typeof oneOf>[1],
): Parameter<T | undefined> {
	const choice = optional(oneOf(values, options));
	return { ...choice, read: (value, given) => values.find((known) => known === choice.read(value, given)) };
}

export function optional<T>(parameter: Parameter<T>): Parameter<T | undefined> {
	const read: Parameter<T | undefined>["read"] = (value, given) =>
		value === undefined ? undefined : parameter.read(value, given);
	return { ...parameter, schema: Type.Optional(parameter.schema), read };
}

function isBlank(value: unknown): boolean {
	return /^\s*(?:null|none|n\/a|undefined|\[\]|\{\})?\s*$/i.test(asText(value));
}

export function readArguments<Table extends ParameterTable>(table: Table, raw: unknown): Arguments<Table> {
	const plain = (name: string): string => name.toLowerCase().replace(/[_-]/g, "");
	const verbatimNames = Object.keys(table).filter((name) => table[name]?.isVerbatim);
	const filled = Object.entries(Object(raw)).filter(
		([name, value]) => (verbatimNames.includes(name) && value) || !isBlank(value),
	);
	const given = Object.fromEntries(filled.map(([name, value]) => [plain(name), value]));
	const values = Object.entries(table).map(([name, { aliases = [], read }]) => {
		const value = [name, ...aliases].map((alias) => given[plain(alias)]).find((found) => found !== undefined);
		return [name, read(value, given)];
	});
	return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}
