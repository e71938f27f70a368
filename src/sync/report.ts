/** Says what a merge does to a store. */

import { existsSync } from "node:fs";
import { isAbsolute, win32 } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { safeText } from "../base/secrets.ts";
import { clip, count, oneLine, present } from "../base/strings.ts";
import { type Entry, isPending, isPromoted, isStanding } from "../store/entry.ts";
import { spellField } from "../store/fields.ts";
import { isEntryLabel, splitLayout } from "../store/layout.ts";
import { lessonsOf } from "./merge.ts";
import { isSameButForRatings } from "./merge-lesson.ts";
import { differingFiles, holdsEntries, type Snapshot, type SyncedFile } from "./snapshot.ts";

const KINDS = ["new", "changed", "restored", "archived", "deleted", "purged", "rated"] as const;
type Kind = (typeof KINDS)[number];
const LISTED = 10;

interface Difference {
	kind: Kind;
	entry: Entry;
	old?: Entry;
}

function kindOf(old: Entry | undefined, entry: Entry): Kind {
	if (entry.hash) return "purged";
	if (old && isSameButForRatings(old, entry)) return "rated";
	if (entry.file === "ARCHIVE.md") return "archived";
	if (!old) return "new";
	return old.file === "ARCHIVE.md" ? "restored" : "changed";
}

export function differences(from: Snapshot, to: Snapshot): Difference[] {
	const [before, after] = [lessonsOf(from), lessonsOf(to)];
	const changed = [...after].flatMap(([key, entry]): Difference[] => {
		const old = before.get(key);
		return old?.text === entry.text && old.file === entry.file ? [] : [{ kind: kindOf(old, entry), entry, old }];
	});
	const deleted = [...before].filter(([key, { id }]) => key === id && !after.has(key));
	return [...changed, ...deleted.map(([, entry]): Difference => ({ kind: "deleted", entry }))];
}

function handWritten({ texts }: Snapshot, file: SyncedFile): string[] {
	const text = texts[file] ?? "";
	return holdsEntries(file) ? splitLayout(text).filter((label) => label && !isEntryLabel(label)) : [text];
}

/** Such as "2 new lessons, 1 archived lesson, text in REVIEW.md". */
export function headline(from: Snapshot, to: Snapshot): string {
	const byKind = Map.groupBy(differences(from, to), ({ kind }) => kind);
	const files = differingFiles(from, to);
	const rewritten = files.filter((file) => !isDeepStrictEqual(handWritten(from, file), handWritten(to, file)));
	const parts = [
		...KINDS.filter((kind) => byKind.has(kind)).map((kind) => count(byKind.get(kind)?.length ?? 0, `${kind} lesson`)),
		...rewritten.map((file) => `text in ${file}`),
	];
	return parts.join(", ") || (files.length > 0 ? "a new order of the lessons" : "nothing");
}

function checkOf(entry: Entry | undefined): string | undefined {
	const isInForce = entry?.check && !entry.disarmed && (entry.file !== "ARCHIVE.md" || isPromoted(entry));
	return isInForce
		? `${entry.enforced ? "enforced check" : "check"}: ${oneLine(safeText(spellField(entry.check)))}`
		: undefined;
}

/** What the lesson can do beyond being recalled. */
function powersOf({ kind, entry, old }: Difference): string[] {
	if (kind === "deleted") return checkOf(entry) ? ["its check is gone"] : [];
	const standing = isStanding(entry) && entry.file !== "ARCHIVE.md";
	return present(
		checkOf(entry) ?? (checkOf(old) && "its check is gone"),
		standing && (entry.file === "USER.md" ? "preference" : "pinned"),
		entry.file !== "ARCHIVE.md" && isPending(entry) && "held in /hindsight pending",
	);
}

function lineFor(difference: Difference): string {
	const { kind, entry } = difference;
	if (kind === "purged") return `  purged ${entry.id}`;
	const remarks = present(kind === "archived" && safeText(entry.reason ?? ""), powersOf(difference));
	return `  ${kind} ${entry.id}: ${clip(oneLine(safeText(entry.summary)), 80)}${remarks.length > 0 ? ` (${remarks.join("; ")})` : ""}`;
}

function missingFolders(arrived: Entry[]): string[] {
	const isMissing = (project: string): boolean =>
		(isAbsolute(project) || win32.isAbsolute(project) || /^[a-z]\/\\/.test(project)) && !existsSync(project);
	const folders = [...new Set(arrived.flatMap(({ project }) => project ?? []))].filter(isMissing);
	if (folders.length === 0) return [];
	return [
		`Some lessons belong to a folder that this machine does not have: ${clip(safeText(folders.join(", ")), 300)}. If that project is here under another name, run /hindsight project in it.`,
	];
}

/** Every lesson that can stop a call, is in every prompt or waits for an answer is listed. Of the others a few are. */
export function details(from: Snapshot, to: Snapshot): string[] {
	const all = differences(from, to);
	const told = all.filter((one) => one.kind !== "rated");
	const { weighty = [], plain = [] } = Object.groupBy(told, (one) => (powersOf(one).length > 0 ? "weighty" : "plain"));
	return [
		...[...weighty, ...plain.slice(0, LISTED)].map(lineFor),
		...(plain.length > LISTED ? [`  and ${plain.length - LISTED} more`] : []),
		...missingFolders(all.filter(({ kind }) => kind === "new").map(({ entry }) => entry)),
	];
}
