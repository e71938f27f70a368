/** The running session's steps for the checks, which also work in private turns. They are not masked, so never show them. */

import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { asMark, type Marks } from "../core/marks.ts";
import { type RawStep, stepsOfEntry } from "./messages.ts";
import { entriesAfter } from "./transcript.ts";

type Manager = ExtensionContext["sessionManager"];

interface News {
	steps: RawStep[];
	/** If the context has been cut: the ids of the calls whose results are still there, unchanged. */
	kept?: Set<string>;
}

/** A run that was interrupted or killed leaves no answer to end it. */
const RUN_ENDED: RawStep = { role: "event", text: "" };

export class Feed {
	readonly #blocks = new Set<string>();
	readonly #edited = new Set<string>();
	#leaf: string | null = null;
	#prompt?: Marks["hindsight-prompt"];

	/**
	 * What has happened since the last call. Undefined once the user has moved to another branch. `beforeRun` is the
	 * last entry before the current run.
	 */
	next(manager: Manager, beforeRun: string | null): News | undefined {
		const entries = entriesAfter(this.#leaf, manager);
		if (!entries) return undefined;
		this.#leaf = manager.getLeafId();
		const steps = entries.flatMap((entry) => [
			...(entry.parentId === beforeRun ? [RUN_ENDED] : []),
			...this.#stepsOf(entry),
		]);
		if (!entries.some(({ type }) => type === "compaction" || type === "context_edit")) return { steps };
		const whole = manager.buildContextEntries().filter(({ id }) => !this.#edited.has(id));
		const kept = whole.flatMap((entry) =>
			entry.type === "message" && entry.message.role === "toolResult" ? entry.message.toolCallId : [],
		);
		return { steps, kept: new Set(kept) };
	}

	#stepsOf(entry: SessionEntry): RawStep[] {
		this.#prompt = asMark(entry, "hindsight-prompt") ?? this.#prompt;
		const shown = asMark(entry, "hindsight-shown");
		if (shown) this.#blocks.add(shown.text);
		if (entry.type === "context_edit") this.#edited.add(entry.targetId);
		if (entry.type !== "message") return [];
		// A command that the user ran with `!!` is hidden from the model, but it did run.
		const steps = stepsOfEntry(entry, this.#prompt, this.#blocks, { excludeFromContext: false });
		if (entry.message.role === "user") this.#prompt = undefined;
		return steps;
	}
}
