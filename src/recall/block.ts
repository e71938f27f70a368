/**
 * Lessons as the model sees them. Blocks can be parsed again, so the conversation itself tells what has been shown,
 * also after resume, compaction and branching.
 *
 *     <hindsight>
 *     …what this is…
 *     [80%] The summary (hint_abc123)
 *       The detail
 *     </hindsight>
 */

import { promptSections } from "../base/package.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import {
	indentContinuation,
	joinLines,
	joinParagraphs,
	oneLine,
	type Pieces,
	percent,
	present,
	printable,
	takeWithin,
} from "../base/strings.ts";
import { age } from "../base/time.ts";
import { byRank, confirmedAt, type Entry, isStanding, isTaught, staleDays } from "../store/entry.ts";

export const BLOCK_TAG = "hindsight";
/** Characters of preferences and pinned entries that every request may carry. */
export const STANDING_BUDGET = 6000;

export const injectionText = promptSections("injection");
const QUOTE_MARK = " — ";
const AGE_LINE = /\n {2}Not confirmed for \w+\.$/;
const ITEM = /^\[(\d+%|USER|taught|rule|note|instruction|withdrawn)\] (.*) \(([\w.-]+)\)((?:\n {2}.*)*)/gm;

/** Keeps stored text from closing or opening a tag of the prompt. Code such as `Array<string>` is unchanged. */
export function escapeTags(text: string): string {
	return text.replace(/[<＜](?=\s*\/\s*[a-z]|\s*hindsight|\||system\b)/gi, "‹");
}

function wording(entry: Entry, mask: Mask): string {
	const hasQuote = entry.quote && entry.quote !== entry.summary && !entry.unconfirmed;
	const text = joinLines(
		oneLine(entry.summary),
		printable(entry.detail).trimEnd(),
		hasQuote && injectionText("quote", { quote: oneLine(entry.quote ?? "") }),
		entry.newerQuote && injectionText("newer quote", { quote: oneLine(entry.newerQuote) }),
	);
	return indentContinuation(escapeTags(mask(text)));
}

function labelOf(entry: Entry): string {
	if (entry.instruction) return "instruction";
	return entry.file === "USER.md" ? "USER" : isTaught(entry) ? "taught" : percent(entry.confidence);
}

export function renderItems(entries: readonly Entry[]): string {
	const mask = createMask();
	const item = (entry: Entry): string => {
		const old =
			staleDays(entry) && !isTaught(entry) ? `\n  ${injectionText("age", { age: age(confirmedAt(entry) ?? 0) })}` : "";
		return `[${labelOf(entry)}] ${wording(entry, mask).replace(/$/m, ` (${entry.id})`)}${old}`;
	};
	return entries.map(item).join("\n");
}

/** The lines under the text that `heading` names in prompts/injection.md. Empty when there are none. */
export function underHeading(heading: string, lines: Pieces, values?: Record<string, string>): string {
	return present(lines).length > 0 ? joinLines(injectionText(heading, values), lines) : "";
}

export function renderPart(heading: string, entries: readonly Entry[]): string {
	return underHeading(heading, entries.length > 0 && renderItems(entries));
}

function byTeacher(entries: readonly Entry[]): { taught: Entry[]; learned: Entry[] } {
	return { taught: entries.filter(isTaught), learned: entries.filter((entry) => !isTaught(entry)) };
}

/** As `renderPart`, but what the user taught is set apart as their rule, since the heading calls the rest uncertain. */
export function renderLessons(heading: string, entries: readonly Entry[]): string {
	const { taught, learned } = byTeacher(entries);
	return joinParagraphs(renderPart("taught", taught), renderPart(heading, learned));
}

function summaryLine(entry: Entry, mask: Mask): string {
	const newer = entry.newerQuote ? `${QUOTE_MARK}${injectionText("newer quote", { quote: entry.newerQuote })}` : "";
	return escapeTags(oneLine(mask(entry.summary + newer)));
}

/** Lines of the standing list. `recall` is the name that our search tool has in this Pi. */
export function renderList(entries: readonly Entry[], quoted: ReadonlySet<Entry>, recall: string): string {
	const mask = createMask();
	const line = (entry: Entry): string => {
		const hasQuote = quoted.has(entry) && entry.quote !== entry.summary;
		const quote = hasQuote
			? `${QUOTE_MARK}${escapeTags(oneLine(mask(injectionText("quote", { quote: entry.quote ?? "" }))))}`
			: "";
		return `[${isTaught(entry) ? "rule" : "note"}] ${summaryLine(entry, mask)}${quote} (${entry.id})`;
	};
	const { taught, learned } = byTeacher(entries);
	const part = (heading: string, some: Entry[]): string => underHeading(heading, some.map(line), { recall });
	return joinParagraphs(part("rules", taught), part("notes", learned));
}

