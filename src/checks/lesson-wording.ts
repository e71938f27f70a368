/**
 * Finds the commands and files that a lesson plainly speaks against, as "Use pnpm, not npm" does of `npm install`.
 * It only picks the calls that a check is tried on, and in doubt it picks none.
 */

import { globOf, pathWithin } from "../base/paths.ts";
import { NEGATOR } from "../learn/negation.ts";
import type { Command } from "./shell.ts";

const CLAUSE_END = /[,;!?，。；！？、\n]|[.:](?:\s|$)|\s(?:but|because|so|—|-)\s/i;
/** Words that may follow a command without making the rule depend on anything: "never run npm install here". */
const PLAIN_ENDING =
	/^(?:here|again|anymore|ever|directly|by hand|manually|(?:in|for) (?:this|the|our) (?:repo|repository|project))?$/i;

function wordsOf(text: string): string[] {
	return text.match(/[^\s`"'“”()]+/g) ?? [];
}

export class LessonWording {
	/** The words before a clause's negation, and all the words of a clause that has none. */
	private readonly advised = new Set<string>();
	/** What follows each negation, to the end of its clause. */
	private readonly forbidden: string[][] = [];

	constructor(texts: string[]) {
		for (const clause of texts.flatMap((text) => text.split(CLAUSE_END))) {
			const [advice = "", ...negated] = clause.split(NEGATOR);
			for (const word of wordsOf(advice)) this.advised.add(word);
			// Two negations make a condition or an order, as in "never commit without make lint".
			const isPlain = negated.length === 1 && !/\bwithout\b|\bforget\b/i.test(clause);
			if (isPlain) this.forbidden.push(wordsOf(negated[0] ?? ""));
		}
	}

	advises(program: string): boolean {
		return this.advised.has(program);
	}

	/** The command must have every word that the lesson gives it: "never git push --force" spares `git push`. */
	forbidsCommand({ program, args, context }: Command): boolean {
		// "Not pytest" says nothing against `uv run pytest` or `pytest -x` in a lesson that advises them.
		const setsItApart = (word: string): boolean => this.advised.has(word) && !this.forbidden.flat().includes(word);
		if (context.some(setsItApart) || (this.advises(program) && args.some(setsItApart))) return false;
		return this.forbidden.some((words) => {
			const start = words.indexOf(program);
			if (start === -1) return false;
			const rest = words.slice(start + 1);
			const end = rest.findIndex((word) => !args.includes(word));
			return end === -1 || PLAIN_ENDING.test(rest.slice(end).join(" "));
		});
	}

	/** The lesson names the file, or a folder above it with a slash, as in "never edit gen/". */
	forbidsFile(path: string, root: string): boolean {
		const inner = pathWithin(root, path);
		if (!inner) return false;
		return this.forbidden.some((words) =>
			words.some((word, index) => {
				const isNamed = word === inner || (/[^./]\//.test(word) && globOf(word.replace(/\/\*$/, "")).covers(inner));
				return isNamed && PLAIN_ENDING.test(words.slice(index + 1).join(" "));
			}),
		);
	}
}
