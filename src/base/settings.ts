/** Reads and writes config.json, which may have comments and trailing commas. An invalid value gets its default. */

import { join } from "node:path";
import type { ParseError } from "jsonc-parser";
import { describe } from "./errors.ts";
import { editText, lineEndOf, lineNumber } from "./files.ts";
import { readStoreText } from "./legacy-encodings.ts";
import { withFolderLock } from "./lock.ts";
import { library } from "./package.ts";

interface Setting<T> {
	fallback: T;
	help: string;
	expected: string;
	choices?: string[];
	/** Gives undefined for an invalid value. */
	read(value: unknown): T | undefined;
}

/** NFKC turns the full-width letters and digits of an East Asian keyboard into ASCII. */
function plainWord(value: unknown): string {
	return String(value).normalize("NFKC").trim().toLowerCase();
}

export function parseBoolean(value: unknown): boolean | undefined {
	const word = plainWord(value);
	if (["true", "yes", "on", "1"].includes(word)) return true;
	return ["false", "no", "off", "0"].includes(word) ? false : undefined;
}

/** Accepts `0.8`, `0,8` and `80%`. Rejects `2,000`, which could mean two or two thousand. */
export function parseNumber(value: unknown): number | undefined {
	const match = /^\+?(\d+(?:\.\d*)?(?:e[+-]?\d+)?|\.\d+|0,\d+|\d+,\d\d?)\s*(%?)$/.exec(plainWord(value));
	return match?.[1] ? Number(match[1].replace(",", ".")) / (match[2] ? 100 : 1) : undefined;
}

function flag(fallback: boolean, help: string): Setting<boolean> {
	return { fallback, help, expected: "true or false", choices: ["true", "false"], read: parseBoolean };
}

function text(fallback: string, help: string): Setting<string> {
	return { fallback, help, expected: "text", read: (value) => (typeof value === "string" ? value.trim() : undefined) };
}

function number(fallback: number, help: string, expected: string, fits: (value: number) => boolean): Setting<number> {
	const read = (value: unknown): number | undefined => {
		const parsed = parseNumber(value);
		return parsed !== undefined && fits(parsed) ? parsed : undefined;
	};
	return { fallback, help, expected, read };
}

function whole(fallback: number, help: string, min: number = 0): Setting<number> {
	return number(fallback, help, `a whole number from ${min}`, (value) => Number.isInteger(value) && value >= min);
}

function choice<const T extends string>(choices: [T, ...T[]], help: string): Setting<T> {
	const read = (value: unknown): T | undefined => choices.find((option) => option === plainWord(value));
	return { fallback: choices[0], help, expected: choices.join(" or "), choices, read };
}

function list(help: string): Setting<string[]> {
	const read = (value: unknown): string[] | undefined => {
		const items = typeof value === "string" ? value.replace(/^\s*\[|\]\s*$|"/g, "").split(",") : value;
		if (!Array.isArray(items) || items.some((item) => typeof item !== "string")) return undefined;
		return items.map((item: string) => item.trim()).filter(Boolean);
	};
	return { fallback: [], help, expected: "a list of names", read };
}

const BUDGETS = { project: 8000, user: 4000, profile: 6000, today: 4000, yesterday: 4000, outline: 3000, rules: 1000 };
export type Budgets = typeof BUDGETS;

/** Accepts an object, or `outline=0, user=2000` from a command line. `false` means 0 and `true` the default. */
function budgets(help: string): Setting<Budgets> {
	const read = (value: unknown): Budgets | undefined => {
		const pairs =
			typeof value === "string"
				? value.split(",").map((pair) => pair.trim().split(/\s*[=: ]\s*/))
				: Object.entries(value ?? {});
		const result = { ...BUDGETS };
		for (const [part, given] of pairs as [keyof Budgets, unknown][]) {
			const isOn = parseBoolean(given);
			const size = parseNumber(given) ?? (isOn === undefined ? undefined : isOn ? BUDGETS[part] : 0);
			if (size === undefined || !Object.hasOwn(BUDGETS, part)) return undefined;
			result[part] = size;
		}
		return typeof value === "object" || typeof value === "string" ? result : undefined;
	};
	return { fallback: BUDGETS, help, expected: `sizes for ${Object.keys(BUDGETS).join(", ")}`, read };
}

export const SETTINGS = {
	provider: text("", "The reviewer's provider. Empty: the session's"),
	model: text("", "The reviewer's model. Empty: the session's"),
	autoReflect: flag(true, "Review in the background"),
	offerRules: flag(true, "Read AGENTS.md in the background, and offer checks for its rules"),
	minConfidence: number(0.3, "Below it a lesson is not injected", "a number from 0 to 1", (value) => value <= 1),
	inject: flag(true, "Show preferences and relevant lessons to the model"),
	alwaysShownChars: whole(8000, "Characters of lesson summaries that stand in the system prompt. 0: none"),
	maxInjected: whole(3, "Lessons per prompt"),
	remindAfterChars: whole(20_000, "Give a rule that you had to repeat again after this many characters. 0: never"),
	reviewEvery: whole(8, "Review after this many turns. 0: only at the end of a run"),
	reviewContext: choice(["digest", "full"], "What the reviewer reads: the new turns clipped, or everything"),
	reviewerExtensions: list("Extensions that the reviewer needs for its provider or login"),
	projectScope: choice(["repository", "directory"], "What counts as one project"),
	approval: flag(false, "New lessons wait for your yes"),
	reviewTimeoutSeconds: number(180, "The reviewer's deadline", "1 to 86400", (value) => value >= 1 && value <= 86_400),
	dailyReviewTokens: whole(2_000_000, "Reviews wait once a day's budget is spent"),
	searchSessions: flag(true, "Let recall and /hindsight search look through past sessions"),
	semantic: flag(false, "Recall by meaning. Turn it on with /hindsight semantic on"),
	semanticModel: text(
		"Xenova/all-MiniLM-L6-v2",
		"The embedding model: a name on huggingface.co, a folder, or the server's",
	),
	semanticUrl: text("", "An OpenAI-compatible embeddings server, used instead of a local model"),
	notebookBudgets: budgets("Characters of each notebook part in the system prompt. 0 turns a part off"),
	workbuddyDir: text("~/.workbuddy", "WorkBuddy's folder for the user"),
	disabledProjects: list("Projects where hindsight is off"),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: (typeof SETTINGS)[Key]["fallback"] };

export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];
export const DEFAULTS = Object.fromEntries(SETTING_KEYS.map((key) => [key, SETTINGS[key].fallback])) as Settings;

