/**
 * Follows one session step by step, and says which rules a call goes against and which reminders are due. The gate,
 * the trial of a new check and the preview all use it.
 *
 * Each condition remembers how far it has read the finished calls, and reads on only when its check matches. So a late
 * call costs no more than an early one, and a check that arrives in mid-session still sees all that came before.
 */

import { cached } from "../base/objects.ts";
import { type Check, type Condition, writeCheck } from "../store/check.ts";
import type { RawStep } from "../transcript/messages.ts";
import type { Call } from "../transcript/turns.ts";
import type { Action } from "./action.ts";
import { type CallOutcome, inOrder, type LinesSeen, PastCall } from "./calls.ts";
import { type Context, type Deed, NOTHING, type Progress, type Tracker, trackerFor } from "./conditions.ts";
import { type CheckRule, Matcher, RuleFolder } from "./match.ts";

export interface Finding<R extends CheckRule = CheckRule> {
	rule: R;
	condition: Condition;
	/** The command or the change that the rule speaks of. */
	deed: Deed;
	/** The ways to meet the condition, each with all that it still takes. */
	missing: string[][];
}

interface Follower {
	matcher: Matcher;
	trackers: Array<Tracker & { progress: Progress; callsRead: number }>;
}

/** Pi records no result for a call inside a script that succeeds, or for a silent command of the user's. */
const MAY_LACK_RESULT = /^user-|\//;

const textOfCheck = new WeakMap<Check, string>();

export class Evaluator implements Context {
	/** The calls that have run, in the order in which they ended. */
	readonly calls: PastCall[] = [];
	/** Where in `calls` the current run begins. */
	runStart = 0;
	typed: string[] = [];
	readonly uncommitted: Context["uncommitted"];
	readonly #cwd: string;
	readonly #announced = new Map<string, Call>();
	/** The calls that were let through and whose results are not in the session yet. */
	readonly #underway = new Map<string, PastCall>();
	readonly #followers = new Map<string, Follower>();
	readonly #places = new Map<string, RuleFolder>();
	readonly #readings = new Map<string, LinesSeen[]>();
	#callsSearched = 0;
	#lost = (_call: PastCall, _at: number): boolean => false;
	#phase: "prompted" | "working" | "finished" = "finished";

	constructor(cwd: string, uncommitted?: Context["uncommitted"]) {
		this.#cwd = cwd;
		this.uncommitted = uncommitted ?? (() => this.calls.flatMap(({ action }) => action.writes));
	}

	/** A message that comes while the agent works steers it, and belongs to the same run. */
	startsRun({ role }: RawStep): boolean {
		return (role === "user" || role === "attached") && this.#phase === "finished";
	}

