/** Lessons as people read them. */

import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { pathWithin } from "../base/paths.ts";
import { masked, safeText } from "../base/secrets.ts";
import { clip, count, joinLines, joinParagraphs, oneLine, type Pieces, percent, present } from "../base/strings.ts";
import { age } from "../base/time.ts";
import { CheckLog, describeCounts } from "../checks/log.ts";
import type { Session } from "../core/session.ts";
import { heldBack } from "../recall/standing.ts";
import { ReviewLog } from "../review/log.ts";
import {
	appliesTo,
	byRank,
	confirmedAt,
	type Entry,
	isPromoted,
	isQuestion,
	isTaught,
	START_CONFIDENCE,
	staleDays,
} from "../store/entry.ts";
import { FIELDS, HEADER_KEYS, spellField } from "../store/fields.ts";
import { plainLine } from "../tui/parts.ts";

export function entriesHere(session: Session, all: boolean = false): Entry[] {
	return session.store
		.live()
		.filter((entry) => all || appliesTo(entry, session.project))
		.sort(byRank);
}

/** A promoted lesson is listed for as long as it has a check or is watched, which is still ours to apply. */
export function listedHere(session: Session, all: boolean = false): Entry[] {
	const promoted = all ? session.store.promoted() : session.catalog.promoted();
	const rules = session.instructions.entries();
	const others = entriesHere(session, all).filter(({ id }) => !rules.some((rule) => rule.id === id));
	return [...others, ...promoted.filter((entry) => entry.check || entry.watched), ...rules];
}

/** Every entry that an id can mean. One that is tied to a loaded sentence comes first, with its place. */
export function allEntries({ instructions, store }: Session): Entry[] {
	return [...instructions.entries(), ...store.live(), ...store.entries("ARCHIVE.md")];
}

/** Such as `AGENTS.md:12`, for a rule of a loaded instruction file. */
export function fileAndLine({ location }: Entry, { project }: Session): string | undefined {
	return location && `${pathWithin(project.root, location.path) ?? location.path}:${location.line}`;
}

export function isPreference(entry: Entry): boolean {
	return !entry.instruction && (isPromoted(entry) ? entry.from : entry.file) === "USER.md";
}

/** The rule first, and then what is said about it. */
export function ruleLine(entry: Entry, ...about: (string | undefined)[]): string {
	const remarks = masked(present(entry.id, about)).join(", ");
	return `${plainLine(safeText(entry.summary))} (${oneLine(remarks)})`;
}

/** The traits that are short enough for a row of the browser. */
export const BADGES = {
	pending: "pending",
	elsewhere: "elsewhere",
	enforced: "enforced",
	checked: "checked",
	disarmed: "check off",
	watched: "watched",
	pinned: "pinned",
	global: "global",
};

/** What sets a lesson apart, the most important first. A confidence that has never moved says nothing. */
export function traitsOf(entry: Entry, session: Session): string[] {
	if (entry.file === "ARCHIVE.md" && !isPromoted(entry)) return [entry.reason ?? "archived"];
	const here = appliesTo(entry, session.project);
	const held = here && heldBack(session.catalog.find(entry.id) ?? entry, session.project, session.settings);
	const isRated = !entry.instruction && !isPreference(entry) && entry.confidence !== START_CONFIDENCE;
	return present(
		entry.instruction && (fileAndLine(entry, session) ?? "its sentence is not loaded"),
		isPromoted(entry) && entry.reason,
		isQuestion(entry) && BADGES.pending,
		entry.check && (entry.enforced ? BADGES.enforced : entry.disarmed ? BADGES.disarmed : BADGES.checked),
		entry.instruction && !entry.check && entry.declined?.includes("check") && BADGES.disarmed,
		entry.watched && BADGES.watched,
		entry.pinned && BADGES.pinned,
		isPreference(entry) ? "preference" : !entry.instruction && isTaught(entry) && "taught",
		isRated && percent(entry.confidence),
		entry.project ? !here && entry.project : BADGES.global,
		staleDays(entry) > 0 && `${age(confirmedAt(entry) ?? 0)} old`,
		held && `held back: ${held}`,
	);
}

export function numbered(entries: readonly Entry[], session: Session): string[] {
	const width = String(entries.length).length;
	return entries.map(
		(entry, at) => `${String(at + 1).padStart(width)}. ${ruleLine(entry, ...traitsOf(entry, session))}`,
	);
}

/** Everything about one lesson, with the evidence for it. */
export function details(stored: Entry, session: Session): string {
	const entry = masked(stored);
	const { helped = 0, misled = 0, ignored = 0 } = entry;
	const rated = session.store.history
		.read()
		.filter((change) => change.evidence?.some((item) => item.endsWith(` ${entry.id}`)));
	const traits = traitsOf(entry, session).filter((trait) => trait !== BADGES.global);
	const row = (name?: string, value?: string | false | 0): Pieces =>
		name && value && `${name.padEnd(9)} ${oneLine(value)}`;
	const table = joinLines(
		row("id", `${entry.id} in ${entry.text ? entry.file : fileAndLine(entry, session)}`),
		row("scope", entry.project ?? "every project"),
		row("state", traits.join(", ")),
		row("said", entry.repeated && count(entry.repeated + 1, "time")),
		HEADER_KEYS.map((key) => row(FIELDS[key].label, spellField(entry[key]))),
		row("calls", entry.check && describeCounts(new CheckLog(session.store).counts().get(entry.id))),
		row("verdicts", helped + misled + ignored > 0 && `${helped} helped, ${misled} misled, ${ignored} ignored`),
		rated.slice(-3).map(({ at, notes }) => row(`${age(at)} ago`, notes.join(" ").replace(`: ${entry.summary}`, ""))),
		new ReviewLog(session.store).leftOut(entry.id).map((part) => row("left out", part)),
		row("created", entry.text && present(entry.created, entry.source && `by ${entry.source}`).join(" ")),
		row("session", entry.session && `pi --session ${entry.session}`),
	);
	return joinParagraphs(plainLine(entry.summary), entry.detail, table);
}

export function asCompletions(entries: readonly Entry[]): AutocompleteItem[] {
	return entries.map((entry) => ({
		value: entry.id,
		label: entry.id,
		description: clip(plainLine(safeText(entry.summary)), 300),
	}));
}

export function completeIds(_words: string[], session: Session): AutocompleteItem[] {
	return asCompletions([...session.catalog.entries().toSorted(byRank), ...session.instructions.entries()]);
}
