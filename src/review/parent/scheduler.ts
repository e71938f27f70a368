/** Decides when turns are handed to the reviewer, and writes their job. */

import { isDeepStrictEqual } from "node:util";
import { ifExists } from "../../base/errors.ts";
import { lazily } from "../../base/package.ts";
import { isRunning } from "../../base/processes.ts";
import { clip, hash, oneLine } from "../../base/strings.ts";
import { type Marks, mark } from "../../core/marks.ts";
import type { Session } from "../../core/session.ts";
import { Feature } from "../../transcript/feature.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import { type Step, stepsOf, type Turn, turnKey, typedIn } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";
import { INSTRUCTIONS_LIMIT } from "../instructions.ts";
import type { NewJob } from "../job.ts";
import { JsonFolder } from "../json-folder.ts";
import { condense, isWorthReviewing } from "../steps.ts";
import type { Dispatcher } from "./dispatcher.ts";

/** What `/hindsight review` reads again when every turn has been reviewed already. */
const RECENT_TURNS = 40;
/** So many quiet turns get a review of their own, or a session in which nobody types would never have one. */
const MAX_QUIET_TURNS = 200;
/** A prompt that is typed this often in a row comes from a program. */
const ROUTINE_PROMPTS = 3;

type ReviewJob = Extract<NewJob, Conversation>;

export type TurnSource = Required<Pick<ReviewJob, "session" | "sessionFile" | "cwd">>;

/** A run whose turns no job holds yet. It is noted so that a Pi that is killed loses no correction. */
interface UnsettledRun extends TurnSource {
	pid: number;
	project: string;
	/** What the user typed. Pi writes a new session's file only after the first answer, so it may be nowhere else. */
	steps: Step[];
	/** The time of its first turn. Earlier releases did not note it. */
	since?: number;
}

/** What the runs have changed, for watched rules. watch/ implements it. */
export interface Recorder {
	/** Ends the run's recording. Gives nothing unless git is still at work. */
	finish(): Promise<void> | undefined;
	readonly hasChanges: boolean;
	take(): object | undefined;
}

export class Scheduler extends Feature {
	/** By the hash of the session's id. */
	readonly #unsettled = new JsonFolder<UnsettledRun>(this.session.store.statePath("unsettled"));
	readonly #dispatcher: Dispatcher;
	readonly #recorder: Recorder;
	/** A hand-over that follows in the background, once git has listed the changes. */
	#postponed?: Promise<void>;
	/** The open turns hold the end of a run, so their review may rate lessons. */
	#holdsRunEnd = false;
	/** The ids of the entries that the session already had when this Pi opened it. */
	#inherited?: ReadonlySet<string>;
	#isShuttingDown = false;
	/** Called when a finished run has been queued for review. */
	afterRun?(): Promise<void>;

	constructor(session: Session, transcript: Transcript, dispatcher: Dispatcher, recorder: Recorder) {
		super(session, transcript);
		this.#recorder = recorder;
		this.#dispatcher = dispatcher;
	}

