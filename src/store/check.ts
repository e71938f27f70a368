/** A lesson's check as it is stored: `{run: [npm install, npm i], unless: [-g]}`. src/checks/ matches it to calls. */

import { clip, matchAt, unicodeEscape } from "../base/strings.ts";

const KEYS = ["run", "unless", "edit", "adds", "needs", "since", "asked", "also", "reads"] as const;
type Key = (typeof KEYS)[number];

const RUN_KEYS = ["run", "unless", "needs", "since", "asked"] as const;
const EDIT_KEYS = ["edit", "adds", "needs", "also", "reads"] as const;
type Form<Own extends Key> = { [K in Key]?: K extends Own ? string[] : undefined };

/** A check is about commands or about changes to files. docs/checks.md explains each key. */
export type Check =
	(Form<(typeof RUN_KEYS)[number]> & { run: string[] }) | (Form<(typeof EDIT_KEYS)[number]> & { edit: string[] });

/** What a check demands of a call that it matches. */
export type Condition =
	| { kind: "never" }
	/** All the commands of one of the `choices` have succeeded: before the call, or after it. */
	| { kind: "before"; choices: string[][]; since?: string[] }
	| { kind: "after"; choices: string[][] }
	| { kind: "asked"; words: string[] }
	| { kind: "also"; globs: string[] }
	| { kind: "reads"; files: string[] };

/** In `reads`, the file that is being changed. */
export const CHANGED_FILE = ".";

