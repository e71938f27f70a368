/** The store's folder. Reads are cached until a file changes on disk; changes are locked, atomic and recorded. */

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { nanoid } from "nanoid";
import { tolerate } from "../base/errors.ts";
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
			if (draft.steps.length > 0) this.#commit(origin, draft);
			return result;
		});
	}

	#commit(origin: Origin, { steps, notes, evidence, undoes }: Draft): void {
		const mask = createMask();
		const byFile = [...Map.groupBy(steps, (step) => step.file)];
		for (const [file] of byFile) this.entries(file);
		// A moving entry is written before it is removed: a crash between two files leaves it twice, never lost.
		const removes = (group: Step[]): number => Number(group.some((step) => step.after === null));
		byFile.sort(([, a], [, b]) => removes(a) - removes(b));
		this.create();
		for (const [file, group] of byFile) {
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
	const byId = new Map(steps.map((step) => [step.id, step]));
	const plain = (text: string): string => mask(text).replace(/\r\n?/g, "\n");
	let following: string | undefined;
	for (const { entry } of blocks.filter((block) => block.usable).reverse()) {
		const step = byId.get(entry.id);
		if (step?.before && step.before !== entry.text && plain(step.before) !== plain(entry.text)) {
			throw new Error(`${entry.id} has been edited in ${entry.file} since. It was left as it is.`);
		}
		if (step) step.before = entry.text;
		if (step?.after === null) step.above = following;
		else following = entry.id;
	}
}