	register(): void {
		const { session } = this;
		const noteInherited = (): void => {
			this.#inherited ??= new Set(session.ctx.sessionManager.getEntries().map((entry) => entry.id));
		};
		session.on("session_start", async () => {
			noteInherited();
			await session.inBackground(() => this.#recover());
			await this.#dispatcher.start();
		});
		// A program that embeds Pi may never send `session_start`.
		session.on("before_agent_start", noteInherited);
		session.on("turn_end", async (event) => {
			const every = session.settings.reviewEvery;
			if (every === 0 || event.outcome !== "completed") return;
			const answers = this.#openTurns().filter((turn) => turn.isAnswer);
			if (answers.length >= every) await this.#offer(event.toolResults.length === 0);
		});
		session.on("message_end", ({ message }) => {
			// Pi stores the message after this event.
			if (message.role === "user") setImmediate(() => session.inBackground(() => this.#noteUnsettled()));
		});
		// After an error Pi may retry, and after an abort the user's next words say what was wrong, so both wait.
		session.on("agent_end", async (event) => {
			const last = event.messages.findLast((message) => message.role === "assistant");
			if (last?.stopReason === "stop") await this.#offer(true);
		});
		session.on("agent_settled", async (event) => {
			if (!event.aborted) await this.#offer(true);
			// The agent's own saves may have left notices and questions.
			if (session.ctx.hasUI) await this.#dispatcher.dispatch();
		});
		session.on("session_before_compact", async (event) => {
			if (!event.willRetry) await this.handOver(session.ctx.isIdle());
		});
		session.on("session_before_tree", () => this.handOver(true));
		session.on("session_shutdown", async (event) => {
			this.#isShuttingDown = true;
			await this.#postponed;
			// A reload keeps the open turns, but not their changes.
			if (event.reason !== "reload" || this.#recorder.hasChanges) await this.handOver(true);
		});
	}

	/** Turns from before a fork belong to its parent, and those from before we were installed to `/hindsight learn`. */
	#isOpen(turn: Turn): boolean {
		if (turn.outcome) return false;
		if (!this.#inherited?.has(turn.id)) return true;
		return turn.witnessed && turn.at >= this.session.began;
	}

	/** Every hand-over settles all open turns, so they are always the last ones. */
	#openTurns(): Turn[] {
		const turns = this.transcript.turns();
		const open = turns.slice(turns.findLastIndex((turn) => !this.#isOpen(turn)) + 1);
		if (!open.some((turn) => this.#inherited?.has(turn.id))) return open;
		// A killed Pi left some of them, and another one may have queued those since.
		const states = this.#dispatcher.queue.turnStates();
		return open.filter((turn) => !states.has(turn.at));
	}

	#markTurns(turns: Turn[], outcome: Marks["hindsight-turns"]["outcome"]): void {
		this.#holdsRunEnd = false;
		mark(this.session.pi, "hindsight-turns", { ids: turns.map((turn) => turn.id), outcome });
		if (this.session.mode === "on") this.#unsettled.remove(hash(this.session.id));
	}

	#noteUnsettled(): void {
		const { id, ctx, project, mayWrite } = this.session;
		const sessionFile = ctx.sessionManager.getSessionFile();
		const open = this.#openTurns();
		const typed = stepsOf(open.filter((turn) => turn.isTalk)).filter((step) => step.role === "user");
		if (!mayWrite || !sessionFile || open.length === 0) return;
		this.#unsettled.write(hash(id), {
			pid: process.pid,
			session: id,
			project: project.name,
			sessionFile,
			cwd: ctx.cwd,
			steps: this.#storable(typed),
			since: open[0]?.at,
		});
	}

	unsettledRuns(): UnsettledRun[] {
		return this.#unsettled.ids().flatMap((id) => this.#unsettled.read(id) ?? []);
	}

	/** Queues what killed Pis of this project left behind. */
	async #recover(): Promise<void> {
		const { project, switches } = this.session;
		const abandoned = switches.review
			? this.unsettledRuns().filter((run) => project.names.includes(run.project) && !isRunning(run.pid))
			: [];
		for (const { session, sessionFile, cwd, steps, since = steps[0]?.at ?? 0 } of abandoned) {
			const { readSessionFile } = await lazily(() => import("../../transcript/session-file.ts"));
			const recorded = ifExists(() => readSessionFile(sessionFile, this.transcript.mask))?.turns ?? [];
			const turns = recorded.filter((turn) => !turn.outcome && turn.at >= since);
			const isSettled = turns.length === 0 && (recorded.length > 0 || steps.length === 0);
			if (!this.#unsettled.remove(hash(session)) || isSettled) continue;
			this.#queue(turns, {
				kind: "review",
				final: false,
				session,
				sessionFile,
				cwd,
				...(turns.length === 0 && { steps }),
			});
		}
	}

	/** Whether the turns hold nothing to learn from by themselves: no new typed word, no error and no held call. */
	#isQuiet(turns: Turn[]): boolean {
		const prompts = this.transcript
			.turns()
			.filter((turn) => turn.isPrompt)
			.slice(-ROUTINE_PROMPTS);
		const texts = typedIn(stepsOf(prompts)).map(({ text }) => text);
		const routine = texts.length === ROUTINE_PROMPTS && new Set(texts).size === 1 ? texts[0] : undefined;
		const isNews = ({ role, text }: Step): boolean =>
			role === "user" ? text !== routine : !["attached", "assistant", "call"].includes(role);
		return turns.length < MAX_QUIET_TURNS && !condense(stepsOf(turns)).some(isNews);
	}

