/** What the rest of the code may know of the running session. */

import { dirname, resolve } from "node:path";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import { createMask } from "../base/secrets.ts";
import type { Marks } from "../core/marks.ts";
import { asMark, lastMark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Evidence } from "../learn/provenance.ts";
import { isBlock, Shown } from "../recall/block.ts";
import type { Turn } from "./turns.ts";
import {
	MESSAGE_TYPE,
	OWN_TOOLS,
	ourBlocks,
	outsideIn,
	readTurns,
	stepsOf,
	textOf,
	textParts,
	typedIn,
} from "./turns.ts";

const RECENT_PROMPTS = 5;

export class Transcript {
	readonly #session: Session;
	readonly #keys = new Set<string>();
	#mask?: Mask;
	#contextFiles: { path: string; content: string }[] = [];

	constructor(session: Session) {
		this.#session = session;
	}

	register(): void {
		const session = this.#session;
		const renewMask = session.hook(async () => {
			const providers = new Set([session.ctx.model?.provider ?? "", session.settings.provider]);
			const keys = await Promise.all([...providers].map((provider) => runtimeKey(session.ctx, provider)));
			for (const key of keys) if (key) this.#keys.add(key);
			this.#mask = undefined;
		});
		session.pi.on("session_start", renewMask);
		session.pi.on("before_agent_start", renewMask);
		session.pi.on("before_agent_start", (event) => {
			this.#contextFiles = event.systemPromptOptions.contextFiles;
		});
	}

	/** Also hides the keys that Pi was given with `--api-key`. */
	get mask(): Mask {
		this.#mask ??= createMask(process.env, [...this.#keys]);
		return this.#mask;
	}

	get #branch(): SessionEntry[] {
		return this.#session.ctx.sessionManager.getBranch();
	}

	turns(): Turn[] {
		return readTurns(this.#branch, this.#session.ctx.sessionManager.getEntries(), this.mask);
	}

	/** AGENTS.md and the like, as Pi last loaded them. */
	get instructions(): string {
		return this.mask(this.#contextFiles.map((file) => file.content).join("\n\n"));
	}

	/** The outside text in the system prompt: a repository's instructions, and notebooks. The user's AGENTS.md is theirs. */
	#outsideInPrompt(): string {
		const foreign = this.#contextFiles.filter((file) => dirname(file.path) !== resolve(getAgentDir()));
		return [...foreign.map((file) => file.content), this.snapshot()?.notes ?? ""].join("\n").trim();
	}

	/** Whether the model has seen text that the user did not type. Private turns are not read, so they count as such. */
	hasOutside(turns: Turn[]): boolean {
		const hasPrivate = this.#branch.some((entry) => asMark(entry, "hindsight-turns")?.outcome === "private");
		return hasPrivate || turns.some((turn) => turn.isOutside) || this.#outsideInPrompt() !== "";
	}

	/** What a quote is checked against when the agent itself saves something. */
	evidence(): Evidence {
		const turns = this.turns();
		return {
			typed: typedIn(stepsOf(turns.filter((turn) => turn.isTalk))),
			hasOutside: this.hasOutside(turns),
			outside: () => `${outsideIn(stepsOf(turns))}\n${this.#outsideInPrompt()}`,
		};
	}

	/** Newest first. They only steer ranking, so those of a paused session count too. */
	recentPrompts(): string[] {
		const prompts = this.#branch.flatMap((entry) =>
			entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : [],
		);
		return prompts
			.slice(-RECENT_PROMPTS)
			.reverse()
			.map((content) => this.mask(textOf(content)));
	}

	/** Our part of the system prompt. Compaction breaks the prompt cache anyway, so a snapshot ends there. */
	snapshot(): Marks["hindsight-snapshot"] | undefined {
		const branch = this.#branch;
		return lastMark(
			branch.slice(branch.findLastIndex((entry) => entry.type === "compaction") + 1),
			"hindsight-snapshot",
		);
	}

	isOurBlock(text: string): boolean {
		return ourBlocks(this.#session.ctx.sessionManager.getEntries()).has(text);
	}

	/** The lessons in the model's context. `underway` are blocks that have not reached it yet. */
	shown(underway: string[] = []): Shown {
		const { sessionManager } = this.#session.ctx;
		const marked = ourBlocks(sessionManager.getEntries());
		const blocks = sessionManager.buildSessionProjection().messages.flatMap((message) => {
			if (message.role === "custom") return message.customType === MESSAGE_TYPE ? textParts(message.content) : [];
			if (message.role !== "toolResult") return [];
			const isOurs = OWN_TOOLS.includes(message.toolName) ? isBlock : (text: string): boolean => marked.has(text);
			return textParts(message.content).filter(isOurs);
		});
		return new Shown([lastMark(this.#branch, "hindsight-snapshot")?.text ?? "", ...blocks, ...underway]);
	}
}

/** The key from `--api-key`, which exists in this process alone. */
export async function runtimeKey(ctx: ExtensionContext, provider: string): Promise<string | undefined> {
	return hasRuntimeKey(ctx, provider) ? ctx.modelRegistry.getApiKeyForProvider(provider) : undefined;
}

export function hasRuntimeKey({ modelRegistry }: ExtensionContext, provider: string): boolean {
	return modelRegistry.getProviderAuthStatus(provider).source === "runtime";
}