/** An item of `needs` demands several commands by joining them with `&&`. */
function commandsOf(item: string): string[] {
	return item.split(/&&(?=(?:[^"']|"[^"]*"|'[^']*')*$)/).map((command) => command.trim());
}

export function conditionsOf({ run, needs, since, asked, also, reads }: Check): Condition[] {
	const choices = needs?.map(commandsOf);
	const conditions: Condition[] = [];
	if (choices) conditions.push(run ? { kind: "before", choices, since } : { kind: "after", choices });
	if (asked) conditions.push({ kind: "asked", words: asked });
	if (also) conditions.push({ kind: "also", globs: also });
	if (reads) conditions.push({ kind: "reads", files: reads });
	return conditions.length > 0 ? conditions : [{ kind: "never" }];
}

const MAX_PATTERNS = 20;
const MAX_PATTERN_CHARS = 200;
const MAX_GLOB_WILDCARDS = 6;
const MAX_TEXT_CHARS = 20_000;
const EXAMPLE = 'Write it like {run: [npm install], unless: [-g]} or {edit: ["gen/**"]}.';

const GAP = /(?:[\s,]|#(?=\s|$).*|(?<=^|\n)[ \t]*-[ \t]+|(?<=\n[ \t]*)-[ \t]+)*/y;
const KEY =
	/(["']?)(?:(run|unless|edit|adds|needs|since|asked|also|reads)\1[ \t]*:(?!\w)|([\w-]+)\1[ \t]*:(?=[\s["']|$))/iy;
const QUOTED = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\n]|'')*'|“[^”\n]*”/y;
const AFTER_ITEM = /[ \t]*(?:[,\]}\n#]|$)/y;

function unquote(text: string): string {
	const inner = text.slice(1, -1);
	if (!text.startsWith('"')) return text.startsWith("'") ? inner.replaceAll("''", "'") : inner;
	// An escape that JSON lacks stays as it was typed.
	return inner.replace(/\\(?:["\\/nrt]|u[\da-f]{4})/gi, (sequence) =>
		/^\\[NRTU]/.test(sequence) ? sequence : JSON.parse(`"${sequence}"`),
	);
}

/** An unquoted item keeps the brackets that it opens itself, as in `*.{ts,tsx}` and `app/[id]/page.tsx`. */
function plainItem(text: string, start: number): string {
	const isBlockItem = /(?:^|\n)[ \t]*-[ \t]+$/.test(text.slice(text.lastIndexOf("\n", start) + 1, start));
	let depth = 0;
	let end = start;
	for (; end < text.length; end++) {
		const character = text.charAt(end);
		if (character === "\n" || /^\s#\s/.test(text.slice(end, end + 3))) break;
		if (depth === 0 && !isBlockItem && ",]}".includes(character)) break;
		if ("[{".includes(character)) depth++;
		if ("]}".includes(character)) depth--;
	}
	return text.slice(start, end);
}

/** Reads JSON, and YAML's flow and block forms. A YAML parser would take the glob `*.py` for an alias. */
function readFields(source: string): Record<string, string[]> {
	if (source.length > MAX_TEXT_CHARS) throw new Error(`The check is over ${MAX_TEXT_CHARS} characters. Shorten it.`);
	const whole = source
		.replaceAll("\r\n", "\n")
		.trim()
		.replace(/^check:\s*/i, "");
	const text = matchAt(QUOTED, whole, 0)?.[0] === whole ? unquote(whole) : whole;
	const fields = new Map<string, string[]>();
	const closers: string[] = [];
	let items: string[] | undefined;
	let offset = 0;
	for (;;) {
		offset += matchAt(GAP, text, offset)?.[0].length ?? 0;
		if (offset >= text.length) break;
		const character = text.charAt(offset);
		const inList = closers.at(-1) === "]";
		const key = inList ? null : matchAt(KEY, text, offset);
		if (key) {
			const name = (key[2] ?? key[3] ?? "").toLowerCase();
			if (fields.has(name)) throw new Error(`The check has "${name}" twice. Put its patterns in one list.`);
			items = [];
			fields.set(name, items);
			offset += key[0].length;
		} else if ((character === "{" && offset === 0) || (character === "[" && items?.length === 0 && !inList)) {
			closers.push(character === "{" ? "}" : "]");
			offset++;
		} else if (character === "]" || character === "}") {
			const expected = closers.pop();
			if (expected !== character) {
				throw new Error(`The check ${expected ? `lacks a "${expected}"` : `has a stray "${character}"`}. ${EXAMPLE}`);
			}
			offset++;
		} else {
			if (!items) throw new Error(`The check does not start with "run:" or "edit:". ${EXAMPLE}`);
			const quoted = matchAt(QUOTED, text, offset)?.[0];
			if (/["'“]/.test(character) && !(quoted && matchAt(AFTER_ITEM, text, offset + quoted.length))) {
				throw new Error(`The check lacks a quote or a comma at ${clip(text.slice(offset), 30)}. ${EXAMPLE}`);
			}
			const item = quoted ?? plainItem(text, offset);
			const isBlank = !inList && /^(?:null|""|'')$/.test(item.trim());
			if (!isBlank) items.push(quoted ? unquote(quoted) : item.trim());
			offset += item.length;
		}
	}
	if (closers.length > 0) throw new Error(`The check lacks a "${closers.at(-1)}". ${EXAMPLE}`);
	return Object.fromEntries(fields);
}

/** Splits a command pattern at spaces. Quotes keep a word together: `psql "*DROP TABLE*"`. */
export function patternWords(pattern: string): string[] {
	const words = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
	return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2"));
}

const REGEX_SIGNS = /^\^|\$$|\\[sSdDwWb.]|\.\+|\(\?|\([^()]*\|[^()]*\)|\][+{]/;
/** In a command, `.env.*` is a wildcard, while `push.*force` and `push .* main` are not. */
const REGEX_GAP = /\.\*[\w-]|\s\.\*\s|^\/.*\/[gi]*$/;

function commandFault(pattern: string, key: Key): string | undefined {
	const unquoted = pattern.replace(/"[^"]*"|'[^']*'/g, "_");
	if (REGEX_SIGNS.test(unquoted) || (REGEX_GAP.test(unquoted) && key !== "unless")) {
		return "looks like a regular expression. Use plain words, with * as the only wildcard, and list each alternative";
	}
	if (/[|;`]|&&|\$\(|(?:^|\s)\d?[<>&]/.test(unquoted)) {
		return "holds a shell operator. Give one command a pattern, and use edit for a file that is written";
	}
	const program = patternWords(pattern)[0] ?? "";
	if (key === "unless") return /^\**$/.test(program) ? "would lift the check always. Name a word" : undefined;
	if (/(?:^|\/)\**$/.test(program)) return "would match every program. Start it with the program's name";
	if (/^-|^\w+=/.test(program)) return "does not start with a program. Put the program's name first";
	return undefined;
}

function globFault(glob: string): string | undefined {
	if (REGEX_SIGNS.test(glob) || /[\\|]/.test(glob)) {
		return "looks like a regular expression or a Windows path. Use a glob with forward slashes, such as src/**/*.py";
	}
	if (glob.split("/").includes("..")) return "leaves the project. Start it at the project's root, or with ~/ or /";
	if (glob === "!") return "is empty. Put a glob after the !";
	const wildcards = glob.match(/\*+/g)?.length ?? 0;
	return wildcards > MAX_GLOB_WILDCARDS ? `has over ${MAX_GLOB_WILDCARDS} wildcards. Use fewer` : undefined;
}

function faultOf(pattern: string, key: Key): string | undefined {
	if (!pattern.trim()) return "is empty. Fill it in or remove it";
	if (pattern.length > MAX_PATTERN_CHARS) return `is over ${MAX_PATTERN_CHARS} characters. Shorten it`;
	if (key !== "adds" && pattern.includes("\n")) return "has several lines. Make each a pattern of its own";
	switch (key) {
		case "run":
		case "unless":
			return commandFault(pattern, key);
		case "needs":
			return commandsOf(pattern)
				.map((command) => commandFault(command, key))
				.find(Boolean);
		case "edit":
		case "since":
		case "also":
			return globFault(pattern);
		case "reads":
			return /[*?]|^!|\/$/.test(pattern) ? 'is not one file. Name each file, or "." for the changed one' : undefined;
		case "adds":
			return /\w\\[.(]|\\s[*+]/.test(pattern) ? "looks like a regular expression. Give the literal text" : undefined;
		case "asked":
			return /[*|\\]/.test(pattern) ? "is not a plain word. List each word that you would type" : undefined;
	}
}

function toPatterns(value: unknown, key: Key): string[] {
	// Models fill in the keys that they do not need with null or "".
	if (value === undefined || value === null || value === "") return [];
	const items: unknown[] = Array.isArray(value) ? value : [value];
	if (items.length > MAX_PATTERNS) throw new Error(`"${key}" has over ${MAX_PATTERNS} patterns. Use * to join some.`);
	const patterns = items.map((item) => {
		if (typeof item !== "string") throw new Error(`"${key}" must be a list of strings. ${EXAMPLE}`);
		const pattern = key === "adds" ? item : item.trim();
		const fault = faultOf(pattern, key);
		if (fault) throw new Error(`The ${key} pattern ${JSON.stringify(clip(pattern, 60))} ${fault}.`);
		return pattern;
	});
	return [...new Set(patterns)];
}

/** Reads a model's argument or a header's text. The error says what is wrong and how to mend it. */
export function toCheck(value: unknown): Check {
	const fields = typeof value === "string" ? readFields(value) : value;
	if (typeof fields !== "object" || fields === null || Array.isArray(fields)) {
		throw new Error(`A check is one object. ${EXAMPLE}`);
	}
	const unknown = Object.keys(fields).find((name) => !KEYS.some((key) => key === name));
	if (unknown !== undefined) throw new Error(`A check has no key "${clip(unknown, 30)}". Use ${KEYS.join(", ")}.`);
	const check: Form<Key> = {};
	for (const key of KEYS) {
		const patterns = toPatterns((fields as Record<string, unknown>)[key], key);
		if (patterns.length > 0) check[key] = patterns;
	}
	if (check.run && check.edit) throw new Error('A check has "run" or "edit", not both. Keep one of them.');
	if (check.adds && !check.edit) throw new Error('"adds" goes with "edit". Name the files, as in edit: ["**/*.py"].');
	if (!check.run && !check.edit) throw new Error(`A check needs "run" or "edit". ${EXAMPLE}`);
	if (check.unless && check.edit) {
		throw new Error('"unless" goes with "run". To leave files out, add a glob such as "!tests/**" to "edit".');
	}
	const own: readonly string[] = check.run ? RUN_KEYS : EDIT_KEYS;
	const stray = Object.keys(check).find((key) => !own.includes(key));
	if (stray)
		throw new Error(`"${stray}" goes with "${check.run ? "edit" : "run"}". Here you can use ${own.join(", ")}.`);
	if (check.since && !check.needs)
		throw new Error('"since" goes with "needs". Name the command that has to run again.');
	const empty = (["edit", "since", "also"] as const).find((key) => check[key]?.every((glob) => glob.startsWith("!")));
	if (empty) throw new Error(`"${empty}" only leaves files out. Add a glob for the files that it covers.`);
	return check as Check;
}

/** For a check that the user did not write, which must not have the agent open a private file. */
export function requireReadsInside({ reads }: Check): void {
	if (reads?.some((file) => /^(?:[~/\\]|\w:)|(?:^|[/\\])\.\.[/\\]/.test(file)))
		throw new Error('"reads" leaves the folder that the check is for. Name a file inside it.');
}

function writePattern(pattern: string): string {
	const isPlain = /^-{0,2}[a-z][\w./=@+:-]*(?: [\w./=@+:-]+)*$/i.test(pattern) && !/:( |$)/.test(pattern);
	if (isPlain && !/^(?:null|true|false|yes|no|on|off|y|n)$/i.test(pattern)) return pattern;

	return JSON.stringify(pattern)
		.replace(/\\./g, (sequence) => (/[bf]/.test(sequence) ? unicodeEscape(JSON.parse(`"${sequence}"`)) : sequence))
		.replace(/[\u007f-\u009f\u2028\u2029\uFEFF\uFFFE\uFFFF]/g, unicodeEscape);
}

/** One line of valid YAML. */
export function writeCheck(check: Check): string {
	const fields = KEYS.flatMap((key) =>
		check[key]?.length ? `${key}: [${check[key].map(writePattern).join(", ")}]` : [],
	);
	return `{${fields.join(", ")}}`;
}
