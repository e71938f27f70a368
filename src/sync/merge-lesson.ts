/** Merges the two versions of one lesson. docs/sync.md gives the rules. */

import { isDeepStrictEqual } from "node:util";
import { pick } from "../base/objects.ts";
import { safeText } from "../base/secrets.ts";
import { differing } from "../learn/context.ts";
import { FORGOTTEN } from "../learn/forgotten.ts";
import { COUNTS, latest } from "../learn/merge.ts";
import { versionId } from "../learn/purge.ts";
import { type Content, type Entry, isQuestion, REPLACED, type StoreFile } from "../store/entry.ts";
import { HEADER_KEYS, type Header } from "../store/fields.ts";
import { patchEntry, RATING_KEYS, readEntry, textWithout } from "../store/format.ts";
import type { Versions } from "./merge-text.ts";

type Key = keyof Header;

const RATINGS: Key[] = [...RATING_KEYS, "repeated"];
const PLACE: Key[] = ["archived", "reason", "from"];
/** Two versions that differ in these alone are not worth keeping both. */
const ORIGIN: Key[] = ["created", "source", "session"];
/** A quote vouches for one wording, so it never moves to another. */
const WITH_WORDING: Key[] = ["quote", "unconfirmed"];
const BESIDE_WORDING = HEADER_KEYS.filter((key) => !WITH_WORDING.includes(key));
const PROPERTIES = BESIDE_WORDING.filter((key) => ![...RATINGS, ...PLACE].includes(key));
const LOWEST_CONFIDENCE = 0.05;
const HIGHEST_CONFIDENCE = 0.95;

export interface Merged {
	entries: Entry[];
	notices: string[];
}

export function patched(entry: Entry, changes: Partial<Content>, file: StoreFile = entry.file): Entry {
	const real = differing(entry, changes);
	if (Object.keys(real).length === 0 && file === entry.file) return entry;
	return readEntry(patchEntry(entry, real), file).entry;
}

export function archived(entry: Entry, reason: string): Entry {
	if (entry.file === "ARCHIVE.md") return patched(entry, { reason });
	return patched(entry, { archived: new Date().toISOString(), reason, from: entry.file }, "ARCHIVE.md");
}

export function copiedAs(id: string, entry: Entry): Entry {
	return readEntry(patchEntry({ ...entry, id }, {}), entry.file).entry;
}

function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
	return a?.file === b?.file && a?.text === b?.text;
}

export function isSameButForRatings(a: Entry, b: Entry): boolean {
	return a.file === b.file && textWithout(a.text, a.file, RATINGS) === textWithout(b.text, b.file, RATINGS);
}

/** The side whose `aspect` holds, or undefined if each changed it in its own way. */
function changedSide(
	base: Entry | undefined,
	ours: Entry,
	theirs: Entry,
	aspect: (entry: Entry) => unknown,
): Entry | undefined {
	const agree = (a: Entry, b: Entry): boolean => isDeepStrictEqual(aspect(a), aspect(b));
	if (agree(ours, theirs) || (base && agree(base, ours))) return theirs;
	return base && agree(base, theirs) ? ours : undefined;
}

function mergeCounts({ base, isAncestor }: Versions<Entry | undefined>, ours: Entry, theirs: Entry): Partial<Content> {
	const total = (key: (typeof COUNTS)[number]): number => {
		const [mine, other] = [ours[key] ?? 0, theirs[key] ?? 0];
		if (isAncestor) return Math.max(0, mine + other - (base?.[key] ?? 0));
		// Whatever the two may have in common is counted once.
		return mine + other - Math.min(base ? (base[key] ?? 0) : mine, other);
	};
	return Object.fromEntries(COUNTS.map((key) => [key, total(key) || undefined]));
}

/** Each side's move from the base applies, within the range that verdicts keep to. */
function mergeConfidence(base: Entry | undefined, ours: Entry, theirs: Entry): number {
	const both = [ours.confidence, theirs.confidence];
	if (!base) return Math.min(...both);
	const moved = Math.round((ours.confidence + theirs.confidence - base.confidence) * 100) / 100;
	return Math.min(Math.max(moved, Math.min(LOWEST_CONFIDENCE, ...both)), Math.max(HIGHEST_CONFIDENCE, ...both));
}

