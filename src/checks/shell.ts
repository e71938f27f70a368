/** Reads a shell script for the commands that it runs and the files that it plainly changes. Nothing is executed. */

import { statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import type { Assignment, Command as CommandNode, For, Redirection, SyntaxNode, Word, WordPart } from "unbash";
import { BAD_PATH, tolerate } from "../base/errors.ts";
import { library } from "../base/package.ts";
import { shellPath } from "../base/paths.ts";
import { repositoryRoot } from "../base/project.ts";
import type { PlannedWrite } from "./checked-call.ts";
import { type Flow, operandFlow, statementFlow, UNSURE } from "./flow.ts";
import { foldersOf } from "./programs.ts";
import { ASSIGNMENT, wrappedBy } from "./wrappers.ts";
import { changesBy, listedBy } from "./writers.ts";

export interface ShellCommand {
	/** The base name: `npm` for `/usr/bin/npm`. */
	program: string;
	args: string[];
	/** The words of its wrappers, and the assignments that apply to it. */
	context: string[];
	/** The text that it is known to be given, as by a heredoc. */
	stdin?: string;
	/** For a wrapper, where in `args` the command that it runs starts. */
	wrappedAt?: number;
	/** The absolute folder where it acts, after `cd` and options such as `git -C`. Undefined if only running would tell. */
	cwd: string | undefined;
	/** If the call exits with 0, this command ran and succeeded. */
	isProven: boolean;
	/** It starts whatever the earlier commands return. A `cd` or an `export` is taken to succeed. */
	surelyRuns: boolean;
	isExcused?: boolean;
}

export interface Script {
	/** In the order in which they run. A wrapper comes before the command that it runs. */
	commands: ShellCommand[];
	/** Each has an absolute path, and the number of commands that had started by then. */
	changes: Array<PlannedWrite & { position: number }>;
}

/** What a subshell inherits and cannot change for its parent. */
interface Scope {
	/** Undefined after a `cd` to a folder that only running the script would reveal. */
	cwd: string | undefined;
	pushed: Array<string | undefined>;
	variables: Map<string, string>;
	context: string[];
	/** What each `$(…)` is known to have printed. All scopes share it. */
	printed: Map<object, string>;
	/** `set -e` and `set -o pipefail`. */
	errexit?: boolean;
	pipefail?: boolean;
}

/** These bound the work on a script that feeds itself, such as `x='eval $x'; eval $x`. */
const MAX_SCRIPTS = 200;
const MAX_REPEATED_CHARS = 400_000;
const MIN_ROUND_CHARS = 200;
const MAX_PRINTED_CHARS = 20_000;
const MAX_BRACE_WORDS = 200;
const MAX_WRAPPERS = 16;
const MAX_VARIABLES = 200;
const MAX_VARIABLE_CHARS = 4096;

/** Drops the folder, a Windows extension, and the version in `npx prettier@3`. */
export function programName(word: string): string {
	if (word === ".") return "source";
	return word.slice(word.lastIndexOf("/") + 1).replace(/(?<=.)(?:\.exe|\.cmd|\.bat|@[\w.^~-]+)$/i, "");
}

function fork(scope: Scope): Scope {
	return { ...scope, variables: new Map(scope.variables) };
}

function variable(name: string, scope: Scope): string | undefined {
	if (name === "PWD") return scope.cwd;
	return scope.variables.get(name) ?? (name === "HOME" ? homedir() : undefined);
}

/** Removes quotes and fills in the variables that the script has set. Other expansions stay as they are written. */
function textOf(node: Word | WordPart | Assignment, scope: Scope): string {
	switch (node.type) {
		case "Assignment":
			return node.value.type === "Word" && !node.append ? `${node.name}=${textOf(node.value, scope)}` : node.text;
		case "Word":
			return node.parts?.map((part) => textOf(part, scope)).join("") ?? node.value;
		case "DoubleQuoted":
		case "LocaleString":
			return node.parts.map((part) => textOf(part, scope)).join("");
		case "SimpleExpansion":
		case "ParameterExpansion":
			return variable(node.text.replace(/^\$\{?|\}$/g, ""), scope) ?? node.text;
		case "CommandExpansion":
			return scope.printed.get(node)?.trimEnd() || node.text;
		default:
			return "value" in node ? node.value : node.text;
	}
}

/** The words that one becomes: `{gen,dist}` and an unquoted `$(ls *.ts)` or `$FILES` may each be several. */
function expand(word: Word | Assignment, scope: Scope): string[] {
	const text = textOf(word, scope);
	if (/^[$`](?!')/.test(word.text) && !/[$`]/.test(text)) return text.split(/\s+/).filter(Boolean);
	if (word.type !== "Word" || !word.parts?.some((part) => part.type === "BraceExpansion")) return [text];
	const words = new Set([text]);
	for (const each of words) {
		const [braces, choices = ""] = /(?<!\$)\{([^{},]*,[^{}]*)\}/.exec(each) ?? [];
		if (!braces || words.size > MAX_BRACE_WORDS) continue;
		words.delete(each);
		for (const choice of choices.split(",")) words.add(each.replace(braces, () => choice));
	}
	return [...words];
}

/** `gen/$name.ts` is plainly in gen, while `$out/a.ts` could be anywhere. */
function locate(path: string, scope: Scope): string | undefined {
	if (/^(?:$|[$`]|[<>]\(|\{\}|\/dev\/)/.test(path)) return undefined;
	const expanded = shellPath(path);
	if (isAbsolute(expanded)) return resolve(expanded);
	return scope.cwd && resolve(scope.cwd, expanded);
}

function assign(assignment: string, scope: Scope): void {
	const [name = "", value = ""] = assignment.split(/=(.*)/s);
	if (value.length > MAX_VARIABLE_CHARS || scope.variables.size >= MAX_VARIABLES) scope.variables.delete(name);
	else scope.variables.set(name, value);
}

function setOptions(args: string[], scope: Scope): void {
	args.forEach((word, at) => {
		const name = /^[-+][a-z]*o$/.test(word) ? args[at + 1] : undefined;
		if (/^[-+][a-z]*e[a-z]*$/.test(word) || name === "errexit") scope.errexit = word.startsWith("-");
		if (name === "pipefail") scope.pipefail = word.startsWith("-");
	});
}

function changeScope(program: string, args: string[], stdin: string, scope: Scope): void {
	if (program === "read" && stdin) assign(`${args.at(-1)}=${stdin.split("\n")[0]}`, scope);
	if (program === "set") setOptions(args, scope);
	if (program === "pushd") scope.pushed = [...scope.pushed.slice(-MAX_VARIABLES), scope.cwd];
	if (program === "cd" || program === "pushd") {
		const folder = args.find((word) => !/^-./.test(word)) ?? "~";
		const previous = scope.variables.get("OLDPWD");
		scope.variables.set("OLDPWD", scope.cwd ?? "$OLDPWD");
		scope.cwd = locate(folder === "-" ? (previous ?? "") : folder, scope);
	} else if (program === "popd") {
		scope.cwd = scope.pushed.at(-1);
		scope.pushed = scope.pushed.slice(0, -1);
	} else if (/^(?:export|local|declare|readonly)$/.test(program)) {
		const assignments = args.filter((word) => ASSIGNMENT.test(word));
		for (const assignment of assignments) assign(assignment, scope);
		if (program === "export") scope.context = [...scope.context, ...assignments].slice(-MAX_VARIABLES);
	}
}

function outputOf({ program, args, cwd, stdin = "" }: ShellCommand): string {
	if (program === "pwd") return cwd ?? "";
	if (program === "git" && args.includes("--show-toplevel")) return (cwd && repositoryRoot(cwd)) ?? "";
	const listed = listedBy(program, args);
	if (listed.length > 0) return `${listed.join("\n")}\n`;
	if (/^(?:tee|sort|uniq|head|tail|grep)$/.test(program) && !args.includes("-v")) return stdin;
	if (program === "cat" && args.every((word) => word.startsWith("-"))) return stdin;
	if (program !== "echo" && program !== "printf") return "";
	const text = args.join(" ").replace(/^(?:-[neE]+ |-- |%s(?:\\n)? )+/, "");
	return `${program === "printf" || args[0] === "-e" ? text.replaceAll("\\n", "\n") : text}\n`;
}

/** What `find -exec` and `xargs` run, with the files that they are known to be given. */
function withFiles(words: string[], { program, args, stdin = "" }: ShellCommand): string[] {
	if (program !== "find" && program !== "xargs") return words;
	const files = program === "find" ? listedBy(program, args) : (stdin.slice(0, MAX_PRINTED_CHARS).match(/\S+/g) ?? []);
	const blank = /(?:^| )-[IJ] ?(\S+)/.exec(args.slice(0, -words.length).join(" "))?.[1] ?? "{}";
	if (files.length === 0 || !words.some((word) => word.includes(blank))) return [...words, ...files];
	return words.flatMap((word) => (word.includes(blank) ? files.map((file) => word.replaceAll(blank, file)) : word));
}

/** Each method gives the text that its part of the script is known to print, for a pipe or a redirect to take. */
class ScriptReader implements Script {
	readonly commands: Script["commands"] = [];
	readonly changes: Script["changes"] = [];
	private readonly unbash = library("unbash");
	private scriptsLeft = MAX_SCRIPTS;
	private repeatedCharsLeft = MAX_REPEATED_CHARS;
	private flow: Flow = { proof: "status", surelyRuns: true };
	/** After an `exit 0`, success says nothing of the rest. */
	private mayHaveEnded = false;

	private under(flow: Flow, visit: () => string): string {
		const outer = this.flow;
		this.flow = flow;
		const output = visit();
		this.flow = outer;
		return output;
	}

	private add(started: Omit<ShellCommand, "isProven" | "surelyRuns">): ShellCommand {
		const { proof, surelyRuns, isExcused } = this.mayHaveEnded ? UNSURE : this.flow;
		const command = { ...started, isProven: proof !== undefined, surelyRuns, isExcused };
		this.commands.push(command);
		if (command.program === "exit" && (command.args[0] === "0" || surelyRuns)) this.mayHaveEnded = true;
		return command;
	}

	read(source: string, scope: Scope): string {
		if (this.scriptsLeft-- <= 0) return "";
		const script = this.unbash.parse(source);
		const error = script.errors?.[0];
		if (!error) return this.visit(script, scope, "");
		// The shell runs the lines before the one that it cannot read. What is left open is reported at the very end.
		const at = error.pos < source.trimEnd().length ? error.pos : (script.commands.at(-1)?.pos ?? 0);
		const lines = source.slice(0, source.lastIndexOf("\n", at - 1) + 1).slice(0, -1);
		return this.under({ surelyRuns: this.flow.surelyRuns }, () => this.read(lines, scope));
	}

	private visit(node: SyntaxNode, scope: Scope, stdin: string): string {
		switch (node.type) {
			case "Script":
			case "CompoundList":
				return this.visitEach(node.commands, scope, stdin, (statement) =>
					statementFlow(statement, statement === node.commands.at(-1), scope.errexit === true, this.flow),
				);
			case "AndOr":
				return this.visitEach(node.commands, scope, stdin, (_, index) => operandFlow(node, index, this.flow));
			case "If":
			case "While":
			case "Case":
			case "Select":
			case "ArithmeticFor": {
				const clause = "clause" in node ? node.clause : undefined;
				const flowOf = (child: SyntaxNode): Flow => ({ surelyRuns: this.flow.surelyRuns && child === clause });
				return this.visitChildren(node, scope, stdin, flowOf);
			}
			case "Command":
				return this.visitCommand(node, scope, stdin);
			case "Redirected":
				for (const redirect of node.redirects) this.visitChildren(redirect, scope, "");
				return this.redirect(node.redirects, scope, stdin, (input) => this.visit(node.command, scope, input));
			case "Pipeline": {
				const timed = node.prefixes.some((prefix) => prefix.type === "Time");
				if (timed) this.add({ program: "time", args: [], context: scope.context, cwd: scope.cwd });
				const isPiped = node.commands.length > 1;
				const isNegated = node.prefixes.some((prefix) => prefix.type === "Negation");
				return node.commands.reduce((text, stage) => {
					const counts = !isNegated && (scope.pipefail || stage === node.commands.at(-1));
					const flow = counts ? this.flow : { surelyRuns: this.flow.surelyRuns };
					return this.under(flow, () => this.visit(stage, isPiped ? fork(scope) : scope, text));
				}, stdin);
			}
			case "For":
				return this.under({ surelyRuns: this.flow.surelyRuns }, () => this.visitLoop(node, scope, stdin));
			case "Statement":
				return this.visit(node.command, node.background ? fork(scope) : scope, stdin);
			case "Subshell":
				return this.visitChildren(node, fork(scope), stdin);
			case "Function":
			case "CommandExpansion":
			case "ProcessSubstitution": {
				const flow = { surelyRuns: this.flow.surelyRuns && node.type !== "Function" };
				const printed = this.visitChildren(node, fork(scope), "", () => flow);
				scope.printed.set(node, printed.length > MAX_PRINTED_CHARS ? "" : printed);
				return "";
			}
			default:
				return this.visitChildren(node, scope, stdin);
		}
	}

	private visitChildren(node: SyntaxNode, scope: Scope, stdin: string, flowOf = (_: SyntaxNode) => this.flow): string {
		const children: SyntaxNode[] = [];
		this.unbash.forEachChild(node, (child) => void children.push(child));
		return this.visitEach(children, scope, stdin, flowOf);
	}

	private visitEach<T extends SyntaxNode>(
		nodes: readonly T[],
		scope: Scope,
		stdin: string,
		flowOf: (node: T, index: number) => Flow,
	): string {
		let output = "";
		nodes.forEach((node, index) => {
			// The first command that prints its input has used it up.
			output += this.under(flowOf(node, index), () => this.visit(node, scope, output ? "" : stdin));
		});
		return output;
	}

	/** Reads the body once for each word, which places the `$f` of `for f in a.md gen/*.ts`. */
	private visitLoop(node: For, scope: Scope, stdin: string): string {
		const words = node.wordlist ?? [];
		for (const word of words) this.visit(word, scope, "");
		const values = words.length > 0 ? words.flatMap((word) => expand(word, scope)) : ["$1"];
		let output = "";
		for (const value of values) {
			assign(`${node.name.value}=${value}`, scope);
			output += this.visit(node.body, scope, output ? "" : stdin);
			this.repeatedCharsLeft -= Math.max(node.body.end - node.body.pos, MIN_ROUND_CHARS);
			if (this.repeatedCharsLeft < 0) break;
		}
		return output;
	}

	private visitCommand(node: CommandNode, scope: Scope, stdin: string): string {
		// Substitutions run before the command that holds them.
		this.visitChildren(node, scope, "");
		const assignments = node.prefix.flatMap((item) => (item.type === "Assignment" ? textOf(item, scope) : []));
		const args = node.args.flatMap((word) => expand(word, scope));
		return this.redirect(node.redirects, scope, stdin, (input) => {
			if (!node.name) {
				for (const assignment of assignments) assign(assignment, scope);
				return "";
			}
			return this.run([...expand(node.name, scope), ...args], [...scope.context, ...assignments], scope, input, 0);
		});
	}

	private redirect(
		redirects: readonly Redirection[],
		scope: Scope,
		stdin: string,
		run: (stdin: string) => string,
	): string {
		let input = stdin;
		for (const redirect of redirects) {
			if (redirect.type === "HereDoc") input = redirect.body.text;
			else if (redirect.type === "HereString" && redirect.target) input = textOf(redirect.target, scope);
			else if (redirect.operator === "<") input = scope.printed.get(redirect.target?.parts?.[0] ?? redirect) ?? "";
		}
		// The shell opens the files before the command can change the folder.
		const before = { ...scope };
		let output = run(input);
		for (const redirect of redirects) {
			if (redirect.type !== "Redirect" || !redirect.target || !redirect.operator.includes(">")) continue;
			const path = textOf(redirect.target, before);
			if (redirect.operator === ">&" && /^\d*-?$/.test(path)) continue;
			const { descriptor } = redirect;
			const takesOutput = !descriptor || (descriptor.type === "FileDescriptor" && descriptor.value === 1);
			this.record({ path, newText: takesOutput ? output : "", replaces: !redirect.operator.endsWith(">>") }, before);
			if (takesOutput) output = "";
		}
		return output;
	}

	private run([name = "", ...args]: string[], context: string[], scope: Scope, stdin: string, depth: number): string {
		const program = programName(name);
		const inside = depth < MAX_WRAPPERS ? wrappedBy(program, args) : [];
		const wrappedAt = inside.find((wrapped) => "start" in wrapped)?.start;
		const own = args.slice(0, wrappedAt);
		const cwd = foldersOf(program, own).reduce((from, folder) => locate(folder, { ...scope, cwd: from }), scope.cwd);
		const command = this.add({ program, args, context, cwd, stdin, wrappedAt });
		changeScope(program, args, stdin, scope);
		const isFolder = (path: string): boolean =>
			tolerate(BAD_PATH, () => statSync(locate(path, scope) ?? "").isDirectory()) ?? false;
		for (const change of changesBy({ program, args, stdin, isFolder })) this.record(change, { ...scope, cwd });

		let output = outputOf(command);
		for (const wrapped of inside) {
			const inner = /^(?:eval|command|builtin)$/.test(program) ? scope : fork({ ...scope, cwd });
			if ("start" in wrapped) {
				const words = args.slice(wrapped.start, wrapped.end);
				if (words.length === 0) continue;
				const input = program === "xargs" ? "" : stdin;
				output += this.run(withFiles(words, command), [...context, program, ...own], inner, input, depth + 1);
			} else {
				const outer = inner.context;
				inner.context = [...context, program];
				output += this.read("script" in wrapped ? wrapped.script : stdin, inner);
				inner.context = outer;
			}
		}
		return output;
	}

	private record(change: PlannedWrite, scope: Scope): void {
		const path = locate(change.path, scope);
		if (path) this.changes.push({ ...change, path, position: this.commands.length });
	}
}

export function readScript(source: string, cwd: string): Script {
	const reader = new ScriptReader();
	reader.read(source, { cwd, pushed: [], variables: new Map(), context: [], printed: new Map() });
	return { commands: reader.commands, changes: reader.changes };
}
