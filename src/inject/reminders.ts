/**
 * Keeps the rules that had to be repeated near the work, by giving their lines again as the conversation grows. These
 * lines have no id, so they do not count as a delivery of the lesson, and the TUI draws nothing for them.
 */

import { isDeepStrictEqual } from "node:util";
import type { AgentMessage } from "@earendil-works/pi-agent-core";
import { convertToLlm, type ExtensionContext, sessionEntryToContextMessages } from "@earendil-works/pi-coding-agent";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { escapeTags, itemIds, underHeading, wrapBlock } from "../recall/block.ts";
import { heldBack, isArmed } from "../recall/standing.ts";
import type { Entry } from "../store/entry.ts";
import { entriesAfter } from "../transcript/transcript.ts";
import { partsOf, textOf } from "../transcript/turns.ts";

const MAX_RULES = 5;
/** A reminder is at most this share of the text since the last one, and so they all are of a conversation. */
const MAX_SHARE = 0.03;
/** One rule of this length still fits the share at the default distance. */
const RULE_CHARACTERS = 400;
const REMINDER_LINE = /^\[again\] .*/gm;

function lineOf({ instruction, summary }: Entry): string {
	return `[again] ${clip(escapeTags(oneLine(safeText(instruction ?? summary))), RULE_CHARACTERS)}`;
}

/** The rule of an instruction file has its own heading, because the user may not have written it. */
function render(rules: Entry[]): string {
	const { lessons = [], tied = [] } = Object.groupBy(rules, (rule) => (rule.instruction ? "tied" : "lessons"));
	return wrapBlock(underHeading("again", lessons.map(lineOf)), underHeading("instruction again", tied.map(lineOf)));
}

/** The most repeated rules that no check guards. One that the user's newer words put in question is not pressed. */
function repeatedRules({ catalog, instructions, project, settings }: Session): Entry[] {
	const tied = catalog.tied().some((entry) => entry.repeated) ? instructions.entries() : [];
	const hasCheck = (rule: Entry): boolean =>
		isArmed(rule) || tied.some((other) => isArmed(other) && isDeepStrictEqual(other.location, rule.location));
	const promoted = catalog.promoted().filter(({ id }) => !catalog.unloaded.has(id));
	return [...catalog.entries(), ...promoted, ...tied]
		.filter((rule) => rule.repeated && !rule.newerQuote && !hasCheck(rule) && !heldBack(rule, project, settings))
		.sort((a, b) => (b.repeated ?? 0) - (a.repeated ?? 0))
		.slice(0, MAX_RULES);
}

/** Where things stand in the model's context, in characters from the end of the system prompt. */
export class Reminders {
	#leaf?: string | null;
	#end = 0;
	#lastReminder = 0;
	/** By a lesson's id, and by a reminder's line. */
	readonly #lastStood = new Map<string, number>();

	/** Reads only the new entries, unless the context has been cut or the user has moved to another branch. */
	#catchUp(manager: ExtensionContext["sessionManager"]): void {
		const added = this.#leaf === undefined ? undefined : entriesAfter(this.#leaf, manager);
		this.#leaf = manager.getLeafId();
		if (added?.every(({ type }) => type !== "compaction" && type !== "context_edit")) {
			this.#read(added.flatMap(sessionEntryToContextMessages));
			return;
		}
		[this.#end, this.#lastReminder] = [0, 0];
		this.#lastStood.clear();
		this.#read(manager.buildSessionProjection().messages);
	}

	#read(messages: AgentMessage[]): void {
		for (const message of convertToLlm(messages)) {
			if (message.role === "system") continue;
			const text = textOf(message.content);
			this.#end += text.length;
			for (const part of message.role === "assistant" ? partsOf(message.content) : [])
				if (part.type === "toolCall") this.#end += JSON.stringify(part.arguments ?? {}).length;
			const lines = text.match(REMINDER_LINE) ?? [];
			if (lines.length > 0) this.#lastReminder = this.#end;
			for (const key of [...lines, ...itemIds(text)]) this.#lastStood.set(key, this.#end);
		}
	}

	/** `underway` is the text that goes to the model with the reminder, and is not in the session yet. */
	due(session: Session, underway: string): { rules: Entry[]; text: string } | undefined {
		const distance = session.settings.remindAfterChars;
		const repeated = distance > 0 ? repeatedRules(session) : [];
		if (repeated.length === 0) return undefined;
		this.#catchUp(session.ctx.sessionManager);
		const end = this.#end + underway.length;
		const given = itemIds(underway);
		const isFar = (key: string): boolean => end - (this.#lastStood.get(key) ?? 0) > distance && !given.includes(key);
		const far = repeated.filter((rule) => isFar(rule.id) && isFar(lineOf(rule)));
		const room = (end - this.#lastReminder) * MAX_SHARE;
		const rules = far.filter((_rule, at) => render(far.slice(0, at + 1)).length <= room);
		return rules.length > 0 ? { rules, text: render(rules) } : undefined;
	}
}