/** If both moved it, the firmer decision holds. */
function firmerPlace(ours: Entry, theirs: Entry): Entry {
	const firmness = ({ file, reason }: Entry): number =>
		file === "ARCHIVE.md" ? 2 + Number(reason === FORGOTTEN) : Number(file === "USER.md");
	return firmness(ours) > firmness(theirs) ? ours : theirs;
}

function mergeBoth(versions: Versions<Entry | undefined>, base: Entry | undefined, ours: Entry, theirs: Entry): Merged {
	const sideFor = (aspect: (entry: Entry) => unknown): Entry | undefined => changedSide(base, ours, theirs, aspect);
	const [winner, loser] = isQuestion(ours) && !isQuestion(theirs) ? [theirs, ours] : [ours, theirs];
	const wording = sideFor(({ text, file }) => textWithout(text, file, BESIDE_WORDING));
	const properties = PROPERTIES.map((key) => ({ key, side: sideFor((entry) => entry[key]) }));
	const place = sideFor((entry) => [entry.file, pick(entry, PLACE)]) ?? firmerPlace(ours, theirs);
	const changes: Partial<Content> = {
		...Object.fromEntries(properties.map(({ key, side }) => [key, (side ?? winner)[key]])),
		...pick(place, PLACE),
		...mergeCounts(versions, ours, theirs),
		confidence: sideFor((entry) => entry.confidence)?.confidence ?? mergeConfidence(base, ours, theirs),
		applied: latest([ours.applied, theirs.applied]),
	};
	const merged = patched(wording ?? winner, changes, place.file);

	if (!wording || properties.some(({ key, side }) => !side && !ORIGIN.includes(key))) {
		const other = archived(copiedAs(versionId(loser), loser), `${REPLACED} ${merged.id}`);
		const notice = [
			`Both sides edited ${merged.id}. It now says: ${safeText(merged.summary)}`,
			`  The other version is in the archive, and /hindsight restore ${other.id} swaps them: ${safeText(other.summary)}`,
		].join("\n");
		return { entries: [merged, other], notices: [notice] };
	}
	const live = [ours, theirs].find((entry) => entry.file !== "ARCHIVE.md");
	const isEditArchived = merged.file === "ARCHIVE.md" && base && live && !isSameButForRatings(base, live);
	const notice = `One side changed ${merged.id} and the other archived it (${safeText(merged.reason ?? "")}), so it is in the archive: ${safeText(merged.summary)}`;
	return { entries: [merged], notices: isEditArchived ? [notice] : [] };
}

/** One side deleted the entry from its file, and left no record in the archive. */
function mergeDeleted(base: Entry, survivor: Entry): Merged {
	if (isSameButForRatings(base, survivor)) return { entries: [], notices: [] };
	if (base.file === "ARCHIVE.md" || survivor.file === "ARCHIVE.md") return { entries: [survivor], notices: [] };
	const notice = `One side changed ${survivor.id} and the other deleted it, so it is in the archive: ${safeText(survivor.summary)}`;
	return { entries: [archived(survivor, "deleted on another machine")], notices: [notice] };
}

export function mergeLesson(versions: Versions<Entry | undefined>): Merged {
	const { ours, theirs, isAncestor } = versions;
	const only = (entry: Entry | undefined): Merged => ({ entries: entry ? [entry] : [], notices: [] });
	// Where theirs may be older than the base, a difference between the two does not show which came first.
	const isKnown = isAncestor || (versions.base && theirs && isSameButForRatings(versions.base, theirs));
	const base = isKnown ? versions.base : undefined;
	if (isSame(base, theirs)) return only(ours);
	if (isSame(base, ours) && isAncestor) return only(theirs);
	const trace = [theirs, ours].find((entry) => entry?.hash);
	if (trace) return only(trace);
	if (ours && theirs) return mergeBoth(versions, base, ours, theirs);
	const survivor = ours ?? theirs;
	return base && survivor ? mergeDeleted(base, survivor) : only(survivor);
}
