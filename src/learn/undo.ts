/**
 * Undo and redo. Each reverts a change of the history by making a new one: redo reverts an undo.
 *
 * They see only the changes that concern this project. Ratings come in unasked, so they are passed over, and a lesson
 * keeps those that it got after the reverted change. A later change does not end the chance to redo.
 */

import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import { joinLines } from "../base/strings.ts";
import { editedSince } from "../store/commit.ts";
import type { Draft } from "../store/draft.ts";
import { appliesTo, type Entry, type StoreFile } from "../store/entry.ts";
import { bodyText, patchEntry, RATING_KEYS, readEntry, textWithout } from "../store/format.ts";
import { type Change, type EntryChange, isRating, type Origin } from "../store/history.ts";
import { LINKS_FILE } from "../store/links.ts";
import type { Store } from "../store/store.ts";

const DIRECTIONS = {
	undo: { key: "undoes", label: "Undone", opposite: "redo" },
	redo: { key: "redoes", label: "Redone", opposite: "undo" },
} as const;
type Direction = keyof typeof DIRECTIONS;

const MASKED = "[secret]";

function countMasks(text: string | null): number {
	return (text ?? "").split(MASKED).length - 1;
}

function versionsIn({ before, after, file }: EntryChange): Entry[] {
	return [before, after].flatMap((text) => (text ? readEntry(text, file).entry : []));
}

function concerns(change: Change, project: Project): boolean {
	if (change.project && project.names.includes(change.project)) return true;
	return change.steps.some((step) => versionsIn(step).some((entry) => appliesTo(entry, project)));
}

function nextToRevert(history: readonly Change[], direction: Direction, project: Project): Change | undefined {
	const reverted = new Set(history.map((change) => change.undoes ?? change.redoes));
	return history.findLast(
		(change) =>
			Boolean(change.undoes) === (direction === "redo") &&
			!reverted.has(change.id) &&
			(change.steps.length > 0 || change.links) &&
			!isRating(change) &&
			concerns(change, project),
	);
}

/** The change that a chain of undos and redos began with, as far back as the history goes. */
function originalOf(change: Change, history: readonly Change[]): Change {
	const reverted = history.find(({ id }) => id === (change.undoes ?? change.redoes));
	return reverted ? originalOf(reverted, history) : change;
}

/** Such as "in MEMORY.md and ARCHIVE.md, for this project". */
function placeOf({ steps }: Change, project: Project): string {
	if (steps.length === 0) return `in ${LINKS_FILE}`;
	const scopeOf = (entry: Entry): string => {
		if (!entry.project) return "every project";
		return appliesTo(entry, project) ? "this project" : "other projects";
	};
	const list = (names: string[]): string => new Intl.ListFormat("en").format(new Set(names));
	return `in ${list(steps.map((step) => step.file))}, for ${list(steps.flatMap(versionsIn).map(scopeOf))}`;
}

/** The history holds masked text. The body and the lines that the entry still has are taken from the entry itself. */
function unmask(masked: string, current: Entry, mask: Mask): string {
	const currentMasked = mask(current.text);
	if (currentMasked === current.text) return masked;
	const realLines = new Map(current.text.split(/\r\n?|\n/).map((line) => [mask(line), line]));
	const withRealLines = (text: string): string => text.replace(/[^\n]+/g, (line) => realLines.get(line) ?? line);
	const body = bodyText(masked);
	if (mask(body) !== mask(bodyText(currentMasked))) return withRealLines(masked);
	return withRealLines(masked.slice(0, masked.length - body.length)) + bodyText(current.text);
}

/** `text` with the ratings that `current` has had since it was `earlier`. */
function withLaterRatings(text: string, earlier: string, current: Entry): string {
	const { entry: old } = readEntry(earlier, current.file);
	const keys = RATING_KEYS.filter((key) => old[key] !== current[key]);
	if (keys.length === 0) return text;
	return patchEntry({ ...current, text }, Object.fromEntries(keys.map((key) => [key, current[key]])));
}

/** The step that takes this one back, or undefined if the entry has been edited since. */
function inverse(step: EntryChange, current: Entry | undefined, mask: Mask): EntryChange | undefined {
	const { before, after, file } = step;
	if (after === null) return { ...step, before: null, after: before };
	if (!current) return before === null ? { ...step, before: null, after: null } : undefined;
	const comparable = (text: string): string => textWithout(mask(text), file, RATING_KEYS);
	if (current.text !== after && comparable(current.text) !== comparable(after)) return undefined;
	// A secret that was typed over its mask is an edit too, and after a removal nothing could bring it back.
	if (before === null && countMasks(current.text) < countMasks(after)) return undefined;
	const restored = before && withLaterRatings(unmask(before, current, mask), after, current);
	return { ...step, before: current.text, after: restored };
}

function draftRevert(store: Store, project: Project, direction: Direction, draft: Draft): string | Refusal {
	const { key, label, opposite } = DIRECTIONS[direction];
	const history = store.history.read();
	const change = nextToRevert(history, direction, project);
	if (!change) return `Nothing to ${direction}.`;
	// A change that cannot be reverted is marked too, or it would bar the way to those before it.
	draft[key] = change.id;
	const notes = originalOf(change, history).notes;
	const files = new Set<StoreFile>(change.steps.map((step) => step.file));
	const entries = new Map(
		[...files].flatMap((file) => store.entries(file).map((entry) => [`${file} ${entry.id}`, entry])),
	);
	const mask = createMask();
	const steps: EntryChange[] = [];
	for (const step of change.steps) {
		const back = inverse(step, entries.get(`${step.file} ${step.id}`), mask);
		if (!back) {
			const next = `The next ${direction} goes on to another change.`;
			return new Refusal([`Could not ${direction}: ${notes[0] ?? step.id}`, `${editedSince(step)} ${next}`].join("\n"));
		}
		steps.push(back);
	}
	for (const step of steps) draft.put(step);
	draft.links = change.links && { added: change.links.removed, removed: change.links.added };
	for (const note of notes) draft.notes.push(`${label}: ${note}`);
	const hasMask = steps.some((step) => step.file !== "ARCHIVE.md" && countMasks(step.after) > countMasks(step.before));
	return joinLines(
		draft.notes,
		`That was ${placeOf(change, project)}. /hindsight ${opposite} takes this back.`,
		hasMask && `The history keeps no secrets, so ${MASKED} stands where one was.`,
	);
}

/** Gives the lines that say what was reverted, and where. */
export async function revert(store: Store, project: Project, origin: Origin, direction: Direction): Promise<string> {
	const outcome = await store.change(origin, (draft) => draftRevert(store, project, direction, draft));
	if (outcome instanceof Refusal) throw outcome;
	return outcome;
}
