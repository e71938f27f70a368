/** Programs that plainly change, or list, the files among their arguments. */

import { posix } from "node:path";
import { type PlannedWrite, patchedFiles } from "./checked-call.ts";
import { eachOf, subcommandsOf } from "./programs.ts";

interface Invocation {
	program: string;
	args: string[];
	stdin: string;
	isFolder(path: string): boolean;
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

function inPlace({ program, args }: Invocation): PlannedWrite[] {
	const parsed = program === "perl" ? splitArguments(args, "eEI", "iMm") : splitArguments(args, "efl", "i");
	if (valuesOf(parsed, "i", "in-place").length === 0) return [];
	const given = valuesOf(parsed, "e", "expression", ...(program === "perl" ? ["E"] : ["f", "file"]));
	const scripts = given.length > 0 ? given : parsed.operands.splice(0, 1);
	const substitutions = scripts.flatMap((script) => [...script.matchAll(SUBSTITUTION)]);
	const insertions = scripts.map((script) => INSERTION.exec(script)?.[1]);
	const literal = (texts: Array<string | undefined>): string => texts.join("\n").replace(/\\(\W)/g, "$1");
	const oldText = literal(substitutions.map((match) => match[2]));
	const newText = literal([...substitutions.map((match) => match[3]), ...insertions]);
	return parsed.operands.map((path) => ({ path, oldText, newText }));
}

function copy({ program, args, isFolder }: Invocation): PlannedWrite[] {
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

function within(paths: string[], names: string[]): string[] {
	const isFile = (path: string): boolean => /\w\.\w+$|\*/.test(path);
	const inside = (path: string): string[] => (names.length > 0 ? names : ["*"]).map((name) => `${path}/${name}`);
	return (paths.length > 0 ? paths : ["."]).flatMap((path) => (isFile(path) ? path : inside(path)));
}

/** The files that a search would print, as far as its arguments say: `gen/*.ts` for `find gen -name '*.ts'`. */
export function listedBy(program: string, args: string[]): string[] {
	if (program === "git") return listedBy(args[0] ?? "", args.slice(1));
	if (program === "ls") return args.filter((word) => word.includes("*"));
	if (program === "ls-files") return within(splitArguments(args).operands, []);
	if (program === "find") {
		if (/^-[HLP]$/.test(args[0] ?? "")) return listedBy(program, args.slice(1));
		const isWanted = (at: number): boolean => !/^(?:!|-not)$/.test(args[at - 2] ?? "") && args[at + 1] !== "-prune";
		const after = (test: string): string[] => args.filter((_, at) => args[at - 1] === test && isWanted(at));
		const end = [...args, "-"].findIndex((word) => /^[-(!]/.test(word));
		return after("-path").length > 0 ? after("-path") : within(args.slice(0, end), after("-name"));
	}
	const parsed = splitArguments(/^(?:grep|rg)$/.test(program) ? args : [], "egt");
	if (valuesOf(parsed, "l", "L", "files-with-matches").length === 0) return [];
	const names = valuesOf(parsed, "include", "g", "glob").filter((name) => /^[^!]/.test(name));
	return within(parsed.operands.slice(valuesOf(parsed, "e").length > 0 ? 0 : 1), names);
}

const removal = (path: string): PlannedWrite => ({ path, removes: true });

const WRITERS = new Map(
	Object.entries<(call: Invocation) => PlannedWrite[]>({
		...eachOf("sed gsed perl", inPlace),
		...eachOf("cp mv ln install", copy),
		...eachOf("rm rmdir unlink", ({ args }) => splitArguments(args).operands.map(removal)),
		...eachOf("touch truncate", ({ args }) => splitArguments(args, "drst").operands.map((path) => ({ path }))),
		...eachOf("patch apply apply_patch", ({ stdin }) => patchedFiles(stdin)),
		find: ({ args }) => (args.includes("-delete") ? listedBy("find", args).map(removal) : []),
		dd: ({ args, stdin }) => args.flatMap((word) => (/^of=/.test(word) ? { path: word.slice(3), newText: stdin } : [])),
		tee: ({ args, stdin }) => {
			const parsed = splitArguments(args);
			const replaces = valuesOf(parsed, "a", "append").length === 0;
			return parsed.operands.map((path) => ({ path, newText: stdin, replaces }));
		},
		git: (call) => {
			const program = subcommandsOf("git", call.args).at(-1) ?? "";
			const args = call.args.slice(call.args.indexOf(program) + 1);
			const isIdle = args.some((word) => /^(?:--cached|--check|--dry-run|-n)$/.test(word));
			return /^(?:rm|mv|apply)$/.test(program) && !isIdle ? changesBy({ ...call, program, args }) : [];
		},
	}),
);

export function changesBy(call: Invocation): PlannedWrite[] {
	return WRITERS.get(call.program)?.(call) ?? [];
}
