/** Delivers briefings through Pi's hooks, always by adding to the end of the conversation. */

import type {
	BeforeAgentStartEvent,
	BeforeAgentStartEventResult,
	NormalizedBuildSystemPromptOptions,
	SessionBoundaryDraft,
	ToolResultEvent,
	ToolResultEventResult,
	TurnEndEvent,
	TurnEndEventResult,
} from "@earendil-works/pi-coding-agent";
import { lazily } from "../base/package.ts";
import { joinLines } from "../base/strings.ts";
import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Catalog } from "../recall/catalog.ts";
import type { Entry } from "../store/entry.ts";
import { Feature } from "../transcript/feature.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { MESSAGE_TYPE, textOf } from "../transcript/turns.ts";
import { briefPrompt, briefResult, type NotesBriefing, type PromptBriefing, stableSections } from "./briefing.ts";
import { Reminders } from "./reminders.ts";

type Given = PromptBriefing & { withResults: string[]; reminded: Entry[] };

function hidden(content: string): { customType: string; content: string; display: boolean } {
	return { customType: MESSAGE_TYPE, content, display: false };
}

/** A block as entries to add between two turns. */
export function draftsOf(text: string): SessionBoundaryDraft[] {
	return [
		{ type: "custom_message", ...hidden(text) },
		{ type: "custom", customType: "hindsight-shown", data: { text } },
	];
}

/** Works a few milliseconds at a time, so that the first prompt finds the index ready and typing never waits for it. */
function indexInBackground(session: Session): void {
	const step = async (): Promise<void> => {
		const { indexSome } = await lazily(() => import("../recall/entry-index.ts"));
		if (!indexSome(session.catalog)) return indexInBackground(session);
		await session.refresh();
		await session.meaning?.warmUp();
	};
	setTimeout(() => session.inBackground(step), 1).unref();
}

async function findUnloaded(catalog: Catalog, event: BeforeAgentStartEvent): Promise<void> {
	const promoted = catalog.promoted();
	if (promoted.length === 0) return;
	const { notLoaded } = await lazily(() => import("./promoted.ts"));
	catalog.unloaded = new Set(notLoaded(promoted, event).map(({ id }) => id));
}

export class Injector extends Feature {
	readonly #notes: () => NotesBriefing | undefined;
	readonly #reminders = new Reminders();
	/** What the last prompt got, for `/hindsight why`. */
	last?: Given;
	#promptOptions?: NormalizedBuildSystemPromptOptions;
	#sections: [tag: string, text: string][] = [];
	/** The blocks added to this turn's tool results, which are not in the session yet. */
	#underway: string[] = [];
	/** By the id of a running script, the blocks that its nested calls have brought. */
	readonly #forScripts = new Map<string, string[]>();
	/** By call id, the output of parallel calls, which joins the session only once they have all ended. */
	readonly #outputs = new Map<string, string>();
	#hasReminded = false;
	#isSteering = false;

	constructor(session: Session, transcript: Transcript, notes: () => NotesBriefing | undefined) {
		super(session, transcript);
		this.#notes = notes;
	}

