/** What each condition keeps in mind of a session, and what it finds missing. */

import { statSync } from "node:fs";
import { BAD_PATH, tolerate } from "../base/errors.ts";
import { toolPath, withoutLinks } from "../base/paths.ts";
import { isNegated } from "../learn/negation.ts";
import { CHANGED_FILE, type Condition } from "../store/check.ts";
import type { Write } from "./action.ts";
import type { Matcher, Test } from "./match.ts";
import type { ShellCommand } from "./shell.ts";

/** A change, or a command that succeeded unless it is marked as failed. */
export type Deed = (ShellCommand & { failed?: true }) | Write;

export function nameOfDeed(deed: Deed): string {
	return "path" in deed ? deed.path : [deed.program, ...deed.args].join(" ");
}

/** What has been done towards a condition. */
export type Progress = ReadonlySet<string>;
export const NOTHING: Progress = new Set();
/** Stands among the commands that are done, none of which is empty. */
const OUTDATED = "";

export interface Context {
	/** What the user typed in this run, oldest first. */
	typed: readonly string[];
	hasRead(realPath: string): boolean;
	/** Git knows them in a live session. A recording has only its own changes. */
	uncommitted(folder: string): Write[];
}

export interface Tracker {
	condition: Condition;
	/** It holds no call, and is asked when the agent is about to finish. */
	reminds?: true;
	advance?(progress: Progress, deed: Deed): Progress;
	/** The ways to meet it, each with all that it still takes. Undefined if it is met. */
	missing(progress: Progress, deed: Deed, context: Context): string[][] | undefined;
}

const SENTENCE_END = /[.!?](?:\s|$)|[\n。！？]/;
/** Scripts without spaces have no edges of words. */
const WORD_PART = /[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\p{N}_-]/u;

function mentions(sentence: string, word: string): boolean {
	const pieces = sentence.toLowerCase().split(word.toLowerCase());
	return pieces.some((after, at) => at > 0 && !WORD_PART.test(`${pieces[at - 1]?.slice(-1)}${after.slice(0, 1)}`));
}

/** The last message that has one of the words decides, so steering can give leave and take it back. */
export function isAsked(words: string[], typed: readonly string[]): boolean {
	const sentences = typed.map((text) =>
		text.split(SENTENCE_END).filter((sentence) => words.some((word) => mentions(sentence, word))),
	);
	return sentences.findLast((found) => found.length > 0)?.some((sentence) => !isNegated(sentence)) ?? false;
}

function needs(choices: string[][], outdates: Test | undefined, matcher: Matcher): Omit<Tracker, "condition"> {
	const commands = choices.flat().map((name) => ({ name, matches: matcher.runs([name]) }));
	return {
		advance(done, deed) {
			if (outdates?.(deed)) return new Set([OUTDATED]);
			const names = commands.filter(({ matches }) => matches(deed)).map(({ name }) => name);
			if (names.length === 0) return done;
			return "failed" in deed ? done.difference(new Set(names)) : done.union(new Set(names));
		},
		missing(done) {
			const left = choices.map((all) => all.filter((name) => !done.has(name)));
			return left.every((names) => names.length > 0) ? left : undefined;
		},
	};
}

/** A commit of other files, such as a README, waits for nothing, unless the session has changed one of those in `since`. */
function needsSince(choices: string[][], since: string[], matcher: Matcher): Omit<Tracker, "condition"> {
	const [outdates, isCommit] = [matcher.changes(since), matcher.runs(["git commit"])];
	const tracker = needs(choices, outdates, matcher);
	return {
		...tracker,
		missing(done, deed, context) {
			const left = tracker.missing(done, deed, context);
			if (!left || done.has(OUTDATED) || !("cwd" in deed && deed.cwd && isCommit(deed))) return left;
			const files = context.uncommitted(deed.cwd);
			return files.length === 0 || files.some(outdates) ? left : undefined;
		},
	};
}

/** A piece of work ends with a commit, so a change after one needs a companion of its own. */
function also(globs: string[], matcher: Matcher): Omit<Tracker, "condition"> {
	const [isCompanion, isCommit] = [matcher.changes(globs), matcher.runs(["git commit"])];
	return {
		advance(done, deed) {
			if (isCompanion(deed)) return new Set(["changed"]);
			if (isCommit(deed) && !("failed" in deed)) return new Set([...done, "committed"]);
			return done.has("committed") && matcher.matches(deed) ? NOTHING : done;
		},
		missing: (done) =>
			done.has("changed") ? undefined : globs.filter((glob) => glob[0] !== "!").map((glob) => [glob]),
	};
}

/** A file that does not exist or is empty has nothing to read. */
function unread(files: string[], deed: Deed, { place }: Matcher, { hasRead }: Context): string[][] | undefined {
	if (!("path" in deed)) return undefined;
	const roots = place.rootsAt(deed.path);
	const left = files.flatMap((file) => {
		const paths = file === CHANGED_FILE ? [deed.realPath] : roots.map((root) => withoutLinks(toolPath(file, root)));
		const stats = tolerate(BAD_PATH, () => statSync(paths[0] ?? "", { throwIfNoEntry: false }));
		return stats?.isFile() && stats.size > 0 && !paths.some(hasRead) ? paths.slice(0, 1) : [];
	});
	return left.length > 0 ? [left] : undefined;
}

export function trackerFor(condition: Condition, matcher: Matcher): Tracker {
	switch (condition.kind) {
		case "never":
			return { condition, missing: () => [] };
		case "before":
			if (condition.since) return { condition, ...needsSince(condition.choices, condition.since, matcher) };
			return { condition, ...needs(condition.choices, undefined, matcher) };
		case "after":
			return { condition, reminds: true, ...needs(condition.choices, matcher.matches, matcher) };
		case "also":
			return { condition, reminds: true, ...also(condition.globs, matcher) };
		case "asked":
			return { condition, missing: (_done, _deed, { typed }) => (isAsked(condition.words, typed) ? undefined : []) };
		case "reads":
			return { condition, missing: (_done, deed, context) => unread(condition.files, deed, matcher, context) };
	}
}
