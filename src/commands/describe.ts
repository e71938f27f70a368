/** Lessons as people read them. */

import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { pathWithin } from "../base/paths.ts";
import { masked, safeText } from "../base/secrets.ts";
import { clip, count, oneLine, percent } from "../base/strings.ts";
import { age } from "../base/time.ts";
import type { CheckCounts } from "../checks/log.ts";
import { CheckLog, describeCounts } from "../checks/log.ts";
import type { Session } from "../core/session.ts";
import { heldBack } from "../recall/standing.ts";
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

/** A confidence that has never moved says nothing, so it is not shown. */
export function label(entry: Entry): string {
	if (entry.instruction) return "written";
	if (entry.file === "USER.md" || (isPromoted(entry) && entry.from === "USER.md")) return "USER";
	if (entry.confidence !== START_CONFIDENCE) return percent(entry.confidence);
	return isTaught(entry) ? "taught" : "learned";
}

export function bar(share: number, width: number = 10): string {
	const filled = share > 0 ? Math.max(1, Math.round(share * width)) : 0;
	return "█".repeat(filled) + "░".repeat(width - filled);
}

export function ageOf(entry: Entry): string {
	const time = confirmedAt(entry);
	return time === undefined ? "" : age(time);
}

/** What sets one row of a list apart from the others. */
export function traitsOf(entry: Entry, session: Session, counts?: CheckCounts): string[] {
	return [
		entry.instruction && (fileAndLine(entry, session) ?? "its sentence is not loaded"),
		entry.instruction && !entry.check && entry.declined?.includes("check") && "switched off",
		isQuestion(entry) && "pending",
		isPromoted(entry) && entry.reason,
		entry.pinned && "pinned",
		entry.watched && "watched",
		isTaught(entry) && label(entry).endsWith("%") && "taught",
		entry.repeated && `said ${count(entry.repeated + 1, "time")}`,
		entry.check && (entry.enforced ? "enforced" : entry.disarmed ? "check disarmed" : "checked"),
		counts?.stopped && `stopped ${count(counts.stopped, "time")}`,
	].filter((trait) => typeof trait === "string");
}

function remarks(entry: Entry, session: Session, counts?: CheckCounts): string[] {
	if (entry.file === "ARCHIVE.md")
		return isPromoted(entry) ? traitsOf(entry, session, counts) : [entry.reason ?? "archived"];
	const here = appliesTo(entry, session.project);
	const held = here && heldBack(session.catalog.find(entry.id) ?? entry, session.project, session.settings);
	return [
		!entry.project && "global",
		!here && entry.project,
		...traitsOf(entry, session, counts),
		staleDays(entry) > 0 && `${ageOf(entry)} old`,
		held && `held back: ${held}`,
	].filter((remark) => typeof remark === "string");
}

export function numbered(entries: readonly Entry[], session: Session): string[] {
	const counts = new CheckLog(session.store).counts();
	const width = String(entries.length).length;
	return masked(entries).map((entry, index) => {
		const about = [entry.id, ...remarks(entry, session, counts.get(entry.id))].join(", ");
		return `${String(index + 1).padStart(width)}. [${label(entry)}] ${oneLine(`${entry.summary} (${about})`)}`;
	});
}

/** Everything about one lesson, with the evidence for it. */
export function details(stored: Entry, session: Session): string {
	const entry = masked(stored);
	const rated = session.store.history
		.read()
		.filter((change) => change.evidence?.some((item) => item.endsWith(` ${entry.id}`)));
	const facts: [string, string | undefined][] = [
		["id", `${entry.id} in ${entry.text ? entry.file : fileAndLine(entry, session)}`],
		["scope", entry.project ?? "every project"],
		[
			"state",
			remarks(entry, session)
				.filter((remark) => remark !== "global")
				.join(", "),
		],
		...HEADER_KEYS.flatMap((key): [string, string][] => {
			const { label } = FIELDS[key];
			return label ? [[label, spellField(entry[key])]] : [];
		}),
		["calls", entry.check && describeCounts(new CheckLog(session.store).counts().get(entry.id))],
		[
			"verdicts",
			entry.instruction
				? ""
				: `${entry.helped ?? 0} helped, ${entry.misled ?? 0} misled, ${entry.ignored ?? 0} ignored`,
		],
		...rated
			.slice(-3)
			.map((change): [string, string] => [
				`${age(change.at)} ago`,
				change.notes.join(" ").replace(`: ${entry.summary}`, ""),
			]),
		["created", entry.text && [entry.created, entry.source && `by ${entry.source}`].filter(Boolean).join(" ")],
		["session", entry.session && `pi --session ${entry.session}`],
	];
	const table = facts.filter(([, value]) => value).map(([name, value]) => `${name.padEnd(9)} ${oneLine(value ?? "")}`);
	return [`[${label(entry)}] ${entry.summary}`, entry.detail, table.join("\n")].filter(Boolean).join("\n\n");
}

export function asCompletions(entries: readonly Entry[]): AutocompleteItem[] {
	return entries.map((entry) => ({
		value: entry.id,
		label: entry.id,
		description: clip(oneLine(safeText(entry.summary)), 300),
	}));
}

export function completeIds(_words: string[], session: Session): AutocompleteItem[] {
	return asCompletions([...session.catalog.entries().toSorted(byRank), ...session.instructions.entries()]);
}
