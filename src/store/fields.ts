/**
 * The keys of an entry's header. The `Header` type, reading and writing, the arguments of `learn_pattern`, their
 * cleaning and `/hindsight show` all follow this table, so a new key is one line in it.
 */

import { normaliseProjectName } from "../base/remotes.ts";
import { parseBoolean, parseNumber } from "../base/settings.ts";
import { type Check, toCheck, writeCheck } from "./check.ts";

export const TYPES = ["effective-strategy", "anti-pattern", "common-error", "workflow", "preference"] as const;
export type EntryType = (typeof TYPES)[number];

export type RawValue = string | string[];

interface Reader<T> {
	expected: string;
	/** Free text may hold ` #`. After any other value that starts a comment. */
	freeText?: boolean;
	isList?: boolean;
	/** The value has a syntax of its own, and is read from its lines as they stand. */
	isRaw?: boolean;
	/** Undefined when the value makes no sense. It may also throw, to say why. */
	read(value: RawValue): T | undefined;
}

export interface Field<T = unknown> extends Reader<T> {
	/** A model may give it, as an argument that prompts/tools.md describes under the same name. */
	given?: true;
	/** Its name in `/hindsight show`. */
	label?: string;
}

/** Also takes the names that people and small models give a type, such as `Anti_Pattern`. */
export function parseType(value: string): EntryType | undefined {
	const plain = value.toLowerCase().replace(/[^a-z]/g, "");
	return TYPES.find((type) => type.replace("-", "") === plain);
}

export function splitList(text: string, separator: RegExp): string[] {
	return text
		.split(separator)
		.map((item) => item.trim())
		.filter(Boolean);
}

function scalar<T>(expected: string, read: (value: string) => T | undefined): Reader<T> {
	return { expected, read: (value) => read(Array.isArray(value) ? value.join(", ") : value) };
}

function readShare(value: string): number | undefined {
	const share = parseNumber(value);
	return share !== undefined && share <= 1 ? share : undefined;
}

function readDate(value: string): string | undefined {
	// In 01/02/2026 the day and the month cannot be told apart.
	return /^\d{1,2}[./-]\d{1,2}[./-]|^[\d.]{1,7}$/.test(value) || Number.isNaN(Date.parse(value)) ? undefined : value;
}

const TEXT: Reader<string> = { ...scalar("text", (value) => value), freeText: true };
const WORD = scalar("a word", (value) => value.toLowerCase());
const DATE = scalar("a date such as 2026-07-05", readDate);
const COUNT = scalar("a count", (value) => (/^\d+$/.test(value) ? Number(value) : undefined));
const FLAG = scalar("true or false", parseBoolean);
const LIST: Reader<string[]> = {
	expected: "a list",
	isList: true,
	read: (value) => (Array.isArray(value) ? value : splitList(value.replace(/^\[|\]$/g, ""), /[,;，、]/)),
};

const CHECK: Reader<Check> = { expected: "a check", isRaw: true, read: toCheck };

const TABLE = {
	type: { ...scalar(`one of ${TYPES.join(", ")}`, parseType), label: "type" },
	confidence: scalar("a number from 0 to 1", readShare),
	tags: { ...LIST, given: true, label: "tags" },
	created: DATE,
	source: TEXT,
	project: scalar("a remote or a folder", normaliseProjectName),
	when: { ...TEXT, given: true, label: "when" },
	files: { ...LIST, given: true, label: "files" },
	error: { ...TEXT, given: true, label: "error" },
	check: { ...CHECK, label: "check" },
	/** `user` if they set the check themselves. */
	checkby: WORD,
	/** Only the user can let a call through that the check stops. */
	enforced: FLAG,
	/** The check was overridden again and again, so it no longer stops anything. */
	disarmed: FLAG,
	/** The reviewer reads each run's changes for breaches of it. Only the user sets this. */
	watched: FLAG,
	/** The sentence of an instruction file that the entry is tied to. It applies only while Pi has loaded that. */
	instruction: TEXT,
	quote: { ...TEXT, given: true, label: "you said" },
	/** The quote is kept, but does not make this the user's rule: the lesson may have come from outside text. */
	unconfirmed: FLAG,
	/** What changes if the user says yes: see learn/questions.ts. */
	asks: LIST,
	/** Why the user is asked. */
	doubt: { ...TEXT, label: "in doubt" },
	/** For a question about a stored lesson: that lesson's id. */
	amends: TEXT,
	/** The `asks` that the user said no to, and when they last did. */
	declined: LIST,
	answered: DATE,
	/** The Pi session that it was learned in. */
	session: TEXT,
	helped: COUNT,
	misled: COUNT,
	ignored: COUNT,
	/** How often the user had to say it again. */
	repeated: COUNT,
	applied: DATE,
	pinned: FLAG,
	status: WORD,
	/** For a lesson that waits for an answer: the id of the one that it replaces when it is approved. */
	replaces: TEXT,
	/** In ARCHIVE.md: when and why it went there, and from which file. */
	archived: DATE,
	reason: TEXT,
	from: TEXT,
	/** All that is left of a purged lesson. */
	hash: WORD,
} satisfies Record<string, Field>;

type Table = typeof TABLE;
type Values = { [Key in keyof Table]: NonNullable<ReturnType<Table[Key]["read"]>> };

export type Header = Pick<Values, "type" | "confidence" | "tags"> & Partial<Values>;
export type GivenKey = { [Key in keyof Table]: Table[Key] extends { given: true } ? Key : never }[keyof Table];

export const FIELDS: Record<keyof Header, Field> = TABLE;
export const HEADER_KEYS = Object.keys(FIELDS) as (keyof Header)[];
export const GIVEN_KEYS = HEADER_KEYS.filter((key) => FIELDS[key].given) as GivenKey[];

/** A field's value as people and models read it. */
export function spellField(value: Header[keyof Header]): string {
	if (Array.isArray(value)) return value.join(", ");
	return typeof value === "object" ? writeCheck(value) : String(value ?? "");
}
