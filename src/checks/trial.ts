/**
 * Tries a check before it is armed. It has to match the mistaken call if there is one, it may not match the call that
 * put things right, and it may not match a large share of the project's ordinary calls.
 */

import { existsSync } from "node:fs";
import { toolPath } from "../base/paths.ts";
import { clip, oneLine, percent } from "../base/strings.ts";
import type { Check } from "../store/check.ts";
import type { Call } from "../transcript/turns.ts";
import type { Action, Write } from "./action.ts";
import { pastActionOf } from "./action.ts";
import { LessonWording } from "./lesson-wording.ts";
import { CheckSet, satisfies } from "./match.ts";
import type { Command } from "./shell.ts";

export interface PastCall extends Call {
	at: number;
	failed: boolean;
	/** Of a failed call. */
	output?: string;
}

export interface Trial {
	lesson: { summary: string; detail: string; quote?: string; error?: string };
	/** This session's, oldest first. */
	calls: PastCall[];
	/** When each user message came. */
	promptTimes: number[];
	quoteAt?: number;
	/** The command or file path, if the model named it. */
	mistake?: string;
	fix?: string;
	/** From the project's other sessions. */
	ordinary: Call[];
	cwd: string;
	root: string;
}

/** With fewer calls than this, a share says more about one afternoon than about the project. */
const MIN_ORDINARY_CALLS = 30;
const LARGE_SHARE = 0.25;

interface Tried<C extends Call = Call> {
	call: C;
	action: Action;
	matched: boolean;
}
type Past = Tried<PastCall>;

function shown({ call }: Tried): string {
	const { command, path } = call.input;
	return typeof command === "string" ? `\`${clip(oneLine(command), 160)}\`` : `the ${call.name} of ${path}`;
}

function sameArguments(a: Command, b: Command): boolean {
	return a.args.length === b.args.length && a.args.every((word, index) => word === b.args[index]);
}

/** Whether `actual` is the command that `named` gives, in full or with some words left out. */
function isNamedBy(actual: Command, named: Command): boolean {
	return (
		actual.program === named.program &&
		named.args.every((word) => actual.args.includes(word)) &&
		named.context.every((word) => actual.context.includes(word))
	);
}

function undoes(write: Write, earlier: Write): boolean {
	if (write.path !== earlier.path) return false;
	return (
		write.removes || (write.oldText !== "" && write.oldText === earlier.newText && write.newText === earlier.oldText)
	);
}

class CheckTrial {
	private readonly check: Check;
	private readonly trial: Trial;
	private readonly checks: CheckSet<{ check: Check }>;
	private readonly wording: LessonWording;
	/** When the user corrected the agent: the quoted message, or else the last prompt that has calls before it. */
	private readonly correctedAt: number | undefined;
	private past: Past[] = [];

	constructor(check: Check, trial: Trial) {
		this.check = check;
		this.trial = trial;
		this.checks = new CheckSet([{ check }], trial.root);
		this.wording = new LessonWording([trial.lesson.summary, trial.lesson.detail, trial.lesson.quote ?? ""]);
		const firstCallAt = trial.calls[0]?.at ?? Number.POSITIVE_INFINITY;
		this.correctedAt = trial.quoteAt ?? trial.promptTimes.findLast((time) => time > firstCallAt);
	}

	async fault(): Promise<string | undefined> {
		const { mistake, fix, calls } = this.trial;
		this.past = await this.tryAll(calls);

		const mistakes = mistake?.trim() ? await this.namedMistakes(mistake.trim()) : this.inferredMistakes();
		const missed = mistakes.some(({ matched }) => matched) ? undefined : mistakes.at(-1);
		if (missed) return `It does not match the mistaken call, ${shown(missed)}. ${this.howToWiden()}`;

		// A check that asks for a command after an edit holds no call, so it cannot be in the way.
		if (this.check.edit && this.check.needs) return undefined;

		const fixes = fix?.trim() ? await this.namedFixes(fix.trim(), mistakes) : this.inferredFixes();
		const held = fixes.find(({ matched }) => matched);
		if (held) return `It also matches the call that put things right, ${shown(held)}. ${this.howToNarrow()}`;

		return this.shareFault(mistakes);
	}

