/**
 * Decides whether a call runs.
 *
 * A call that goes against a check is held, and the model is told why. If its very next answer repeats that command or
 * changes that file, it has thought it over, and may do so until the next prompt. Any other call is held afresh. Only
 * the user can let a call past an enforced check.
 */

import { basename, relative } from "node:path";
import { describe } from "../base/errors.ts";
import { safeText } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { lessonsOn } from "../inject/file-lessons.ts";
import { disarm } from "../learn/removing.ts";
import { escapeTags, injectionText, renderItems, renderPart, wrapBlock } from "../recall/block.ts";
import { patternWords } from "../store/check.ts";
import type { Entry } from "../store/entry.ts";
import { Feed } from "../transcript/feed.ts";
import type { Call } from "../transcript/turns.ts";
import { confirm } from "../tui/dialog.ts";
import { plainLine } from "../tui/parts.ts";
import { type Action, actionOf, type Write } from "./action.ts";
import { isAsked, nameOfDeed } from "./conditions.ts";
import { Evaluator, type Finding } from "./evaluator.ts";
import { type CheckEvent, CheckLog } from "./log.ts";
import type { CheckRule } from "./match.ts";
import { uncommittedIn } from "./uncommitted.ts";

/** A check is put in doubt by this many overrides in a row that the user neither asked for nor objected to. */
const OVERRIDES_TO_DISARM = 3;

export type LessonRule = CheckRule & { id: string; lesson: Entry };
type Breach = Finding<LessonRule>;

/** The block that the model gets in place of the result, or the lessons that the call runs against. */
export type Ruling = ({ held: string } | { overridden: string }) & {
	/** The command or file that matched, which may be a small part of the call. */
	matched?: string;
};

function lessonsOf(findings: Breach[]): Entry[] {
	return [...new Set(findings.map(({ rule }) => rule.lesson))];
}

function headingFor({ enforced, instruction }: Entry): string {
	return enforced ? "enforced" : instruction ? "held by instruction" : "held";
}

function keyOf({ rule, deed }: Breach): string {
	return `${rule.id} ${nameOfDeed(deed)}`;
}

/** Tells the model what the condition still takes. */
function demandOf({ condition, missing }: Finding): string {
	if (condition.kind === "never") return "";
	const quoted = (text: string): string => `\`${escapeTags(oneLine(safeText(text)))}\``;
	const heading = condition.kind === "before" && condition.since ? "before since" : condition.kind;
	return injectionText(heading, { missing: missing.map((all) => all.map(quoted).join(" and ")).join(", or ") });
}

/** The words that a user would type to ask for the call: "commit" for `git commit`, or the file's name. */
function wordsFor({ rule, deed }: Breach): string[] {
	if ("path" in deed) return [basename(deed.path)];
	const lastWord = (pattern: string): string => patternWords(pattern).findLast((word) => word[0] !== "-") ?? "";
	const words = rule.check.run?.map(lastWord);
	return words?.filter((word) => word === deed.program || deed.args.includes(word)) ?? [];
}

export class Gate {
	readonly #session: Session;
	readonly #log: CheckLog;
	#feed = new Feed();
	#evaluator: Evaluator;
	#answer = 0;
	/** For each command or file that a lesson held since the last prompt, the answer that it was in. */
	readonly #heldIn = new Map<string, number | "overridden">();
	readonly #reminded = new Set<string>();
	/** The first call that a reminder can be due for. Steering and follow-up messages do not move it. */
	#owedFrom: number;
	#leafBeforeRun: string | null;

	constructor(session: Session, leafBeforeRun: string | null = null) {
		this.#leafBeforeRun = leafBeforeRun;
		this.#session = session;
		this.#log = new CheckLog(session.store);
		this.#evaluator = new Evaluator(session.ctx.cwd, this.#uncommitted);
		this.#owedFrom = this.evaluator.runStart;
	}

