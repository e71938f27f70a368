/** Writes a drafted change to the files and the history. The caller holds the store's lock. */

import { nanoid } from "nanoid";
import { Refusal } from "../base/errors.ts";
import { editText } from "../base/files.ts";
import type { RecordLog } from "../base/record-log.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import { applyEdits, type Block, readBlocks } from "./document.ts";
import { Draft } from "./draft.ts";
import type { StoreFile } from "./entry.ts";
import type { Change, EntryChange, Origin } from "./history.ts";

/** The parts of the store that a commit needs. */
interface Files {
	history: RecordLog<Change>;
	path(file: string): string;
	blocks(file: StoreFile): readonly Block[];
	create(): void;
}

export function transact<T>(store: Files, origin: Origin, plan: (draft: Draft) => T): T {
	const draft = new Draft();
	const result = plan(draft);
	if (draft.steps.length > 0 || draft.undoes) commit(store, origin, draft);
	return result;
}

function commit(store: Files, origin: Origin, { steps, notes, evidence, undoes }: Draft): void {
	const mask = createMask();
	const byFile = (list: EntryChange[]): [StoreFile, EntryChange[]][] => [...Map.groupBy(list, (step) => step.file)];
	const blocksOf = new Map<StoreFile, readonly Block[]>();
	for (const [file, group] of byFile(steps)) {
		const blocks = store.blocks(file);
		reconcile(group, blocks, mask);
		blocksOf.set(file, blocks);
	}
	store.create();
	// Additions are written before removals, so a failure between two files can duplicate an entry but not lose it.
	const phases = [steps.filter((step) => step.after !== null), steps.filter((step) => step.after === null)];
	for (const [file, group] of phases.flatMap(byFile)) {
		editText(store.path(file), (source) => {
			const blocks = readBlocks(source, file, blocksOf.get(file));
			reconcile(group, blocks, mask);
			const edits = group.map(({ id, after, above }) => ({ id, text: after, above }));
			return applyEdits(source, blocks, edits);
		});
	}
	const masked = steps.map((step) => ({
		...step,
		before: step.before && mask(step.before),
		after: step.after && mask(step.after),
	}));
	const record = { ...origin, id: nanoid(10), at: Date.now(), notes: notes.map(mask), steps: masked };
	store.history.append({ ...record, evidence, undoes });
}

/** Refuses a step whose entry was edited meanwhile, and records the current text and position for undo. */
function reconcile(steps: EntryChange[], blocks: readonly Block[], mask: Mask): void {
	const entries = blocks.filter((block) => block.usable).map((block) => block.entry);
	const current = new Map(entries.map((entry) => [entry.id, entry.text]));
	const comparable = (text: string): string => mask(text).replace(/\r\n?/g, "\n");
	for (const step of steps) {
		const text = current.get(step.id);
		const isStale =
			step.before && (text ? text !== step.before && comparable(text) !== comparable(step.before) : step.after);
		if (isStale) throw new Refusal(`${step.id} has been edited in ${step.file} since. It was left as it is.`);
		step.before = text ?? null;
	}
	const removals = new Map(steps.filter((step) => step.after === null).map((step) => [step.id, step]));
	let nextKeptId: string | undefined;
	for (const { id } of entries.toReversed()) {
		const removal = removals.get(id);
		if (removal) removal.above = nextKeptId;
		else nextKeptId = id;
	}
}