/** Other text in our blocks must not pass for a lesson. */
export function escapeLabels(text: string): string {
	return text.replace(/^(?=\[(?:USER|\d+%|taught|rule|note|instruction|withdrawn|again)\])/gm, "\\");
}

export function renderWithdrawals(ids: string[]): string {
	return ids.map((id) => `[withdrawn] ${injectionText("withdrawn")} (${id})`).join("\n");
}

export function wrapBlock(...parts: Pieces[]): string {
	const body = joinParagraphs(parts);
	return body && `<${BLOCK_TAG}>\n${body}\n</${BLOCK_TAG}>`;
}

export function isBlock(text: string): boolean {
	return text.startsWith(`<${BLOCK_TAG}>\n`);
}

/** Each entry of a block as `[80%] summary`. */
export function itemLines(block: string): string[] {
	return Array.from(block.matchAll(ITEM), ([, label, summary]) => `[${label}] ${summary}`);
}

/** The lessons of a block, without the words around them that are meant for the model. */
export function lessonsIn(block: string): { id: string; summary: string; detail: string }[] {
	const ours = ["quote", "newer quote", "age"].map(
		(heading) => `  ${injectionText(heading, { quote: "\n", age: "\n" })}`.split("\n")[0] ?? "",
	);
	return Array.from(block.matchAll(ITEM), ([, label, summary = "", id = "", rest = ""]) => ({
		id,
		summary: label === "withdrawn" ? `Withdrew ${id}` : summary,
		detail: rest
			.split("\n")
			.filter((line) => !ours.some((start) => line.startsWith(start)))
			.join("\n"),
	}));
}

export function itemIds(block: string): string[] {
	return Array.from(block.matchAll(ITEM), ([, , , id = ""]) => id);
}

/** The entries that a run of blocks has put before the model, and has not withdrawn since. */
export class Shown {
	/** By id, the lessons that were given in full, and those that were given as a line of the standing list. */
	readonly #wordings = new Map<string, string>();
	readonly #lines = new Map<string, string>();
	#mask?: Mask;

	constructor(blocks: string[]) {
		this.add(blocks);
	}

	/** A copy that has these blocks too. */
	with(blocks: string[]): Shown {
		const copy = new Shown([]);
		for (const [id, text] of this.#wordings) copy.#wordings.set(id, text);
		for (const [id, text] of this.#lines) copy.#lines.set(id, text);
		copy.add(blocks);
		return copy;
	}

	add(blocks: string[]): void {
		for (const [, label, summary, id = "", rest] of blocks.join("\n").matchAll(ITEM)) {
			// The rule of an instruction file is not ours to withdraw or to rate.
			if (label === "instruction") continue;
			if (label === "rule" || label === "note") this.#lines.set(id, `${label} ${summary}${QUOTE_MARK}`);
			else if (label !== "withdrawn") this.#wordings.set(id, `${summary}${rest}`.replace(AGE_LINE, ""));
			else for (const known of [this.#wordings, this.#lines]) known.delete(id);
		}
	}

	ids(): string[] {
		return [...new Set([...this.#lines.keys(), ...this.#wordings.keys()])];
	}

	/** The ids of the lessons of which the model has only the summary. */
	listedIds(): string[] {
		return [...this.#lines.keys()].filter((id) => !this.#wordings.has(id));
	}

	/** Whether the model has all of the lesson. False again once its text has been edited. */
	has(entry: Entry): boolean {
		const shown = this.#wordings.get(entry.id);
		if (shown === undefined) return false;
		this.#mask ??= createMask();
		return shown === wording(entry, this.#mask);
	}

	/** Whether the model has at least its present summary. */
	hasSummary(entry: Entry): boolean {
		const line = this.#lines.get(entry.id);
		const label = isTaught(entry) ? "rule" : "note";
		if (!entry.newerQuote && line?.startsWith(`${label} ${entry.summary}${QUOTE_MARK}`)) return true;
		this.#mask ??= createMask();
		return line?.startsWith(`${label} ${summaryLine(entry, this.#mask)}${QUOTE_MARK}`) || this.has(entry);
	}
}

/** The preferences and pinned entries that fit the budget, oldest first, and how many do not. */
export function standingEntries(entries: readonly Entry[]): { within: Entry[]; beyond: number } {
	const standing = entries.filter(isStanding).sort(byRank);
	const size = (entry: Entry): number => entry.summary.length + entry.detail.length + (entry.quote?.length ?? 0) + 30;
	const fitting = standing.filter((entry) => size(entry) <= STANDING_BUDGET);
	const within = takeWithin(fitting, STANDING_BUDGET, size);
	return { within, beyond: standing.length - within.length };
}
