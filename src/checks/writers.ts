/** Programs that plainly change the files among their arguments. */

import { posix } from "node:path";

/** A change to one file. The texts hold only what the call itself shows, and are empty where it shows nothing. */
export interface Change {
	path: string;
	oldText?: string;
	newText?: string;
	/** The new text replaces all that the file holds. */
	replaces?: boolean;
	/** The path goes away, with all that is below it. */
	removes?: boolean;
}

interface Arguments {
	operands: string[];
	options: Array<{ name: string; value: string }>;
}

/** `valued` has the short options that take a value, and `attached` those whose value cannot be a word of its own. */
function splitArguments(args: string[], valued = "", attached = ""): Arguments {
	const { operands, options }: Arguments = { operands: [], options: [] };
	for (let index = 0; index < args.length; index++) {
		const word = args[index] ?? "";
		if (word === "--") return { operands: operands.concat(args.slice(index + 1)), options };
		if (word.startsWith("--")) {
			const [name = "", value] = word.slice(2).split(/=(.*)/s);
			const takesValue = /^(?:expression|file|target-directory|size|reference|date|mode|owner|group)$/.test(name);
			options.push({ name, value: value ?? (takesValue ? args[++index] : "") ?? "" });
		} else if (word.startsWith("-")) {
			for (let place = 1; place < word.length; place++) {
				const name = word.charAt(place);
				const rest = word.slice(place + 1);
				options.push({ name, value: valued.includes(name) ? rest || (args[++index] ?? "") : "" });
				if ((valued + attached).includes(name)) break;
			}
		} else if (word) operands.push(word);
	}
	return { operands, options };
}

function valuesOf({ options }: Arguments, ...names: string[]): string[] {
	return options.filter(({ name }) => names.includes(name)).map(({ value }) => value);
}

const SUBSTITUTION = /(?<![a-zA-Z])s([/|#@,:!~%])((?:\\.|(?!\1)[^\\])*)\1((?:\\.|(?!\1)[^\\])*)\1/gs;
const INSERTION = /^\s*(?:\d+|\$|\/(?:\\.|[^\\/])*\/)?\s*[aic](?:\\\n?|\s)(.*)/s;

function editsInPlace(scripts: string[], paths: string[]): Change[] {
	const substitutions = scripts.flatMap((script) => [...script.matchAll(SUBSTITUTION)]);
	const insertions = scripts.map((script) => INSERTION.exec(script)?.[1]);
	const literal = (texts: Array<string | undefined>): string => texts.join("\n").replace(/\\(\W)/g, "$1");
	const oldText = literal(substitutions.map((match) => match[2]));
	const newText = literal([...substitutions.map((match) => match[3]), ...insertions]);
	return paths.map((path) => ({ path, oldText, newText }));
}

function sed(args: string[]): Change[] {
	const parsed = splitArguments(args, "efl", "i");
	if (valuesOf(parsed, "i", "in-place").length === 0) return [];
	const scripts = valuesOf(parsed, "e", "expression");
	if (scripts.length > 0 || valuesOf(parsed, "f", "file").length > 0) return editsInPlace(scripts, parsed.operands);
	return editsInPlace(parsed.operands.slice(0, 1), parsed.operands.slice(1));
}

function perl(args: string[]): Change[] {
	const parsed = splitArguments(args, "eEI", "iMm");
	if (valuesOf(parsed, "i").length === 0) return [];
	const scripts = valuesOf(parsed, "e", "E");
	return editsInPlace(scripts, parsed.operands.slice(scripts.length > 0 ? 0 : 1));
}

function copy(program: string, args: string[], isFolder: (path: string) => boolean): Change[] {
	const parsed = splitArguments(args, program === "install" ? "tSmog" : "tS");
	if (program === "install" && valuesOf(parsed, "d", "directory").length > 0) return [];
	const [folder] = valuesOf(parsed, "t", "target-directory");
	const sources = folder ? parsed.operands : parsed.operands.slice(0, -1);
	const target = folder ?? parsed.operands.at(-1) ?? "";
	const intoFolder = folder || sources.length > 1 || /(?:^|\/)\.{0,2}$/.test(target) || isFolder(target);
	return sources.flatMap((source) => [
		{ path: intoFolder ? `${target}/${posix.basename(source)}` : target },
		...(program === "mv" ? [{ path: source, removes: true }] : []),
	]);
}

export function changesBy(
	program: string,
	args: string[],
	stdin: string,
	isFolder: (path: string) => boolean,
): Change[] {
	switch (program) {
		case "sed":
		case "gsed":
			return sed(args);
		case "perl":
			return perl(args);
		case "cp":
		case "mv":
		case "ln":
		case "install":
			return copy(program, args, isFolder);
		case "tee": {
			const parsed = splitArguments(args);
			const replaces = valuesOf(parsed, "a", "append").length === 0;
			return parsed.operands.map((path) => ({ path, newText: stdin, replaces }));
		}
		case "rm":
		case "unlink":
			return splitArguments(args).operands.map((path) => ({ path, removes: true }));
		case "touch":
		case "truncate":
			return splitArguments(args, "drst").operands.map((path) => ({ path }));
		case "dd":
			return args.filter((word) => word.startsWith("of=")).map((word) => ({ path: word.slice(3), newText: stdin }));
		case "git": {
			const [subcommand = "", ...rest] = args;
			const changesFiles =
				/^(?:rm|mv)$/.test(subcommand) && !rest.some((word) => /^(?:--cached|--dry-run|-n)$/.test(word));
			return changesFiles ? changesBy(subcommand, rest, "", isFolder) : [];
		}
		default:
			return [];
	}
}
