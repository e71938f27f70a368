/** What the rest of the code may know of the running session. */

import { dirname, resolve } from "node:path";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { getAgentDir, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { createMask, type Mask } from "../base/secrets.ts";
import { lastMark, type Marks } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Evidence } from "../learn/provenance.ts";
import { isBlock, Shown } from "../recall/block.ts";
import { Branch } from "./branch.ts";
import { isOwnResult } from "./messages.ts";
import { MESSAGE_TYPE, outsideIn, stepsOf, type Turn, textOf, textParts, typedIn } from "./turns.ts";

const RECENT_PROMPTS = 5;

function blocksOf(message: AgentMessage, { blocks }: Branch): string[] {
	if (message.role === "custom") return message.customType === MESSAGE_TYPE ? textParts(message.content) : [];
	if (message.role !== "toolResult") return [];
	return textParts(message.content).filter((text) => (isOwnResult(message) ? isBlock(text) : blocks.has(text)));
}

/** The entries that the branch has gained since `leaf`. Undefined if it no longer leads through there. */
export function entriesAfter(
	leaf: string | null,
	manager: ExtensionContext["sessionManager"],
): SessionEntry[] | undefined {
	const added: SessionEntry[] = [];
	let id = manager.getLeafId();
	while (id && id !== leaf) {
		const entry = manager.getEntry(id);
		if (entry) added.push(entry);
		id = entry?.parentId ?? null;
	}
	return id === leaf ? added.reverse() : undefined;
}

export class Transcript {
	readonly #session: Session;
	readonly #keys = new Set<string>();
	#mask?: Mask;
	#known?: { leaf: string | null; branch: Branch };
	#shown?: Shown;

	constructor(session: Session) {
		this.#session = session;
	}

	register(): void {
		const session = this.#session;
		const renewMask = async (): Promise<void> => {
			const providers = new Set([session.ctx.model?.provider ?? "", session.settings.provider]);
			const keys = await Promise.all([...providers].map((provider) => runtimeKey(session.ctx, provider)));
			for (const key of keys) if (key) this.#keys.add(key);
			this.#mask = undefined;
		};
		session.on("session_start", renewMask);
		session.on("before_agent_start", renewMask);
	}

	/** Also hides the keys that Pi was given with `--api-key`. */
	readonly mask: Mask = (text) => {
		this.#mask ??= createMask(process.env, [...this.#keys]);
		return this.#mask(text);
	};

	/** The current branch. Only the entries that were added since the last call are read. */
	get #branch(): Branch {
		const { sessionManager } = this.#session.ctx;
		const known = this.#known;
		const added = known && entriesAfter(known.leaf, sessionManager);
		const follows = known && added?.every((entry) => known.branch.append(entry));
		const branch = follows
			? known.branch
			: new Branch(sessionManager.getBranch(), sessionManager.getEntries(), this.mask);
		if (!follows) this.#shown = undefined;
		for (const message of added?.flatMap(sessionEntryToContextMessages) ?? [])
			this.#shown?.add(blocksOf(message, branch));
		this.#known = { leaf: sessionManager.getLeafId(), branch };
		return branch;
	}

	turns(): readonly Turn[] {
		return this.#branch.turns;
	}

	get isPrivate(): boolean | undefined {
		return this.#branch.isPrivate;
	}

	/** AGENTS.md and the like, as Pi last loaded them. */
	get instructions(): string {
		return this.mask(this.#session.instructions.files.map((file) => file.text).join("\n\n"));
	}

	/** The outside text in the system prompt: a repository's instructions, and notebooks. The user's AGENTS.md is theirs. */
	#outsideInPrompt(): string {
		const foreign = this.#session.instructions.loaded.filter((file) => dirname(file.path) !== resolve(getAgentDir()));
		return [...foreign.map((file) => file.content), this.snapshot()?.notes ?? ""].join("\n").trim();
	}

	/** Whether the model has seen text that the user did not type. */
	hasOutside(): boolean {
		return this.#branch.hasOutside || this.#outsideInPrompt() !== "";
	}

	/** What a quote is checked against when the agent itself saves something. */
	evidence(): Evidence {
		const turns = this.turns();
		return {
			typed: typedIn(stepsOf(turns.filter((turn) => turn.isTalk))),
			hasOutside: this.hasOutside(),
			outside: () => `${outsideIn(stepsOf(turns))}\n${this.#outsideInPrompt()}`,
		};
	}

	/** Newest first. They only steer ranking, so those of a paused session count too. */
	recentPrompts(): string[] {
		const prompts = this.#session.ctx.sessionManager
			.getBranch()
			.flatMap((entry) => (entry.type === "message" && entry.message.role === "user" ? [entry.message.content] : []));
		return prompts
			.slice(-RECENT_PROMPTS)
			.reverse()
			.map((content) => this.mask(textOf(content)));
	}

	snapshot(): Marks["hindsight-snapshot"] | undefined {
		return this.#branch.snapshot;
	}

	isOurBlock(text: string): boolean {
		return this.#branch.blocks.has(text);
	}

	/** The lessons in the model's context. `underway` are blocks that have not reached it yet. */
	shown(underway: string[] = []): Shown {
		const branch = this.#branch;
		const { sessionManager } = this.#session.ctx;
		// After compaction the old snapshot stays in the system prompt until the next prompt.
		this.#shown ??= new Shown([
			lastMark(sessionManager.getBranch(), "hindsight-snapshot")?.text ?? "",
			...sessionManager.buildSessionProjection().messages.flatMap((message) => blocksOf(message, branch)),
		]);
		return underway.length > 0 ? this.#shown.with(underway) : this.#shown;
	}
}

/** The key from `--api-key`, which exists in this process alone. */
export async function runtimeKey(ctx: ExtensionContext, provider: string): Promise<string | undefined> {
	return hasRuntimeKey(ctx, provider) ? ctx.modelRegistry.getApiKeyForProvider(provider) : undefined;
}

export function hasRuntimeKey({ modelRegistry }: ExtensionContext, provider: string): boolean {
	return modelRegistry.getProviderAuthStatus(provider).source === "runtime";
}