	/** A hand-over that can be put off: quiet turns join the next review, and nobody waits for git. */
	async #offer(final: boolean): Promise<void> {
		const { session } = this;
		const listing = final && this.#recorder.finish();
		if (listing) {
			this.#postponed = Promise.all([listing, this.#postponed]).then(() =>
				session.inBackground(() =>
					this.#handOverUnlessQuiet(session.ctx.isIdle() || this.transcript.turns().at(-1)?.isAnswer === true),
				),
			);
		} else await this.#handOverUnlessQuiet(final);
	}

	async #handOverUnlessQuiet(final: boolean): Promise<void> {
		const { settings, switches } = this.session;
		const mayWait = switches.review && settings.reviewEvery !== 1 && !this.#recorder.hasChanges;
		const open = this.#openTurns();
		if (!mayWait || open.length === 0 || !this.#isQuiet(open)) return this.handOver(final);
		this.#holdsRunEnd ||= final;
		this.#noteUnsettled();
	}

	/** Settles every open turn: it is queued, or marked with the reason why not. `final` says that the run is over. */
	async handOver(final: boolean): Promise<void> {
		const { session } = this;
		if (final) await this.#recorder.finish();
		const open = this.#openTurns();
		if (open.length === 0) return;
		// Another Pi may have switched this project off during the run.
		session.reloadSettings();
		const { review, write } = session.switches;
		if (!review) return this.#markTurns(open, write && !session.unattended ? "deferred" : "private");
		if (this.#recorder.hasChanges || isWorthReviewing(stepsOf(open))) return this.#review(open, { final });
		this.#markTurns(open, "trivial");
		this.#dispatcher.queue.log.add({
			kind: "review",
			session: session.id,
			project: session.project.name,
			outcome: "skipped",
		});
	}

	/** For `/hindsight review`. Gives the answer for the user. */
	async reviewNow(focus: string): Promise<string> {
		const conversation = this.transcript.turns();
		const fresh = [...conversation.filter((turn) => turn.outcome === "deferred"), ...this.#openTurns()];
		const turns = fresh.length > 0 ? fresh : conversation.slice(-RECENT_TURNS);
		if (turns.length === 0) return "There is nothing to review in this session yet.";
		const final = this.session.ctx.isIdle();
		await this.#review(turns, { final, requested: true, focus: oneLine(this.transcript.mask(focus)) });
		return `Reviewing ${fresh.length > 0 ? "the new turns" : "the latest turns again"} in the background.`;
	}

	async #review(turns: Turn[], fields: { final: boolean; requested?: true; focus?: string }): Promise<void> {
		const { id, ctx, notes } = this.session;
		// A question may follow a finished run. It never interrupts one, or holds up Pi's exit.
		const mayAsk = fields.final && !this.#isShuttingDown;
		const notebooks = await notes?.jobFields(mayAsk);
		const shown = this.transcript.shown();
		this.#queue(turns, {
			kind: "review",
			session: id,
			sessionFile: ctx.sessionManager.getSessionFile(),
			cwd: ctx.cwd,
			shown: shown.ids(),
			listed: shown.listedIds(),
			hasOutside: this.transcript.hasOutside(),
			watch: this.#recorder.take(),
			...notebooks,
			...fields,
			final: fields.final || this.#holdsRunEnd,
		});
		this.#markTurns(turns, "queued");
		await this.#dispatcher.dispatch();
		if (fields.final) await this.afterRun?.();
	}

	/** For `/hindsight learn`. */
	queuePast(source: TurnSource, turns: Turn[]): void {
		this.#queue(turns, { kind: "past", final: true, requested: true, ...source });
	}

	/** For `/hindsight prefer`. The user asked for no review, so it runs only where reviews run by themselves. */
	async askForCheck(lesson: string): Promise<void> {
		const { id, ctx, switches } = this.session;
		if (!switches.review) return;
		const sessionFile = ctx.sessionManager.getSessionFile();
		this.#queue([], { kind: "arm", final: true, lesson, session: id, sessionFile, cwd: ctx.cwd, instructions: "" });
		await this.#dispatcher.dispatch();
	}

	/** Calls are kept as text alone. The reviewer reads their arguments from the session's file. */
	#storable(steps: Step[]): Step[] {
		const kept = this.session.settings.reviewContext === "full" ? steps : condense(steps);
		if (!isDeepStrictEqual(typedIn(kept), typedIn(steps))) {
			this.session.warn(
				"The middle of a very long message is not reviewed. To have all of it read: /hindsight config set reviewContext full",
			);
		}
		return kept.map((step) => ({ ...step, call: undefined }));
	}

	#queue(turns: Turn[], fields: Pick<ReviewJob, "kind" | "session" | "final"> & Partial<ReviewJob>): void {
		this.#dispatcher.add({
			steps: this.#storable(stepsOf(turns)),
			turns: turns.map(turnKey),
			instructions: clip(this.transcript.instructions, INSTRUCTIONS_LIMIT),
			shown: [],
			...fields,
		});
	}
}
