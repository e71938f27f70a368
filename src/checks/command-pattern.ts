/** Matches a command against a pattern such as `git push --force`: a program, its subcommand, then words in any order. */

import { cached } from "../base/objects.ts";
import { patternWords } from "../store/check.ts";
import { lists, RUNS_SCRIPTS, SUBCOMMANDS, subcommandsOf, synonymsOf, unbundled } from "./programs.ts";
import { programName, type ShellCommand } from "./shell.ts";

/** After these options of git comes prose, where `push` is only a mention. */
const GIT_PROSE = /^(?:-[a-z]*m|--message|--grep)$/;
const GIT_WITH_PROSE = /^(?:commit|tag|merge|stash|notes|log)$/;

/** Where `run` may be left out. `bun test` and `pnpm deploy` are not the scripts of those names. */
const SCRIPT_BY_NAME =
	/^(?:(?:pnpm|yarn) run (?![-*]|deploy|publish|install|pack|version)|npm run (?:test|start)(?!\S))/;

const H_IS_NO_HELP = "ls du df free sort tree grep rsync ln chown shutdown";

/** `python3` and `python3.12` are spellings of `python`. */
const VERSIONED = /^(python|pip)(?:3(?:\.\d+)?)?$/;

/** `./dist/` and `dist` are one word. */
function plainPath(word: string): string {
	return word.replace(/^\.\/(?=.)|(?<=[^/])\/$/g, "");
}

/** Each way to spell the arguments: `--env=prod` is also `--env prod` and the reverse, and `-f` is also `--force`. */
function spellings(args: string[], program: string, stdin = ""): Set<string> {
	const words = new Set<string>();
	const subcommand = subcommandsOf(program, args).at(-1);
	const hasProse = program === "git" && GIT_WITH_PROSE.test(subcommand ?? "");
	// The space keeps prose from equalling a word, and leaves it to a wildcard such as `fix(*`.
	// A second `-m` is a further paragraph, and so not the start of the message.
	const prose = (text: string): string => (words.values().some((word) => word[0] === " ") ? ` …${text}` : ` ${text}`);
	if (hasProse && args.some((word) => /^(?:-F|--file=)?-$/.test(word))) words.add(prose(stdin.trim()));
	for (const [index, word] of args.entries()) {
		const previous = args[index - 1] ?? "";
		if (/^--[\w-]+$/.test(previous) && !word.startsWith("-")) words.add(`${previous}=${word}`);
		const isProse = hasProse && GIT_PROSE.test(previous);
		for (const each of isProse ? [prose(word)] : [plainPath(word), ...unbundled(word, program)]) words.add(each);
		// A refspec: `+HEAD:main` forces a push to main.
		if (program === "git" && subcommand === "push")
			words.add(word.replace(/^\+?(?:.*:)?/, "")).add(word.startsWith("+") ? "--force" : word);
		const [, option, value = ""] = /^(--[\w-]+(?==)|-[anqs]*m)=?(.+)/s.exec(word) ?? [];
		if (isProse || !option || value === "false" || !(hasProse || option.startsWith("--"))) continue;
		words.add(option).add(hasProse && GIT_PROSE.test(option) ? prose(value) : plainPath(value));
	}
	return withSynonyms(words, program, subcommand);
}

function withSynonyms(words: Set<string>, program: string, subcommand?: string): Set<string> {
	const groups = synonymsOf(program, subcommand).filter((same) => same.some((word) => words.has(word)));
	return words.union(new Set(groups.flat()));
}

/** Taking each piece between the wildcards at its first place needs no backtracking. */
function wildcardTest(pattern: string): (word: string) => boolean {
	const [first = "", ...middle] = pattern.split("*");
	const last = middle.pop();
	if (last === undefined) return (word) => word === first;
	return (word) => {
		if (!word.startsWith(first)) return false;
		let offset = first.length;
		for (const piece of middle) {
			const found = word.indexOf(piece, offset);
			if (found === -1) return false;
			offset = found + piece.length;
		}
		return word.length - last.length >= offset && word.endsWith(last);
	};
}

type WordTest = (words: Set<string>) => boolean;

function wordTests(words: string[], program: string): WordTest[] {
	return words
		.flatMap((word) => unbundled(plainPath(word), program))
		.map((word): WordTest => {
			if (!word.includes("*")) return (offered) => offered.has(word);
			const fits = wildcardTest(word);
			return (offered) => offered.values().some((given) => fits(given.trimStart()));
		});
}

