/** Decides when turns are handed to the reviewer, and writes their job. */

import { clip, oneLine } from "../../base/strings.ts";
import type { Marks } from "../../core/marks.ts";
import { mark } from "../../core/marks.ts";
import type { Session } from "../../core/session.ts";
import type { Transcript } from "../../transcript/transcript.ts";
import { hasRuntimeKey } from "../../transcript/transcript.ts";
import type { Step, Turn } from "../../transcript/turns.ts";
import { stepsOf, typedIn } from "../../transcript/turns.ts";
import type { Conversation } from "../conversation.ts";
import type { NewJob } from "../job.ts";
import { clipStep, isWorthReviewing, outline } from "../steps.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { reviewerModel } from "./models.ts";

const OUTLINE_TURNS = 120;
const OUTLINE_STEPS = 40;
const QUOTABLE_PROMPTS = 5;
const INSTRUCTIONS_LIMIT = 3000;
/** What `/hindsight review` reads again when every turn has been reviewed already. */
const RECENT_TURNS = 40;

export class Scheduler {
	readonly #session: Session;
	readonly #transcript: Transcript;
	readonly #dispatcher: Dispatcher;
	/** The ids of the entries that the session already had when this Pi opened it. */
	#inherited?: ReadonlySet<string>;
	#isShuttingDown = false;

	constructor(session: Session, transcript: Transcript, dispatcher: Dispatcher) {
		this.#session = session;
		this.#transcript = transcript;
		this.#dispatcher = dispatcher;
	}

	register(): void {
		const session = this.#session;
		const { pi } = session;
		const noteInherited = (): void => {
			this.#inherited ??= new Set(session.ctx.sessionManager.getEntries().map((entry) => entry.id));
		};
		pi.on(
			"session_start",
			session.hook(() => {
				noteInherited();
				return this.#dispatcher.start();
			}),
		);
		// A program that embeds Pi may never send `session_start`.
		pi.on("before_agent_start", session.hook(noteInherited));
		pi.on(
			"turn_end",
			session.hook(async (event) => {
				const every = session.settings.reviewEvery;
				if (every === 0 || event.outcome !== "completed") return;
				const answers = this.#transcript.turns().filter((turn) => turn.isAnswer && this.#isOpen(turn));
				if (answers.length >= every) await this.handOver(event.toolResults.length === 0);
			}),
		);
		// After an error Pi may retry, and after an abort the user's next words say what was wrong, so both wait.
		pi.on(
			"agent_end",
			session.hook(async (event) => {
				const last = event.messages.findLast((message) => message.role === "assistant");
				if (last?.stopReason === "stop") await this.handOver(true);
			}),
		);
		pi.on(
			"agent_settled",
			session.hook(async (event) => {
				if (!event.aborted) await this.handOver(true);
				// The agent's own saves may have left notices and questions.
				if (session.ctx.hasUI) await this.#dispatcher.dispatch();
			}),
		);
		pi.on(
			"session_before_compact",
			session.hook(async (event) => {
				if (!event.willRetry) await this.handOver(session.ctx.isIdle());
			}),
		);
		pi.on(
			"session_before_tree",
			session.hook(() => this.handOver(true)),
		);
		pi.on(
			"session_shutdown",
			session.hook(async (event) => {
				this.#isShuttingDown = true;
				if (event.reason !== "reload") await this.handOver(true);
			}),
		);
	}