	/** `next` is the step after it, if that is known. */
	add(step: RawStep, next?: RawStep): void {
		const { role, text, call, callId } = step;
		if (this.startsRun(step)) [this.runStart, this.typed, this.#phase] = [this.calls.length, [], "prompted"];
		if (this.#phase === "prompted") this.#underway.clear();
		if (role === "user") this.typed.push(text);
		if (callId === undefined) {
			if (role === "assistant" || role === "event") this.#phase = "finished";
		} else if (call) {
			this.#announced.set(callId, call);
			if (!callId.startsWith("user-")) this.#phase = "working";
			if (MAY_LACK_RESULT.test(callId) && next?.callId !== callId) this.#close(callId, { failed: false, output: "" });
		} else {
			// Pi leaves some of a long script's calls out of its record.
			for (const [id, { outcome }] of this.#underway) if (id.startsWith(`${callId}/`)) this.#close(id, outcome);
			this.#close(callId, role === "event" ? undefined : { failed: role === "error", output: text });
		}
	}

	/** A call without an outcome was held. */
	#close(id: string, outcome: CallOutcome | undefined): void {
		const call = this.#announced.get(id);
		const past = this.#underway.get(id) ?? (call && new PastCall(id, call, this.#cwd));
		this.#announced.delete(id);
		this.#underway.delete(id);
		if (!past || !outcome) return;
		past.outcome ??= outcome;
		this.calls.push(past);
	}

	/** Calls of the same answer or script have to see one another before the session records them. */
	start(id: string, call: Call, action: Action): void {
		this.#underway.set(id, new PastCall(id, call, this.#cwd, action));
	}

	end(id: string, outcome: CallOutcome): void {
		const past = this.#underway.get(id);
		if (past) past.outcome = outcome;
	}

	/** Of the calls so far, only these still have their results in the model's context. */
	keepInContext(kept: ReadonlySet<string>): void {
		const count = this.calls.length;
		this.#lost = ({ id }, at) => at < count && !kept.has(id);
		this.#readings.clear();
		this.#callsSearched = 0;
	}

	readonly hasRead = (path: string): boolean => {
		for (; this.#callsSearched < this.calls.length; this.#callsSearched++) {
			const past = this.calls[this.#callsSearched];
			for (const reading of past && !this.#lost(past, this.#callsSearched) ? past.readings() : [])
				this.#readings.set(reading.path, [...(this.#readings.get(reading.path) ?? []), reading]);
		}
		const parts = (this.#readings.get(path) ?? []).toSorted((a, b) => a.from - b.from);
		return parts.reduce((line, { from, next }) => (from <= line ? Math.max(line, next) : line), 1) === Infinity;
	};

	/** Equal rules share one, so that reading the store again does not mean reading the session again. */
	#followerOf(rule: CheckRule): Follower {
		const text = cached(textOfCheck, rule.check, () => writeCheck(rule.check));
		return cached(this.#followers, `${rule.root}\n${rule.everywhere}\n${text}`, () => {
			const place = cached(this.#places, rule.root, () => new RuleFolder(rule.root));
			const matcher = new Matcher(rule, place);
			const trackers = matcher.conditions.map((condition) => trackerFor(condition, matcher));
			return { matcher, trackers: trackers.map((tracker) => ({ ...tracker, progress: NOTHING, callsRead: 0 })) };
		});
	}

	#missing(tracker: Follower["trackers"][number], deed: Deed, justBefore: () => Deed[]): string[][] | undefined {
		if (!tracker.advance) return tracker.missing(NOTHING, deed, this);
		for (const past of this.calls.slice(tracker.callsRead))
			tracker.progress = past.deeds().reduce(tracker.advance, tracker.progress);
		tracker.callsRead = this.calls.length;
		const latest = [...[...this.#underway.values()].flatMap((past) => past.deeds()), ...justBefore()];
		return tracker.missing(latest.reduce(tracker.advance, tracker.progress), deed, this);
	}

	/** The action's commands or changes that the rule speaks of, whether or not its conditions are met. */
	matched(rule: CheckRule, { commands, writes }: Action): Deed[] {
		const deeds: Deed[] = rule.check.run ? commands : writes;
		return deeds.filter(this.#followerOf(rule).matcher.matches);
	}

	/** Why the action may not run now, in the order of the rules. */
	holds<R extends CheckRule>(rules: readonly R[], action: Action): Finding<R>[] {
		return rules.flatMap((rule) =>
			this.matched(rule, action).flatMap((deed) =>
				this.#followerOf(rule).trackers.flatMap((tracker) => {
					const missing = !tracker.reminds && this.#missing(tracker, deed, () => leadingTo(deed, action));
					return missing ? { rule, condition: tracker.condition, deed, missing } : [];
				}),
			),
		);
	}

	/** What the changes from call number `from` on still ask for. */
	reminders<R extends CheckRule>(rules: readonly R[], from: number = this.runStart): Finding<R>[] {
		let deeds: Deed[] | undefined;
		return rules.flatMap((rule) => {
			const { matcher, trackers } = this.#followerOf(rule);
			return trackers.flatMap((tracker) => {
				if (!tracker.reminds) return [];
				deeds ??= this.calls.slice(from).flatMap((past) => past.deeds());
				const deed = deeds.findLast(matcher.matches);
				const missing = deed && this.#missing(tracker, deed, () => []);
				return missing ? { rule, condition: tracker.condition, deed, missing } : [];
			});
		});
	}
}

/** What the same call will have done by then. A command counts only if its failure would keep `deed` from running. */
function leadingTo(deed: Deed, action: Action): Deed[] {
	const dependsOnOthers = "program" in deed && !deed.isProven && !deed.surelyRuns;
	const deeds = inOrder(action, (command) => command === deed || command.isProven || dependsOnOthers);
	return deeds.slice(0, deeds.indexOf(deed));
}
