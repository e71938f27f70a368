/** Writes a drafted change to the files and the history. The caller holds the store's lock. */

import { nanoid } from "nanoid";
import { Refusal } from "../base/errors.ts";
import { editText, requireWritable } from "../base/files.ts";
import { applyEdits, type Edit, type EntryBlock, readBlocks } from "./document.ts";
import { Draft, newId } from "./draft.ts";
import { type Entry, fileOf, isTextPart, type StoreFile } from "./entry.ts";
import { createEntryMask, patchEntry, RATING_KEYS, textWithout } from "./format.ts";
import type { EntryChange, History, Origin } from "./history.ts";
import { applyLinks, LINKS_FILE } from "./links.ts";
import { writeTextPart } from "./texts.ts";

/** The parts of the store that a commit needs. */
interface Files {
	history: History;
	path(file: string): string;
	blocks(file: StoreFile): readonly EntryBlock[];
	create(): void;
}

/** Two entries that differ in these keys alone are copies of one lesson. */
const BOOKKEEPING = [...RATING_KEYS, "created", "archived", "reason", "from"] as const;

export function transact<T>(store: Files, origin: Origin, plan: (draft: Draft) => T): T {
	store.history.recover();
	const draft = new Draft();
	const result = plan(draft);
	if (draft.steps.length > 0 || draft.links || draft.undoes || draft.redoes) commit(store, origin, draft);
	return result;
}

function byFile(steps: EntryChange[]): [StoreFile, EntryChange[]][] {
	return [...Map.groupBy(steps, (step) => step.file)];
}

function commit(store: Files, origin: Origin, { steps, links, notes, evidence, undoes, redoes }: Draft): void {
	const blocksOf = new Map<StoreFile, readonly EntryBlock[]>();
	for (const [file, group] of byFile(steps)) {
		const blocks = store.blocks(file);
		requireWritable(store.path(fileOf(file)));
		refuseStale(group, blocks);
		notePlaces(group, blocks);
		blocksOf.set(file, blocks);
	}
	store.create();
	const mask = createEntryMask();
	const masked = steps.map((step) => ({
		...step,
		before: step.before && mask(step.before),
		after: step.after && mask(step.after),
	}));
	const change = { ...origin, id: nanoid(10), at: Date.now(), notes: notes.map(mask), steps: masked };
	// Additions are written before removals, so a failure between two files can duplicate an entry but not lose it.
	const { texts = [], entries = [] } = Object.groupBy(steps, (step) => (isTextPart(step.file) ? "texts" : "entries"));
	const phases = [entries.filter((step) => step.after !== null), texts, entries.filter((step) => step.after === null)];
	// One write changes all the links or none, so it needs no recovery.
	if (links) editText(store.path(LINKS_FILE), (source) => applyLinks(source, links));
	store.history.record({ ...change, links, evidence, undoes, redoes }, () => {
		for (const [file, group] of phases.flatMap(byFile)) {
			const path = store.path(fileOf(file));
			if (isTextPart(file)) for (const step of group) writeTextPart(path, file, step);
			else editText(path, (source) => applySteps(source, file, group, blocksOf.get(file)));
		}
	});
}

function applySteps(source: string, file: StoreFile, steps: EntryChange[], known?: readonly EntryBlock[]): string {
	const blocks = readBlocks(source, file, known);
	refuseStale(steps, blocks);
	const edits = steps.map(({ id, after, above }) => ({ id, text: after, above }));
	const renamings = freeIds(steps, blocks);
	if (renamings.length === 0) return applyEdits(source, blocks, edits);
	const renamed = applyEdits(source, blocks, renamings);
	return applyEdits(renamed, readBlocks(renamed, file, blocks), edits);
}

function entriesById(blocks: readonly EntryBlock[]): Map<string, Entry> {
	return new Map(blocks.filter((block) => block.usable).map(({ entry }) => [entry.id, entry]));
}

export function editedSince({ id, file }: EntryChange): string {
	return `${id} has been edited in ${file} since. It was left as it is.`;
}

function refuseStale(steps: EntryChange[], blocks: readonly EntryBlock[]): void {
	const entries = entriesById(blocks);
	const stale = steps.find(({ id, before, after }) => {
		if (before === null) return false;
		const entry = entries.get(id);
		return entry ? entry.text !== before : after !== null;
	});
	if (stale) throw new Refusal(editedSince(stale));
}

/** Records for undo where each removed entry stood, and the copy of itself that an added one overwrites. */
function notePlaces(steps: EntryChange[], blocks: readonly EntryBlock[]): void {
	const byId = new Map(steps.map((step) => [step.id, step]));
	let nextKeptId: string | undefined;
	for (const entry of [...entriesById(blocks).values()].reverse()) {
		const step = byId.get(entry.id);
		if (step?.after === null) step.above = nextKeptId;
		else nextKeptId = entry.id;
		if (step?.before === null && step.after && isCopy(entry, step.after)) step.before = entry.text;
	}
}

function isCopy({ text, file }: Entry, other: string): boolean {
	return textWithout(text, file, BOOKKEEPING) === textWithout(other, file, BOOKKEEPING);
}

/**
 * Gives an id of its own to each entry that would be mistaken for one in these steps: one that holds the id of an
 * added entry, and one that shares an id which is about to become free.
 */
function freeIds(steps: EntryChange[], blocks: readonly EntryBlock[]): Edit[] {
	const added = new Set(steps.filter((step) => step.before === null).map((step) => step.id));
	const removed = new Set(steps.filter((step) => step.after === null).map((step) => step.id));
	return blocks.flatMap(({ entry, usable, sharedId }) => {
		if (!usable || removed.has(entry.id)) return [];
		if (added.has(entry.id)) return { id: entry.id, text: patchEntry({ ...entry, id: newId(entry.file) }, {}) };
		const wouldInherit = sharedId !== undefined && (removed.has(sharedId) || added.has(sharedId));
		return wouldInherit ? { id: entry.id, text: patchEntry(entry, {}) } : [];
	});
}
