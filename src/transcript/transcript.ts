/** What the rest of the code may know of the running session, and of session files. */

import { readFileSync } from "node:fs";
import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { migrateSessionEntries, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import { createMask } from "../base/secrets.ts";
import type { Marks } from "../core/marks.ts";
import { lastMark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import type { Evidence } from "../learn/quote.ts";
import { isBlock, Shown } from "../recall/block.ts";
import type { Turn } from "./turns.ts";
import { evidenceFrom, MESSAGE_TYPE, readTurns, stepsOf, textOf, textParts } from "./turns.ts";

const RECENT_PROMPTS = 5;

export class Transcript {
	readonly #session: Session;
	readonly #keys = new Set<string>();
	#mask?: Mask;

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

	/** The turns of a file's last branch. `SessionManager.open` is avoided because it rewrites files of older formats. */
	turnsOfFile(path: string): Turn[] {
		const lines = parseSessionEntries(readFileSync(path, "utf8"));
		migrateSessionEntries(lines);
		const entries = lines.filter((entry) => entry.type !== "session");
		const byId = new Map(entries.map((entry) => [entry.id, entry]));
		const branch = new Set<SessionEntry>();
		for (let entry = entries.at(-1); entry && !branch.has(entry); entry = byId.get(entry.parentId ?? "")) {
			branch.add(entry);
		}
		return readTurns([...branch].reverse(), entries, this.mask);
	}

	/** What a quote is checked against when the agent itself saves something. */
	evidence(): Evidence {
		return evidenceFrom(stepsOf(this.turns()));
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

	/** The lessons in the model's context. `underway` are blocks that have not reached it yet. */
	shown(underway: string[] = []): Shown {
		const blocks = this.#session.ctx.sessionManager.buildSessionProjection().messages.flatMap((message) => {
			const ours = message.role === "toolResult" || (message.role === "custom" && message.customType === MESSAGE_TYPE);
			return ours ? textParts(message.content).filter(isBlock) : [];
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
