/**
 * Decides whether a call runs.
 *
 * A matching call is held, and the model is told why. If its very next answer matches again, it has thought it over:
 * the call runs, and the check rests until the next prompt. Only the user can let a call past an enforced check.
 */

import { safeText } from "../base/secrets.ts";
import { clipMiddle, oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { lessonsOn } from "../inject/file-lessons.ts";
import { disarm } from "../learn/removing.ts";
import { escapeTags, injectionText, renderItems, renderPart, wrapBlock } from "../recall/block.ts";
import type { CheckedLesson } from "../recall/standing.ts";
import type { Entry } from "../store/entry.ts";
import type { Transcript } from "../transcript/transcript.ts";
import type { Call } from "../transcript/turns.ts";
import { stepsOf } from "../transcript/turns.ts";
import type { Action } from "./action.ts";
import { actionOf, pastActionOf } from "./action.ts";
import { pastCalls } from "./calls.ts";
import type { CheckEvent } from "./log.ts";
import { CheckLog } from "./log.ts";
import { CheckSet, satisfies } from "./match.ts";

/** A check is put in doubt by this many overrides in a row that the user did not object to. */
const OVERRIDES_TO_DISARM = 3;

export interface RunState {
	/** How many answers and prompts there have been. */
	answer: number;
	prompt: number;
	/** The shell commands that ran since this Pi opened the session. */
	commands: Call[];
}

/** What the checks remember. It starts afresh with each prompt. */
class PromptMemory {
	/** By lesson id, the last answer in which it held a call. */
	readonly heldIn = new Map<string, number>();
	readonly resting = new Set<string>();
	readonly reminded = new Set<string>();
	/** The changes whose `needs` command has not run yet. */
	owed: { lesson: CheckedLesson; path: unknown }[] = [];
}

export class Gate {
	readonly #session: Session;
	readonly #transcript: Transcript;
	readonly #run: RunState;
	readonly #log: CheckLog;
	#compiled?: { lessons: CheckedLesson[]; set: CheckSet<CheckedLesson> };
	#remembered?: { prompt: number; memory: PromptMemory };

	constructor(session: Session, transcript: Transcript, run: RunState) {
		this.#session = session;
		this.#transcript = transcript;
		this.#run = run;
		this.#log = new CheckLog(session.store);
	}

	get #memory(): PromptMemory {
		const { prompt } = this.#run;
		if (this.#remembered?.prompt !== prompt) this.#remembered = { prompt, memory: new PromptMemory() };
		return this.#remembered.memory;
	}

	#checksOf(lessons: CheckedLesson[]): CheckSet<CheckedLesson> {
		const known = this.#compiled;
		if (known?.lessons.length === lessons.length && known.lessons.every((lesson, at) => lesson === lessons[at]))
			return known.set;
		this.#compiled = { lessons, set: new CheckSet(lessons, this.#session.project.root) };
		return this.#compiled.set;
	}

	/** The commands that have run in this session, also before it was resumed. */
	async #earlier(): Promise<Action[]> {
		const recorded = pastCalls(stepsOf(this.#transcript.turns())).filter(
			(call) => call.hasRun && "command" in call.input,
		);
		return [...recorded, ...this.#run.commands].map((call) => pastActionOf(call, this.#session.ctx.cwd));
	}

	/** The block that the model gets in place of the call's result, if the call is held. */
	async reasonToHold(call: Call, lessons: CheckedLesson[], unseenOnFiles: Entry[]): Promise<string | undefined> {
		const { heldIn, resting } = this.#memory;
		const { answer } = this.#run;
		const checks = this.#checksOf(lessons);
		const action = await actionOf(call, this.#session.ctx.cwd);
		const matched = await checks.stopping(action, () => this.#earlier());
		const firm = matched.filter((lesson) => lesson.enforced);
		const soft = matched.filter((lesson) => !lesson.enforced && !resting.has(lesson.id));
		const insisted = soft.filter((lesson) => heldIn.get(lesson.id) === answer - 1);
		const changed = lessonsOn(
			this.#session,
			action.writes.map((write) => write.path),
		);
		const onFiles = unseenOnFiles.filter(
			(entry) => changed.includes(entry) && !matched.some(({ id }) => id === entry.id),
		);

		const fresh = [...firm, ...soft].filter((lesson) => !insisted.includes(lesson) && heldIn.get(lesson.id) !== answer);
		this.#record(fresh, "held");
		const isHeld = onFiles.length > 0 || insisted.length < soft.length || !(await this.#userAllows(call, firm));
		if (isHeld) {
			for (const { id } of [...firm, ...soft]) heldIn.set(id, answer);
			return wrapBlock([renderPart("enforced", firm), renderPart("held", soft), renderPart("held for file", onFiles)]);
		}
		for (const { id } of insisted) resting.add(id);
		this.#record([...firm, ...insisted], "overridden");
		for (const lesson of insisted) await this.#session.inBackground(() => this.#disarmIfUseless(lesson));
		this.#noteObligations(checks, action, call);
		return undefined;
	}

	async #userAllows({ input }: Call, firm: CheckedLesson[]): Promise<boolean> {
		const { ctx, isSubagent } = this.#session;
		if (firm.length === 0) return true;
		if (!ctx.hasUI || isSubagent) return false;
		const rules = firm.map((lesson) => `Your rule: ${oneLine(lesson.summary)} (${lesson.id})`);
		const question = safeText([clipMiddle(String(input.command ?? input.path), 600), "", ...rules].join("\n"));
		return ctx.ui.confirm("Hindsight: let this call through?", question, { signal: ctx.signal });
	}

	#record(lessons: Entry[], event: CheckEvent["event"]): void {
		if (!this.#session.mayWrite) return;
		void this.#session.inBackground(() => {
			for (const { id } of lessons) this.#log.append({ at: Date.now(), id, event });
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

	#noteObligations(checks: CheckSet<CheckedLesson>, action: Action, { input }: Call): void {
		const memory = this.#memory;
		memory.owed = [
			...memory.owed.filter(({ lesson }) => !satisfies(action, lesson.check)),
			...checks.obliging(action).map((lesson) => ({ lesson, path: input.path })),
		];
	}

	/** An edit that failed changed nothing, so it needs nothing. */
	changeFailed(path: unknown): void {
		const { owed } = this.#memory;
		const last = owed.findLastIndex((change) => change.path === path);
		if (last !== -1) owed.splice(last, 1);
	}

	/** What the agent still has to run before it finishes. Each lesson reminds it once a prompt. */
	reminder(): string {
		const { owed, reminded } = this.#memory;
		const lessons = [...new Set(owed.map(({ lesson }) => lesson))].filter(({ id }) => !reminded.has(id));
		for (const { id } of lessons) reminded.add(id);
		this.#record(lessons, "held");
		const parts = lessons.map((lesson) => {
			const commands = (lesson.check.needs ?? [])
				.map((command) => `\`${escapeTags(oneLine(safeText(command)))}\``)
				.join(" or ");
			return `${injectionText("needs", { commands })}\n${renderItems([lesson])}`;
		});
		return wrapBlock(parts);
	}
}