/** An `unless` of several words is met by each of them, as `uv run` is, or by the phrase inside one argument. */
function exceptionTest(exception: string, program: string): WordTest {
	const words = patternWords(exception);
	const tests = wordTests(words, program);
	const phrase = words.join(" ");
	const fits = wildcardTest(phrase.includes("*") ? phrase : `*${phrase}*`);
	return (offered) =>
		tests.every((test) => test(offered)) ||
		(phrase.includes(" ") && offered.values().some((word) => fits(word.trimStart())));
}

/** The words of a pattern that must stand in a subcommand's place. */
function placedWords(program: string, words: string[]): string[] {
	const placed = subcommandsOf(program, words);
	const [first = "*"] = placed;
	if (first.startsWith("*") || !(lists(RUNS_SCRIPTS, program) || SUBCOMMANDS.some(wildcardTest(first)))) return [];
	// A word after an option may be that option's value.
	return placed.filter((word) => !words[words.indexOf(word) - 1]?.startsWith("-") || SUBCOMMANDS.includes(word));
}

interface Words {
	/** The arguments. A wrapper's end with the name of the command that it runs. */
	own: Set<string>;
	/** For a wrapper: that name, and all the arguments. */
	wrapped?: { name: Set<string>; all: Set<string> };
	/** All the arguments, and the words of its wrappers and assignments. */
	withContext: Set<string>;
	subcommands: Set<string>;
	/** The word with which it only describes itself, such as `--help`. */
	inquiry?: string;
}

const wordsByCommand = new WeakMap<ShellCommand, Words>();

function wordsOf({ program, args, context, wrappedAt, stdin }: ShellCommand): Words {
	const all = spellings(args, program, stdin);
	const subcommands = withSynonyms(
		new Set(subcommandsOf(program, args).flatMap((word) => [word, programName(word)])),
		program,
	);
	const assignedNames = context.map((word) => word.replace(/(?<=^\w+)=.*/s, ""));
	const withContext = new Set([program, ...all, ...spellings(context, ""), ...assignedNames]);
	// Earlier in a command, `-h` and `--version` often take a value.
	const last = /^(?:-h|--version)$/.test(args.at(-1) ?? "") && !lists(H_IS_NO_HELP, program) ? args.at(-1) : undefined;
	const words: Words = { own: all, withContext, subcommands, inquiry: all.has("--help") ? "--help" : last };
	if (wrappedAt !== undefined) {
		const [inner = "", ...innerArgs] = args.slice(wrappedAt);
		const name = new Set([plainPath(inner), programName(inner)]);
		// The words of `pnpm test -u` are pnpm's as much as the script's.
		if (subcommands.values().next().value !== inner)
			words.own = spellings(args.slice(0, wrappedAt), program).union(name);
		words.wrapped = { name, all: all.union(name).union(spellings(innerArgs, programName(inner))) };
	}

	return words;
}

export function commandPattern(pattern: string, unless: string[] = []): (command: ShellCommand) => boolean {
	const [name = "", ...written] = patternWords(pattern);
	const program = programName(name);
	// A bare `python` stays exact, because its lesson is most often "use python3".
	const family = written.length + unless.length > 0 ? VERSIONED.exec(program)?.[1] : undefined;
	const isProgram = family ? (given: string): boolean => VERSIONED.exec(given)?.[1] === family : wildcardTest(program);
	const words = SCRIPT_BY_NAME.test([program, ...written].join(" ")) ? written.slice(1) : written;
	const required = wordTests(words, program);
	const placed = wordTests(placedWords(program, words), program);
	const exceptions = unless.map((exception) => exceptionTest(exception, program));
	return (command) => {
		if (!isProgram(command.program)) return false;
		const { own, wrapped, withContext, subcommands, inquiry } = cached(wordsByCommand, command, () => wordsOf(command));
		// `sudo sed -i` is no `sudo -i`: inner words count only if the pattern names their program.
		const offered = wrapped && required.some((test) => test(wrapped.name)) ? wrapped.all : own;
		if (!required.every((test) => test(offered)) || !placed.every((test) => test(subcommands))) return false;
		if (inquiry && offered.has(inquiry) && !words.includes(inquiry)) return false;
		return !exceptions.some((test) => test(withContext));
	};
}