export function settingsPath(folder: string): string {
	return join(folder, "config.json");
}

function findKey(name: string): SettingKey | undefined {
	const plain = name.replace(/[\s_-]/g, "").toLowerCase();
	return SETTING_KEYS.find((key) => key.toLowerCase() === plain);
}

/** Parses one setting from a file or a command line, in any reasonable spelling. Throws if it is invalid. */
export function parseSetting(name: string, value: unknown): Partial<Settings> {
	const key = findKey(name);
	if (!key) throw new Error(`"${name}" is not a setting. See /hindsight config for the names.`);
	const parsed = value === null ? DEFAULTS[key] : SETTINGS[key].read(value);
	if (parsed === undefined) throw new Error(`${key} must be ${SETTINGS[key].expected}, not ${JSON.stringify(value)}.`);
	return { [key]: parsed };
}

/** Formats a value so that `parseSetting` reads it back from a command line. */
export function spell(value: Settings[keyof Settings]): string {
	if (typeof value !== "object") return String(value);
	return (Array.isArray(value) ? value : Object.entries(value).map((pair) => pair.join("="))).join(", ");
}

export function parseConfig(path: string, source: string): Record<string, unknown> {
	const errors: ParseError[] = [];
	let value: unknown;
	try {
		value = JSON.parse(source);
	} catch {
		// Not plain JSON: the slower, lenient parser reads it or says where it is wrong.
		value = library("jsonc-parser").parse(source, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
	}
	if (errors[0]) {
		const fault = library("jsonc-parser").printParseErrorCode(errors[0].error);
		throw new Error(`${path} is not valid JSON at line ${lineNumber(source, errors[0].offset)} (${fault}). Fix it.`);
	}
	if (typeof value !== "object" || !value || Array.isArray(value)) throw new Error(`${path} must hold one {…} object.`);
	return value as Record<string, unknown>;
}

/** These decide who sees a conversation and what is saved, so a default must not stand in for what the user meant. */
const GUARDING_KEYS: (SettingKey | undefined)[] = [
	"disabledProjects",
	"approval",
	"autoReflect",
	"projectScope",
	"provider",
	"model",
];
const UNTIL_CORRECTED = "Until then nothing is saved, and these turns will not be reviewed.";

export interface LoadedSettings {
	settings: Settings;
	problems: string[];
	/** The user's wishes are unknown, so nothing may be reviewed or written. */
	unreadable?: true;
}

export function loadSettings(folder: string): LoadedSettings {
	const path = settingsPath(folder);
	const settings = { ...DEFAULTS };
	const problems: string[] = [];
	let unreadable: true | undefined;
	try {
		for (const [name, value] of Object.entries(parseConfig(path, readStoreText(path) ?? "{}"))) {
			try {
				if (!/^(\$|\/\/|_)/.test(name)) Object.assign(settings, parseSetting(name, value));
			} catch (error) {
				const isGuarding = GUARDING_KEYS.includes(findKey(name));
				if (isGuarding) unreadable = true;
				problems.push(
					`${path}: ${describe(error)} ${isGuarding ? `Correct it. ${UNTIL_CORRECTED}` : "The default applies."}`,
				);
			}
		}
	} catch (error) {
		unreadable = true;
		problems.push(`${describe(error)} ${UNTIL_CORRECTED}`);
	}
	return { settings, problems, unreadable };
}

/** Sets one key in the text of config.json, or removes it for undefined. The rest stays, comments included. */
export function withKey(source: string, name: string, value: unknown): string {
	const { applyEdits, modify } = library("jsonc-parser");
	const formattingOptions = { insertSpaces: !source.includes("\t"), tabSize: 2, eol: lineEndOf(source) };
	const text = source.trim() ? source : "{}\n";
	return applyEdits(text, modify(text, [name], value, { formattingOptions }));
}

/** A key keeps the spelling that the user gave it. A broken file is refused. */
export async function saveSettings(folder: string, changes: Partial<Settings>): Promise<void> {
	const path = settingsPath(folder);
	const apply = (source: string): string => {
		const names = Object.keys(parseConfig(path, source));
		const spelling = (key: string): string => names.findLast((name) => findKey(name) === key) ?? key;
		return Object.entries(changes).reduce((text, [key, value]) => withKey(text, spelling(key), value), source);
	};
	await withFolderLock(folder, () => editText(path, apply));
}