	private howToWiden(): string {
		if (this.check.edit) return 'Globs start at the project\'s root, and "adds" is literal text that the change adds.';
		const lifts = [
			this.check.unless && 'no "unless" word may be in it',
			this.check.needs && '"needs" must not have run before it',
		];
		return `${["Start the pattern with that call's program and use only its whole words", ...lifts].filter(Boolean).join("; ")}.`;
	}

	private howToNarrow(): string {
		return this.check.edit
			? 'Narrow the globs, or give the wrong text in "adds".'
			: 'Add the words that make the command wrong, or put what makes it right in "unless" or "needs".';
	}

	/** Tries each call as it would have been tried at the time, after those before it. */
	private async tryAll<C extends Call>(calls: C[], before: Action[] = []): Promise<Array<Tried<C>>> {
		const tried: Array<Tried<C>> = [];
		let satisfying = before.find((action) => satisfies(action, this.check));
		for (const call of calls) {
			const action = pastActionOf(call, this.trial.cwd);
			const stopping = await this.checks.stopping(action, async () => (satisfying ? [satisfying] : []));
			tried.push({ call, action, matched: stopping.length > 0 || this.checks.obliging(action).length > 0 });
			const failed = "failed" in call && call.failed;
			if (!failed && satisfies(action, this.check)) satisfying = action;
		}
		return tried;
	}

	/** The call that a model's text stands for. `content` is what a file is taken to have gained. */
	private callFor(text: string, content: string): Call {
		const isPath = this.check.edit && (!/\s/.test(text) || existsSync(toolPath(text, this.trial.root)));
		if (!isPath) return { name: "bash", input: { command: text } };
		return { name: "write", input: { path: toolPath(text, this.trial.root), content } };
	}

	/** The session's calls that a model's text names, as a command or as the end of a file's path. */
	private callsNamed(text: string): Past[] {
		const named = pastActionOf({ name: "bash", input: { command: text } }, this.trial.cwd).commands;
		const paths = [toolPath(text, this.trial.root), toolPath(text, this.trial.cwd)];
		const runsIt = ({ commands }: Action): boolean =>
			named.length > 0 && named.every((one) => commands.some((actual) => isNamedBy(actual, one)));
		const writesIt = ({ writes }: Action): boolean =>
			writes.some(({ path }) => paths.includes(path) || path.endsWith(`/${text}`));
		return this.past.filter(({ action }) => runsIt(action) || writesIt(action));
	}

	private async namedMistakes(text: string): Promise<Tried[]> {
		const real = this.callsNamed(text);
		return real.length > 0 ? real : this.tryAll([this.callFor(text, this.check.adds?.join("\n") ?? "")]);
	}

	private async namedFixes(text: string, mistakes: Tried[]): Promise<Tried[]> {
		const firstMistake = this.past.findIndex((one) => one.matched && mistakes.includes(one));
		const later = new Set(this.past.slice(firstMistake + 1));
		const real = this.callsNamed(text).findLast(
			(one) => later.has(one) && !one.call.failed && one.call.at >= (this.trial.quoteAt ?? 0),
		);
		if (real) return [real];
		return this.tryAll(
			[this.callFor(text, "")],
			this.past.filter(({ call }) => !call.failed).map(({ action }) => action),
		);
	}

	private beforeCorrection(): Past[] {
		return this.past.filter(({ call }) => call.at < (this.correctedAt ?? Number.POSITIVE_INFINITY));
	}

	/** The successful calls of the first turn after the correction that has any. Later prompts may ask for anything. */
	private answerToCorrection(): Past[] {
		const after = this.past.filter(
			({ call }) => !call.failed && call.at >= (this.correctedAt ?? Number.POSITIVE_INFINITY),
		);
		const end = this.trial.promptTimes.find((time) => time > (after[0]?.call.at ?? 0));
		return after.filter(({ call }) => end === undefined || call.at < end);
	}

