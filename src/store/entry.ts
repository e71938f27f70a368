import type { Project } from "../base/project.ts";
import { DAY } from "../base/time.ts";
import type { Header } from "./fields.ts";

export const FILES = ["USER.md", "MEMORY.md", "ARCHIVE.md"] as const;
export type EntryFile = (typeof FILES)[number];
/** The files that hold no entries. */
export const PLAIN_FILES = ["REVIEW.md", "INSTRUCTIONS.md", "PROJECTS.md"] as const;
export type FileName = EntryFile | (typeof PLAIN_FILES)[number] | "config.json";
/** Text that is changed as a whole. The history treats it as a file with a single entry: see texts.ts. */
export type TextPart = `${EntryFile} (layout)` | `${FileName} (text)`;
export type StoreFile = EntryFile | TextPart;

export const START_CONFIDENCE = 0.6;
/** Parts the errors of a lesson that answers several. */
export const ERROR_SEPARATOR = " || ";
export const MAX_ENTRY_BYTES = 8 * 1024;
const STALE_DAYS = 90;

export interface Content extends Header {
	summary: string;
	detail: string;
}

/** Where a rule stands in an instruction file, and the folder that the globs of its check start from. */
export interface Location {
	path: string;
	line: number;
	root: string;
}

/** The `source` of a check in an instruction file, and of the entry that holds what the user decided about it. */
export const FROM_COMMENT = "comment";

export interface Entry extends Readonly<Content> {
	readonly id: string;
	readonly file: StoreFile;
	/** As it stands in the file, from its `§` to the end of its body. Empty for a comment, which is not stored. */
	readonly text: string;
	/** Not stored: what the user has said since against this lesson, while the question of changing it is open. */
	readonly newerQuote?: string;
	/** Not stored: where its sentence stands, while Pi has loaded that. */
	readonly location?: Location;
}

type Filed = Header & Pick<Entry, "file">;

const PART = / \((?:layout|text)\)$/;

export function isTextPart(file: StoreFile): file is TextPart {
	return PART.test(file);
}

/** The name or the path of the file that a text part belongs to. Any other is given back as it is. */
export function fileOf(part: string): string {
	return part.replace(PART, "");
}

export function textEntry(file: TextPart, text: string): Entry {
	return { type: "workflow", confidence: 0, tags: [], summary: "", detail: "", id: "The text", file, text };
}

export function idPrefix(file: StoreFile): string {
	return file === "USER.md" ? "user_" : "hint_";
}

export function appliesTo(entry: Pick<Header, "project">, project: Project): boolean {
	return !entry.project || project.names.includes(entry.project);
}

/** Shown at every prompt, never aged, and changed only on the user's word. */
export function isStanding(entry: Filed): boolean {
	return entry.file === "USER.md" || entry.pinned === true;
}

export function isPending(entry: Header): boolean {
	return entry.status === "pending";
}

/** It waits for the user's answer. Unless it is pending too, it holds meanwhile in this project. */
export function isQuestion(entry: Header): boolean {
	return isPending(entry) || Boolean(entry.asks?.length);
}

/** `everywhere` is for a lesson of every project that the user did not teach. learn/policy.ts says what each allows. */
export type Owner = "model" | "everywhere" | "user" | "enforced";

function restsOnUsersWords(entry: Filed): boolean {
	return entry.file === "USER.md" || (Boolean(entry.quote) && !entry.unconfirmed);
}

/** A check goes where its lesson goes, so to set one is to take over the lesson. */
export function ownerOf(entry: Filed): Owner {
	if (entry.enforced) return "enforced";
	if (entry.pinned || entry.watched || entry.instruction || entry.checkby === "user" || restsOnUsersWords(entry))
		return "user";
	return entry.project ? "model" : "everywhere";
}

export function isUsersOwn(entry: Filed): boolean {
	return ownerOf(entry) === "user" || ownerOf(entry) === "enforced";
}

/** A check that no model wrote is the user's, whoever's the lesson is. */
export function checkOwnerOf(entry: Filed): Owner {
	return entry.enforced || entry.source === "review" || entry.source === "agent" ? ownerOf(entry) : "user";
}

/** The user said it, so it is presented as their rule. */
export function isTaught(entry: Filed): boolean {
	return restsOnUsersWords(entry) && !isPending(entry);
}

export function scopeName(entry: Pick<Header, "project">): string {
	return entry.project ? "this project" : "every project";
}

export const PROMOTED = "promoted to";

/** In an archived entry's `reason`, this is followed by the id of its successor. */
export const REPLACED = "replaced by";

export function isReplaced(entry: Header): boolean {
	return entry.reason?.startsWith(REPLACED) ?? false;
}

/** For an archived entry: it lives on in the project's instructions or in a skill. */
export function isPromoted(entry: Header): boolean {
	return entry.reason?.startsWith(PROMOTED) ?? false;
}

/** When it was last known to hold. */
export function confirmedAt(entry: Header): number | undefined {
	const times = [entry.created, entry.applied].flatMap((time) => (time ? [Date.parse(time)] : []));
	return times.length > 0 ? Math.max(...times) : undefined;
}

/** How long it has gone unconfirmed, once that is long enough to matter. */
export function staleDays(entry: Entry, now: number = Date.now()): number {
	const days = (now - (confirmedAt(entry) ?? now)) / DAY;
	return isStanding(entry) || entry.instruction || days < STALE_DAYS ? 0 : days;
}

/** Confidence, less up to half for age. It orders lessons of equal relevance, and picks those to retire. */
export function strength(entry: Entry, now: number = Date.now()): number {
	return entry.confidence * (0.5 + 0.5 * 0.5 ** (staleDays(entry, now) / 365));
}

/** What the user stated first, then by confidence. */
export function byRank(a: Entry, b: Entry): number {
	return Number(b.file === "USER.md") - Number(a.file === "USER.md") || b.confidence - a.confidence;
}
