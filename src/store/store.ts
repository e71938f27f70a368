/** The store's folder. Reads are cached until a file changes on disk; changes are locked, atomic and recorded. */

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nanoid } from "nanoid";
import { Refusal, tolerate } from "../base/errors.ts";
import { editText, makeFolder } from "../base/files.ts";
import { withFolderLock } from "../base/lock.ts";
import { RecordLog } from "../base/record-log.ts";
import { createMask, type Mask } from "../base/secrets.ts";
import { applyEdits, type Block, readBlocks } from "./document.ts";
import { Draft } from "./draft.ts";
import type { Entry, StoreFile } from "./entry.ts";
import { type Change, HISTORY_BYTES, type Origin, type Step } from "./history.ts";
import { Reading } from "./reading.ts";

const LIVE: StoreFile[] = ["USER.md", "MEMORY.md"];

export class Store {
	readonly folder: string;
	readonly history: RecordLog<Change>;
	readonly #readings = new Map<StoreFile, Reading>();

	constructor(folder: string) {
		this.folder = folder;
		this.history = new RecordLog(this.statePath("history.jsonl"), HISTORY_BYTES);
	}

	path(file: string): string {
		return join(this.folder, file);
	}

	/** Logs, queues and caches live in one subfolder, which keeps itself out of a dotfiles repository. */
	statePath(...parts: string[]): string {
		return join(this.folder, "state", ...parts);
	}

	create(): void {
		const files = [...LIVE.map((file) => [this.path(file), ""]), [this.statePath(".gitignore"), "*\n"]];
		for (const [path = "", text = ""] of files) {
			if (existsSync(path)) continue;
			makeFolder(this.statePath());
			tolerate(["EEXIST"], () => writeFileSync(path, text, { flag: "wx", mode: 0o600 }));
		}
	}

	#reading(file: StoreFile): Reading {
		const reading = Reading.current(this.path(file), file, this.#readings.get(file));
		this.#readings.set(file, reading);
		return reading;
	}

	#read(file: StoreFile): Reading {
		const reading = this.#reading(file);
		reading.advance(Number.POSITIVE_INFINITY);
		return reading;
	}

	/** Reads USER.md and MEMORY.md until `deadline`. Gives true when both are read. */
	readAhead(deadline: number): boolean {
		return LIVE.every((file) => this.#reading(file).advance(deadline));
	}

	/** Throws when the file cannot be read. */
	entries(file: StoreFile): readonly Entry[] {
		const { entries, failure } = this.#read(file);
		if (failure) throw failure;
		return entries;
	}

	/** USER.md and MEMORY.md. Throws when either cannot be read. */
	live(): Entry[] {
		return LIVE.flatMap((file) => this.entries(file));
	}

	/** As `live`, but a list a file, each the same object until that file changes. `problems` tells of an unreadable one. */
	readable(): (readonly Entry[])[] {
		return LIVE.map((file) => this.#read(file).entries);
	}

	/** ARCHIVE.md, for those who can do without it: nothing when it cannot be read. */
	archived(): readonly Entry[] {
		return this.#read("ARCHIVE.md").entries;
	}

	isReadable(): boolean {
		return LIVE.every((file) => !this.#read(file).failure);
	}

	problems(files: readonly StoreFile[] = LIVE): string[] {
		return files.flatMap((file) => this.#read(file).problem ?? []);
	}

	/** Runs `plan` on the current files while no other Pi can write, then commits what it drafted. */
	change<T>(origin: Origin, plan: (draft: Draft) => T): Promise<T> {
		return withFolderLock(this.folder, () => {
			const draft = new Draft();
			const result = plan(draft);
			if (draft.steps.length > 0 || draft.undoes) this.#commit(origin, draft);
			return result;
		});
	}

	#commit(origin: Origin, { steps, notes, evidence, undoes }: Draft): void {
		const mask = createMask();
		const byFile = (some: Step[]): [StoreFile, Step[]][] => [...Map.groupBy(some, (step) => step.file)];
		for (const [file, group] of byFile(steps)) {
			this.entries(file);
			reconcile(group, this.#read(file).blocks, mask);
		}
		this.create();
		// All is written before anything is removed: a failure between two files leaves an entry twice, never lost.
		const phases = [steps.filter((step) => step.after !== null), steps.filter((step) => step.after === null)];
		for (const [file, group] of phases.flatMap(byFile)) {
			editText(this.path(file), (source) => {
				const blocks = readBlocks(source, file, this.#readings.get(file)?.blocks);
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
		this.history.append({ ...record, evidence, undoes });
	}
}

/** Checks the steps against the file as it is now, and notes what each really replaces and where that stood. */
function reconcile(steps: Step[], blocks: readonly Block[], mask: Mask): void {
	const entries = blocks.filter((block) => block.usable).map((block) => block.entry);
	const current = new Map(entries.map((entry) => [entry.id, entry.text]));
	const plain = (text: string): string => mask(text).replace(/\r\n?/g, "\n");
	for (const step of steps) {
		const text = current.get(step.id);
		const isStale = step.before && (text ? text !== step.before && plain(text) !== plain(step.before) : step.after);
		if (isStale) throw new Refusal(`${step.id} has been edited in ${step.file} since. It was left as it is.`);
		step.before = text ?? null;
	}
	const removals = new Map(steps.filter((step) => step.after === null).map((step) => [step.id, step]));
	let following: string | undefined;
	for (const { id } of entries.toReversed()) {
		const removal = removals.get(id);
		if (removal) removal.above = following;
		else following = id;
	}
}