	/** If git fails, the check holds as it would without git. */
	readonly #uncommitted = (folder: string): Write[] => {
		try {
			return uncommittedIn(folder);
		} catch (error) {
			this.#session.warn(describe(error));
			return [];
		}
	};

	/** It has seen all that is in the session by now. */
	get evaluator(): Evaluator {
		const { sessionManager, cwd } = this.#session.ctx;
		const news = this.#feed.next(sessionManager, this.#leafBeforeRun);
		if (!news) {
			[this.#feed, this.#evaluator] = [new Feed(), new Evaluator(cwd, this.#uncommitted)];
			return this.evaluator;
		}
		for (const [at, step] of news.steps.entries()) this.#evaluator.add(step, news.steps[at + 1]);
		if (news.kept) this.#evaluator.keepInContext(news.kept);
		return this.#evaluator;
	}

	beforeRun(leaf: string | null): void {
		this.#owedFrom = this.evaluator.calls.length;
		this.#leafBeforeRun = leaf;
	}

	afterMessage(role: string): void {
		if (role === "assistant") this.#answer++;
		if (role !== "user") return;
		this.#heldIn.clear();
		this.#reminded.clear();
	}

	/** `forms` are the call as the model made it and, if that differs, as another extension has rewritten it. */
	async judge(
		id: string,
		forms: [Call, ...Call[]],
		rules: LessonRule[],
		unseenOnFiles: Entry[],
	): Promise<Ruling | undefined> {
		const { cwd } = this.#session.ctx;
		const [call, ...rewritten] = forms;
		const action = actionOf(call, cwd, { hasRun: false });
		const actions = [action, ...rewritten.map((form) => actionOf(form, cwd, { hasRun: false }))];
		const { evaluator } = this;
		const heldIn = (finding: Breach): unknown => this.#heldIn.get(keyOf(finding));
		const findings = actions.flatMap((one) => evaluator.holds(rules, one));
		const firm = findings.filter(({ rule }) => rule.lesson.enforced);
		const soft = findings.filter((finding) => !finding.rule.lesson.enforced && heldIn(finding) !== "overridden");
		const breaches = [...firm, ...soft];
		const unconsidered = soft.filter((finding) => heldIn(finding) !== this.#answer - 1);
		const paths = actions.flatMap(({ writes }) => writes.map(({ path }) => path));
		const changed = lessonsOn(this.#session, paths);
		const onFiles = unseenOnFiles.filter((entry) => changed.includes(entry) && !lessonsOf(findings).includes(entry));
		const [first] = [...firm, ...unconsidered, ...soft];
		const matched = first && ("path" in first.deed ? relative(cwd, first.deed.path) : nameOfDeed(first.deed));
		const newlyHeld = [...firm, ...unconsidered].filter((finding) => heldIn(finding) !== this.#answer);
		this.#record(newlyHeld, "held");

		if (onFiles.length > 0 || unconsidered.length > 0 || !(await this.#userAllows(call, action, lessonsOf(firm)))) {
			for (const finding of breaches) this.#heldIn.set(keyOf(finding), this.#answer);
			const byHeading = Map.groupBy(lessonsOf(breaches), headingFor);
			const parts = [...byHeading].map(([heading, lessons]) => renderPart(heading, lessons));
			const demands = new Set(breaches.map(demandOf));
			return { matched, held: wrapBlock(parts, ...demands, renderPart("held for file", onFiles)) };
		}

		evaluator.start(id, call, action);
		if (breaches.length === 0) return undefined;
		for (const finding of soft) this.#heldIn.set(keyOf(finding), "overridden");
		this.#record(breaches, "overridden");
		for (const lesson of lessonsOf(soft)) await this.#session.inBackground(() => this.#disarmIfUseless(lesson));
		return { matched, overridden: wrapBlock(renderItems(lessonsOf(breaches))) };
	}

	async #userAllows({ input }: Call, { writes }: Action, firm: Entry[]): Promise<boolean> {
		const { ctx, isSubagent } = this.#session;
		if (firm.length === 0) return true;
		if (!ctx.hasUI || isSubagent) return false;
		const rules = firm.map((lesson) => `Your rule: ${plainLine(lesson.summary)} (${lesson.id})`);
		const edits = writes.map(({ path, newText }) => `${path}\n${newText.replaceAll("\0", "\n…\n")}`);
		return confirm(ctx, {
			title: "Hindsight: let this call through?",
			subject: safeText(rules.join("\n")),
			details: safeText(String(input.command ?? edits.join("\n"))),
			signal: ctx.signal,
		});
	}

	#record(findings: Breach[], event: CheckEvent["event"]): void {
		if (findings.length === 0 || !this.#session.mayWrite) return;
		void this.#session.inBackground(() => {
			for (const [id, own] of Map.groupBy(findings, ({ rule }) => rule.id)) {
				const asked = isAsked(own.flatMap(wordsFor), this.#evaluator.typed) || undefined;
				this.#log.append({ at: Date.now(), id, event, asked });
			}
		});
	}

	/** Any later change to the lesson, such as a correction, starts the count again. */
	async #disarmIfUseless({ id }: Entry): Promise<void> {
		const session = this.#session;
		if (!session.mayWrite || this.#log.overridesInARow(id, 0) < OVERRIDES_TO_DISARM) return;
		const changed = session.store.history.read().findLast((change) => change.steps.some((step) => step.id === id));
		if (this.#log.overridesInARow(id, changed?.at ?? 0) < OVERRIDES_TO_DISARM) return;
		const notice = await disarm(session.store, id, OVERRIDES_TO_DISARM, { session: session.id });
		if (notice) session.warn(notice);
	}

	/** What the agent still has to do before it finishes. Each lesson reminds it once a prompt. */
	reminder(rules: LessonRule[]): string {
		const due = this.evaluator.reminders(rules, this.#owedFrom).filter(({ rule }) => !this.#reminded.has(rule.id));
		for (const { rule } of due) this.#reminded.add(rule.id);
		this.#record(due, "held");
		const byRule = [...Map.groupBy(due, ({ rule }) => rule)];
		return wrapBlock(byRule.map(([{ lesson }, own]) => [...own.map(demandOf), renderItems([lesson])].join("\n")));
	}
}