	/** Turns from before a fork belong to its parent, and those from before we were installed to `/hindsight learn`. */
	#isOpen(turn: Turn): boolean {
		if (turn.outcome) return false;
		return !this.#inherited?.has(turn.id) || (turn.witnessed && turn.at >= this.#session.began);
	}

	#markTurns(turns: Turn[], outcome: Marks["hindsight-turns"]["outcome"]): void {
		mark(this.#session.pi, "hindsight-turns", { ids: turns.map((turn) => turn.id), outcome });
	}

	/** Settles every open turn: it is queued, or marked with the reason why not. `final` says that the run is over. */
	async handOver(final: boolean): Promise<void> {
		const session = this.#session;
		const conversation = this.#transcript.turns();
		const open = conversation.filter((turn) => this.#isOpen(turn));
		if (open.length === 0) return;
		const { review, write } = session.switches;
		if (!review) return this.#markTurns(open, write && !session.unattended ? "deferred" : "private");
		if (isWorthReviewing(stepsOf(open))) return this.#review(open, conversation, { final });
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
		const conversation = this.#transcript.turns();
		const fresh = conversation.filter((turn) => this.#isOpen(turn) || turn.outcome === "deferred");
		const turns = fresh.length > 0 ? fresh : conversation.slice(-RECENT_TURNS);
		if (turns.length === 0) return "There is nothing to review in this session yet.";
		const final = this.#session.ctx.isIdle();
		await this.#review(turns, conversation, { final, requested: true, focus: oneLine(this.#transcript.mask(focus)) });
		return `Reviewing ${fresh.length > 0 ? "the new turns" : "the latest turns again"} in the background.`;
	}

	async #review(
		turns: Turn[],
		conversation: Turn[],
		fields: { final: boolean; requested?: true; focus?: string },
	): Promise<void> {
		const { id, plugins, settings } = this.#session;
		// A question may follow a finished run. It never interrupts one, or holds up Pi's exit.
		const mayAsk = fields.final && !this.#isShuttingDown;
		for (const plugin of plugins) Object.assign(fields, await plugin.jobFields?.(mayAsk));
		const shown = this.#transcript.shown();
		const common = this.#jobFields(turns, conversation, settings.reviewContext === "full");
		this.#dispatcher.queue.files.add({
			kind: "review",
			session: id,
			shown: shown.ids(),
			listed: shown.listedIds(),
			hasOutside: this.#transcript.hasOutside(conversation),
			sessionFile: this.#session.ctx.sessionManager.getSessionFile(),
			...common,
			...fields,
		});
		this.#markTurns(turns, "queued");
		await this.#dispatcher.dispatch();
	}

	/** For `/hindsight learn`. `keys` name the turns across forks. */
	queuePast(
		{ session, file, conversation }: { session: string; file: string; conversation: Turn[] },
		turns: Turn[],
		keys: string[],
	): void {
		const common = this.#jobFields(turns, conversation, false);
		this.#dispatcher.queue.files.add({
			kind: "past",
			session,
			sessionFile: file,
			turns: keys,
			shown: [],
			final: true,
			requested: true,
			...common,
		});
	}

	/** `turns` lie within `conversation`. With `whole`, nothing is clipped. */
	#jobFields(
		turns: Turn[],
		conversation: Turn[],
		whole: boolean,
	): Pick<NewJob, "project" | "model" | "needsKey"> & Omit<Conversation, "shown" | "final"> {
		const session = this.#session;
		const model = reviewerModel(session);
		const fitted = (steps: Step[]): Step[] =>
			steps.map((step) => ({ ...(whole ? step : clipStep(step)), call: undefined }));
		const before = conversation.slice(
			0,
			conversation.findIndex(({ id }) => id === turns[0]?.id),
		);
		const talk = stepsOf(before.filter((turn) => turn.isTalk).slice(-OUTLINE_TURNS)).filter(
			(step) => step.role !== "call",
		);
		return {
			project: session.project,
			cwd: session.ctx.cwd,
			model,
			needsKey: hasRuntimeKey(session.ctx, model.provider),
			steps: fitted(stepsOf(turns)),
			earlier: whole ? fitted(stepsOf(before)) : outline(talk.slice(-OUTLINE_STEPS)),
			typedEarlier: typedIn(fitted(talk)).slice(-QUOTABLE_PROMPTS),
			instructions: clip(this.#transcript.instructions, INSTRUCTIONS_LIMIT),
		};
	}
}
