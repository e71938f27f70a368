/** Matches a command against a pattern such as `git push --force`: a program, then whole words in any order. */

import { patternWords } from "../store/check.ts";
import type { Command } from "./shell.ts";
import { programName } from "./shell.ts";

/**
 * The programs for which `-rf` is known to mean `-r -f`, each with the letters that take a value and so end a bundle.
 * Elsewhere such a word stays whole, as `find -name` and `go test -race` need.
 */
const BUNDLING = new Map(
	Object.entries({
		rm: "",
		cp: "tS",
		mv: "tS",
		ln: "tS",
		ls: "ITw",
		mkdir: "m",
		chmod: "rwx",
		chown: "",
		git: "mFCSGLXb",
		grep: "efmABCdD",
		rg: "efgmrtjABCEMT",
		sed: "efi",
		tar: "fCTX",
		curl: "dHXouFAbceEKmTwx",
		rsync: "efBT",
		docker: "epuwlm",
		npm: "wC",
		pnpm: "FC",
		pip: "rceift",
		pip3: "rceift",
		pytest: "kmpcnorW",
		apt: "oct",
		"apt-get": "oct",
	}),
);

/** After these options of git comes prose, where `push` is only a mention. */
const GIT_PROSE = /^(?:-[a-z]*m|--message|--grep)$/;
const GIT_WITH_PROSE = /^(?:commit|tag|merge|stash|notes|log)$/;

function unbundled(word: string, program: string): string[] {
	const valued = BUNDLING.get(program);
	const letters = /^-([a-zA-Z]{2,})$/.exec(word)?.[1];
	if (valued === undefined || !letters) return [word];
	const last = [...letters].findIndex((letter) => valued.includes(letter));
	const flags = [...letters.slice(0, last === -1 ? undefined : last + 1)].map((letter) => `-${letter}`);
	return flags.length < letters.length ? [...flags, word] : flags;
}

/** `./dist/` and `dist` are one word. */
function plainPath(word: string): string {
	return word.replace(/^\.\/(?=.)|(?<=[^/])\/$/g, "");
}

/** Each way to spell the arguments: `--env=prod` is also `--env prod`, and the reverse. */
function spellings(args: string[], program: string): Set<string> {
	const words = new Set<string>();
	const hasProse = program === "git" && args.some((word) => GIT_WITH_PROSE.test(word));
	args.forEach((word, index) => {
		const previous = args[index - 1] ?? "";
		if (/^--[\w-]+$/.test(previous) && !word.startsWith("-")) words.add(`${previous}=${word}`);
		if (hasProse && GIT_PROSE.test(previous)) {
			// The space keeps it from equalling a word, and leaves it to a wildcard such as `*Signed-off-by*`.
			words.add(` ${word}`);
			return;
		}
		words.add(plainPath(word));
		if (!word.startsWith("-")) return;
		for (const flag of unbundled(word, program)) words.add(flag);
		const [, option, value = ""] = /^(--[\w-]+)=(.*)/s.exec(word) ?? [];
		if (!option || value === "false") return;
		words.add(option);
		if (!hasProse || !GIT_PROSE.test(option)) words.add(plainPath(value));
	});
	return words;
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
			return (offered) => [...offered].some(fits);
		});
}

interface Words {
	/** The arguments. A wrapper's end with the name of the command that it runs. */
	own: Set<string>;
	/** For a wrapper: that name, and all the arguments. */
	wrapped?: { name: Set<string>; all: Set<string> };
	/** All the arguments, and the words of its wrappers and assignments. */
	withContext: Set<string>;
}

const wordsByCommand = new WeakMap<Command, Words>();

function wordsOf(command: Command): Words {
	let words = wordsByCommand.get(command);
	if (words) return words;
	const { program, args, context, wrappedAt } = command;
	const all = spellings(args, program);
	const assignedNames = context.map((word) => word.replace(/(?<=^\w+)=.*/s, ""));
	words = { own: all, withContext: new Set([program, ...all, ...spellings(context, ""), ...assignedNames]) };
	if (wrappedAt !== undefined) {
		const [inner = "", ...innerArgs] = args.slice(wrappedAt);
		const name = new Set([plainPath(inner), programName(inner)]);
		words.own = spellings(args.slice(0, wrappedAt), program).union(name);
		words.wrapped = { name, all: all.union(name).union(spellings(innerArgs, programName(inner))) };
	}
	wordsByCommand.set(command, words);
	return words;
}

export class CommandPattern {
	/** It may hold wildcards. */
	readonly program: string;
	private readonly isProgram: (name: string) => boolean;
	private readonly required: WordTest[];
	private readonly exceptions: WordTest[][];

	constructor(pattern: string, unless: string[] = []) {
		const [name = "", ...words] = patternWords(pattern);
		this.program = programName(name);
		this.isProgram = wildcardTest(this.program);
		this.required = wordTests(words, this.program);
		this.exceptions = unless.map((exception) => wordTests(patternWords(exception), this.program));
	}

	matches(command: Command): boolean {
		if (!this.isProgram(command.program)) return false;
		const { own, wrapped, withContext } = wordsOf(command);
		// `pnpm exec playwright install` is no `pnpm install`: inner words count only if the pattern names their program.
		const offered = wrapped && this.required.some((test) => test(wrapped.name)) ? wrapped.all : own;
		if (!this.required.every((test) => test(offered))) return false;
		return !this.exceptions.some((tests) => tests.every((test) => test(withContext)));
	}
}
