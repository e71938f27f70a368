/**
 * Tries a check before it is armed. It has to match the mistaken call if there is one, it may not hold the call that
 * put things right, and it may not hold a large share of the project's ordinary calls.
 */

import { existsSync } from "node:fs";
import { toolPath } from "../base/paths.ts";
import { oneLine, percent } from "../base/strings.ts";
import type { CheckToTry } from "../learn/context.ts";
import { type Check, conditionsOf } from "../store/check.ts";
import type { Call, Recorded } from "../transcript/turns.ts";
import type { Write } from "./action.ts";
import { nameOfDeed } from "./conditions.ts";
import type { CheckRule } from "./match.ts";
import { holdsOften, nameOfCall, otherSessions, previewCheck, remindsOften, type TriedCall } from "./preview.ts";
import { readScript, type ShellCommand } from "./shell.ts";

export interface Recording extends Recorded {
	sessionFile?: string;
	root: string;
}

/** With fewer runs than this, a share says more about one afternoon than about the project. */
const MIN_RUNS = 4;

/** Whether `actual` is the command that `named` gives, in full or with some words left out. */
function isNamedBy(actual: ShellCommand, named: ShellCommand): boolean {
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

function howToWiden({ edit, unless }: Check): string {
	if (edit) return 'Globs start at the project\'s root, and "adds" is literal text that the change adds.';
	return `Start the pattern with that call's program and use only its whole words${unless ? '; no "unless" word may be in it' : ""}.`;
}

function howToNarrow({ edit }: Check): string {
	return edit
		? 'Narrow the globs, or give the wrong text in "adds".'
		: 'Add the words that make the command wrong, or put what makes it right in "unless", "needs" or "asked".';
}

class Trial {
	readonly #candidate: CheckToTry;
	readonly #recording: Recording;
	readonly #rule: CheckRule;
	readonly #calls: TriedCall[];
	/** The check holds whatever it matches, so a call can be judged without its session. */
	readonly #isBan: boolean;

	constructor(candidate: CheckToTry, recording: Recording) {
		this.#candidate = candidate;
		this.#recording = recording;
		this.#rule = { check: candidate.check, root: recording.root };
		this.#calls = previewCheck(this.#rule, [recording]).calls;
		this.#isBan = conditionsOf(candidate.check).some(({ kind }) => kind === "never");
	}

	fault(others: () => Recorded[]): string | undefined {
		const { check, mistake, fix } = this.#candidate;
		const mistakes = mistake?.trim() ? this.#namedMistakes(mistake.trim()) : this.#causesOfError();
		const missed = mistakes.some(({ matched }) => matched.length > 0) ? undefined : mistakes.at(-1);
		if (missed) return `It does not match the mistaken call, \`${nameOfCall(missed.call)}\`. ${howToWiden(check)}`;

		const fixes = fix?.trim() ? this.#namedFixes(fix.trim(), mistakes) : this.#inferredFixes();
		const held = fixes.find(({ held }) => held.length > 0);
		if (held)
			return `It also matches the call that put things right, \`${nameOfCall(held.call)}\`. ${howToNarrow(check)}`;
		return this.#shareFault(others());
	}

	/** For a text that names no recorded call. `content` is what a file is taken to have gained. */
	#imagined(text: string, content: string): TriedCall[] {
		const { root, cwd } = this.#recording;
		const path = toolPath(text, root);
		const isPath = this.#rule.check.edit && (!/\s/.test(text) || existsSync(path));
		const call: Call = isPath
			? { name: "write", input: { path, content } }
			: { name: "bash", input: { command: text } };
		return previewCheck(this.#rule, [{ cwd, steps: [{ role: "call", text, at: 0, call }] }]).calls;
	}

	/** The session's calls that a model's text names, as a command or as the end of a file's path. */
	#callsNamed(text: string): TriedCall[] {
		const { root, cwd } = this.#recording;
		const named = readScript(text, cwd).commands;
		const paths = [toolPath(text, root), toolPath(text, cwd)];
		return this.#calls.filter(
			({ action: { commands, writes } }) =>
				(named.length > 0 && named.every((one) => commands.some((actual) => isNamedBy(actual, one)))) ||
				writes.some(({ path }) => paths.includes(path) || path.endsWith(`/${text}`)),
		);
	}

	#namedMistakes(text: string): TriedCall[] {
		const real = this.#callsNamed(text);
		return real.length > 0 ? real : this.#imagined(text, this.#rule.check.adds?.join("\n") ?? "");
	}

	#namedFixes(text: string, mistakes: TriedCall[]): TriedCall[] {
		const first = this.#calls.findIndex((one) => one.matched.length > 0 && mistakes.includes(one));
		const later = new Set(this.#calls.slice(first + 1));
		const real = this.#callsNamed(text).findLast(
			(one) => later.has(one) && one.failure === undefined && one.at >= (this.#candidate.said?.at ?? 0),
		);
		if (real) return [real];
		return this.#isBan ? this.#imagined(text, "") : [];
	}

	/** The calls up to the last one that failed with the lesson's error. Any of them may be what set it off. */
	#causesOfError(): TriedCall[] {
		const error = oneLine(this.#candidate.lesson.error ?? "").toLowerCase();
		const hasError = ({ failure = "" }: TriedCall): boolean => oneLine(failure).toLowerCase().includes(error);
		return error ? this.#calls.slice(0, this.#calls.findLastIndex(hasError) + 1) : [];
	}

	/** What succeeded in answer to the user's words, or without any, after a call that the check holds had failed. */
	#inferredFixes(): TriedCall[] {
		const { said } = this.#candidate;
		const failure = this.#calls.find(({ held, failure }) => held.length > 0 && failure !== undefined);
		const start = said?.at ?? (this.#rule.check.run && failure?.at) ?? Infinity;
		const after = this.#calls.filter(({ at, failure }) => at >= start && failure === undefined);
		// A later prompt may ask for anything.
		const end = this.#recording.steps.find(({ role, at }) => role === "user" && at > start)?.at ?? Infinity;
		const earlier = this.#calls.filter(({ at }) => at < start).flatMap(({ action }) => action.writes);
		const isUndo = ({ held }: TriedCall): boolean =>
			held.every((deed) => "path" in deed && earlier.some((write) => undoes(deed, write)));
		return after.filter((one) => one.at < end && !isUndo(one));
	}

	/** A ban that holds much is too wide. A condition may be just what the user meant, so they are asked. */
	#shareFault(others: Recorded[]): string | undefined {
		const { check, onBurden } = this.#candidate;
		const burden = (doubt: string): string | undefined =>
			onBurden ? void onBurden(doubt) : `Only the user can set it, with /hindsight check, because ${doubt}.`;
		const sessions = this.#isBan ? others : [...others, this.#recording];
		const preview = previewCheck(this.#rule, sessions);
		const { calls, held, editingRuns, remindedRuns } = preview;
		if (editingRuns >= MIN_RUNS && remindsOften(preview)) {
			const rate = `${percent(remindedRuns / editingRuns)} of the last ${editingRuns} runs that changed a file`;
			return burden(`its check would have sent the agent back in ${rate}`);
		}
		// The mistake itself is no ordinary call, however often it was made.
		const mistaken = new Set(this.#isBan ? this.#calls.flatMap((one) => one.held.map(nameOfDeed)) : []);
		const ordinary = held.filter((one) => one.held.some((deed) => !mistaken.has(nameOfDeed(deed))));
		if (!ordinary[0] || !holdsOften({ held: ordinary, calls })) return undefined;
		const share = `${percent(ordinary.length / calls.length)} of this project's ordinary ${check.edit ? "edits" : "commands"}`;
		if (this.#isBan) return `It matches ${share}, such as \`${nameOfCall(ordinary[0].call)}\`. ${howToNarrow(check)}`;
		return burden(`its check would have held ${share}`);
	}
}

/** Why the check fails on what really happened, in words that let the model mend it. Undefined if it passes. */
export function tryOnRecording(
	candidate: CheckToTry,
	recording: Recording,
	others = (): Recorded[] => otherSessions(recording.sessionFile, recording.root),
): string | undefined {
	return new Trial(candidate, recording).fault(others);
}