	private isCalledWrong({ action }: Tried): boolean {
		// With these keys the command or the file is not wrong in itself, whatever the lesson says of it.
		if (this.check.needs || this.check.adds) return false;
		if (this.check.edit) return action.writes.some(({ path }) => this.wording.forbidsFile(path, this.trial.root));
		return action.commands.some((command) => this.wording.forbidsCommand(command));
	}

	private inferredMistakes(): Past[] {
		const before = this.beforeCorrection();
		const calledWrong = before.filter((one) => this.isCalledWrong(one));
		if (this.check.edit) return calledWrong;
		const advised = this.answerToCorrection()
			.flatMap(({ action }) => action.commands)
			.filter(({ program, args }) => args.length > 0 && this.wording.advises(program));
		const wasRedone = (command: Command): boolean =>
			advised.some((other) => other.program !== command.program && sameArguments(other, command));
		const redone = before.filter(({ action }) => action.commands.some(wasRedone));
		return [...this.causesOfError(), ...redone, ...calledWrong];
	}

	/** The calls that failed with the lesson's error. A matched call before them may be what set it off. */
	private causesOfError(): Past[] {
		const error = oneLine(this.trial.lesson.error ?? "").toLowerCase();
		if (!error) return [];
		const failures = this.past.filter(
			({ call }) =>
				call.failed &&
				oneLine(call.output ?? "")
					.toLowerCase()
					.includes(error),
		);
		const first = failures[0];
		if (!first) return [];
		return [...this.past.slice(0, this.past.indexOf(first)).filter(({ matched }) => matched), ...failures];
	}

	private inferredFixes(): Past[] {
		const earlierWrites = this.beforeCorrection().flatMap(({ action }) => action.writes);
		const isUndo = ({ action: { writes } }: Past): boolean =>
			this.check.edit !== undefined && writes.every((write) => earlierWrites.some((earlier) => undoes(write, earlier)));
		const failure = this.check.run ? this.past.findIndex(({ call, matched }) => matched && call.failed) : -1;
		// What the user went on to correct did not put things right, even if it succeeded.
		const retries = (failure === -1 ? [] : this.past.slice(failure)).filter(
			({ call }) => !call.failed && this.trial.quoteAt === undefined,
		);
		return [...this.answerToCorrection(), ...retries].filter((one) => !isUndo(one) && !this.isCalledWrong(one));
	}

	private async shareFault(mistakes: Tried[]): Promise<string | undefined> {
		const keysOf = async ({ action }: Tried): Promise<string[]> => {
			const parts: Array<[string, Action]> = this.check.edit
				? action.writes.map((write) => [write.path, { commands: [], writes: [write] }])
				: action.commands.map((command) => [
						[command.program, ...command.args].join(" "),
						{ commands: [command], writes: [] },
					]);
			const keys: string[] = [];
			for (const [key, part] of parts)
				if ((await this.checks.stopping(part, async () => [])).length > 0) keys.push(key);
			return keys;
		};
		const mistaken = new Set((await Promise.all(mistakes.map(keysOf))).flat());
		const ordinary = (await this.tryAll(this.trial.ordinary)).filter(
			({ action }) => (this.check.edit ? action.writes : action.commands).length > 0,
		);
		const held: Tried[] = [];
		for (const one of ordinary) {
			if (!one.matched || this.isCalledWrong(one)) continue;
			if ((await keysOf(one)).some((key) => !mistaken.has(key))) held.push(one);
		}
		const share = held.length / ordinary.length;
		if (!held[0] || ordinary.length < MIN_ORDINARY_CALLS || share <= LARGE_SHARE) return undefined;
		const kind = this.check.edit ? "edits" : "commands";
		return `It matches ${percent(share)} of this project's ordinary ${kind}, such as ${shown(held[0])}. ${this.howToNarrow()}`;
	}
}

/** Why the check fails, in words that let the model mend it. Undefined if it passes. */
export async function tryCheck(check: Check, trial: Trial): Promise<string | undefined> {
	return new CheckTrial(check, trial).fault();
}