	register(): void {
		const { session } = this;
		const { pi } = session;
		session.on("session_start", () => {
			if (session.ctx.hasUI && session.switches.inject) indexInBackground(session);
		});
		session.on("input", (event) => {
			this.#isSteering ||= event.streamingBehavior === "steer";
		});
		session.on("before_agent_start", (event) => this.#beforeRun(event));
		session.on("agent_start", () => this.#restoreSections());
		session.on("tool_result", (event) => this.#afterTool(event));
		session.on("turn_end", (event) => this.#beforeQueuedPrompts(event));
		session.on("message_end", ({ message }) => {
			if (message.role === "assistant") this.#hasReminded = false;
			if (message.role === "toolResult") this.#outputs.delete(message.toolCallId);
			if (message.role === "custom" && message.customType === MESSAGE_TYPE) {
				mark(pi, "hindsight-shown", { text: textOf(message.content) });
			}
		});
	}

	async #brief(prompt: string): Promise<string> {
		const briefing = await briefPrompt(this.session, this.transcript, prompt, this.#notes());
		const reminder = this.#reminders.due(this.session, `${prompt}\n${briefing.text}`);
		const text = joinLines(briefing.text, reminder?.text);
		this.last = { ...briefing, text, withResults: [], reminded: reminder?.rules ?? [] };
		return text;
	}

	async #beforeRun(event: BeforeAgentStartEvent): Promise<BeforeAgentStartEventResult | undefined> {
		this.#sections = [];
		this.#underway = [];
		this.#promptOptions = event.systemPromptOptions;
		if (!this.session.switches.inject) return undefined;
		await findUnloaded(this.session.catalog, event);
		this.#sections = stableSections(this.session, this.transcript, this.#notes());
		Object.assign(event.systemPromptOptions.sections, Object.fromEntries(this.#sections));
		const text = event.messageType === "user" ? await this.#brief(event.prompt) : "";
		return text ? { message: hidden(text) } : undefined;
	}

	/** An extension that replaces the system prompt drops all sections. By `agent_start` every extension has run. */
	#restoreSections(): void {
		const options = this.#promptOptions;
		for (const [tag, text] of this.#sections) {
			if (options?.forceSystemPrompt?.includes(text) !== false) continue;
			options.forceSystemPrompt += `\n\n<${tag}>\n${text}\n</${tag}>`;
		}
	}

	/** Steering and follow-up messages skip `before_agent_start`. The end of a turn is the last chance before they go. */
	async #beforeQueuedPrompts(event: TurnEndEvent): Promise<TurnEndEventResult | undefined> {
		this.#underway = [];
		this.#forScripts.clear();
		const queued = event.context.pendingMessages.filter((message) => message.role === "user");
		if (queued.length === 0) {
			this.#isSteering = false;
			return undefined;
		}
		const areSentNext = event.outcome === "completed" && (this.#isSteering || event.toolResults.length === 0);
		if (!areSentNext || !this.session.switches.inject) return undefined;
		const text = await this.#brief(queued.map((message) => textOf(message.content)).join("\n"));
		return text ? { entries: [...event.entries, ...draftsOf(text)] } : undefined;
	}

	/**
	 * Records a block that goes to the model with a tool's result. `held` names the call that it stopped. A script sees
	 * the result of a nested call and the model does not, so such a block waits for the script's own result.
	 */
	deliver(text: string, { parentToolCallId }: { parentToolCallId?: string }, held?: string): void {
		this.#underway.push(text);
		this.last?.withResults.push(text);
		const script = parentToolCallId?.split("/")[0];
		if (script) this.#forScripts.set(script, [...new Set([...(this.#forScripts.get(script) ?? []), text])]);
		mark(this.session.pi, "hindsight-shown", { text, held });
	}

	/** The model reads a turn's results together, so one reminder serves them all. */
	#remind(event: ToolResultEvent, blocks: string[]): string[] {
		this.#outputs.set(event.toolCallId, [textOf(event.content), ...blocks].join("\n"));
		if (this.#hasReminded || !textOf(event.content)) return [];
		const reminder = this.#reminders.due(this.session, [...this.#outputs.values()].join("\n"));
		if (!reminder) return [];
		this.#hasReminded = true;
		this.last?.reminded.push(...reminder.rules);
		this.deliver(reminder.text, event);
		return [reminder.text];
	}

	async #afterTool(event: ToolResultEvent): Promise<ToolResultEventResult | undefined> {
		if (!this.session.switches.inject) return undefined;
		const text = await briefResult(this.session, event, () => this.transcript.shown(this.#underway), this.#notes());
		const isNew = text !== "" && !this.#underway.includes(text);
		if (isNew) this.deliver(text, event);
		if (event.parentToolCallId) return undefined;
		const texts = [...(this.#forScripts.get(event.toolCallId) ?? []), ...(isNew ? [text] : [])];
		texts.push(...this.#remind(event, texts));
		if (texts.length === 0) return undefined;
		const added = texts.map((block) => ({ type: "text" as const, text: block }));
		return { content: [...event.content, ...added], structuredContent: event.structuredContent };
	}
}
