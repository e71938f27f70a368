/**
 * Reads Pi's session entries for whatever is stored or shown. Private turns never leave it, what other extensions removed from the
 * context stays removed, and the rest leaves masked. New entries are added one by one, so a prompt late in a long
 * session costs no more than an early one.
 */

import type { ContextEditEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import { asMark, type Marks } from "../core/marks.ts";
import { maskStep, stepsOfEntry } from "./messages.ts";
import { OUTSIDE_ROLES, type Step, type Turn } from "./turns.ts";

/** A block of lessons on its way to the model. */
export interface Delivery {
	text: string;
	at: number;
	way: "system prompt" | "held call" | "message";
	/** The last turn before it. */
	after?: Turn;
}

export class Branch {
	readonly deliveries: Delivery[] = [];
	readonly turns: Turn[] = [];
	/** A file can begin like one of our blocks, so a block is ours only if a mark says that we added that very text. */
	readonly blocks = new Set<string>();
	/** The model has seen text that the user did not type. Private turns are not read, so they count as such. */
	hasOutside = false;
	/** Whether the turns that come next are private. Undefined until a mark says. */
	isPrivate?: boolean;
	/** Our part of the system prompt. Compaction breaks the prompt cache anyway, so a snapshot ends there. */
	snapshot?: Marks["hindsight-snapshot"];
	readonly #mask: Mask;
	readonly #outcomes = new Map<string, Marks["hindsight-turns"]>();
	readonly #edits = new Map<string, ContextEditEntry["replacement"]>();
	#prompt?: Marks["hindsight-prompt"];
	#witnessed = false;

	/** `path` leads from the root to the leaf. `entries` are those of all branches, where a turn's mark may lie. */
	constructor(path: readonly SessionEntry[], entries: readonly SessionEntry[], mask: Mask) {
		this.#mask = mask;
		for (const entry of entries) this.#noteMark(entry);
		for (const entry of path) if (entry.type === "context_edit") this.#edits.set(entry.targetId, entry.replacement);
		for (const entry of path) this.#read(entry);
	}

	/** Gives false, and adds nothing, for an entry that changes earlier ones. The branch then has to be read anew. */
	append(entry: SessionEntry): boolean {
		const hides = asMark(entry, "hindsight-turns")?.outcome === "private";
		if (hides || entry.type === "context_edit" || entry.type === "compaction" || asMark(entry, "hindsight-snapshot"))
			return false;
		this.#noteMark(entry);
		this.#read(entry);
		return true;
	}

	#noteMark(entry: SessionEntry): void {
		const settled = asMark(entry, "hindsight-turns");
		if (settled) for (const id of settled.ids) this.#outcomes.set(id, settled);
		const shown = asMark(entry, "hindsight-shown");
		if (shown) this.blocks.add(shown.text);
	}

	#noteDelivery(entry: SessionEntry): void {
		const snapshot = asMark(entry, "hindsight-snapshot");
		const shown = asMark(entry, "hindsight-shown");
		const text = (snapshot ?? shown)?.text;
		const way = snapshot ? "system prompt" : shown?.held ? "held call" : "message";
		if (text && !shown?.overridden)
			this.deliveries.push({
				text,
				way,
				at: Date.parse(entry.timestamp),
				after: this.isPrivate ? undefined : this.turns.at(-1),
			});
	}

	#read(original: SessionEntry): void {
		this.isPrivate = asMark(original, "hindsight-privacy")?.private ?? this.isPrivate;
		this.snapshot =
			original.type === "compaction" ? undefined : (asMark(original, "hindsight-snapshot") ?? this.snapshot);
		this.#prompt = asMark(original, "hindsight-prompt") ?? this.#prompt;
		this.hasOutside ||= original.type === "branch_summary";

		this.#noteDelivery(original);

		const { id } = original;
		const speaker = original.type === "message" ? original.message.role : undefined;
		const replacement = this.#edits.get(id);
		const isEdited = this.#edits.has(id);
		// The user did not type what an extension put in the place of their message.
		const prompt = isEdited ? { typed: "" } : this.#prompt;
		// The record of a script's calls holds their errors, which are part of what was replaced.
		const changes = replacement && { content: replacement.content, nestedCalls: undefined };
		const raw = stepsOfEntry(original, prompt, this.blocks, changes);
		if (speaker === "user") [this.#witnessed, this.#prompt] = [this.#prompt !== undefined, undefined];
		if (raw.length === 0 && !isEdited) return;
		const isHidden = this.isPrivate || this.#outcomes.get(id)?.outcome === "private";
		this.hasOutside ||= isHidden || isEdited || raw.some(({ role }) => OUTSIDE_ROLES.includes(role));
		if (isHidden) return;

		const [mask, outcomes] = [this.#mask, this.#outcomes];
		const at = Date.parse(original.timestamp);
		const unverified = speaker === "user" && !this.#witnessed ? true : undefined;
		let steps: Step[] | undefined = replacement === null ? [] : undefined;
		this.turns.push({
			id,
			at,
			isPrompt: speaker === "user",
			isAnswer: speaker === "assistant",
			isTalk: raw.some(({ role }) => !["call", "result", "error"].includes(role)),
			isEdited,
			isPublic: this.isPrivate === false,
			witnessed: this.#witnessed,
			get outcome(): Turn["outcome"] {
				return outcomes.get(id)?.outcome;
			},
			get batch(): Turn["batch"] {
				return outcomes.get(id)?.ids[0];
			},
			get steps(): Step[] {
				steps ??= raw.map((step) => ({ ...maskStep(step, mask), at, turn: id, unverified }));
				return steps;
			},
		});
	}
}
