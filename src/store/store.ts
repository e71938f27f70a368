/** The store's folder. Reads are cached until a file changes on disk; changes are locked, atomic and recorded. */

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, tolerate } from "../base/errors.ts";
import { makeFolder } from "../base/files.ts";
import { withFolderLock } from "../base/lock.ts";
import { lazily } from "../base/package.ts";
import { convertLegacyEncodings } from "./conversion.ts";
import type { EntryBlock } from "./document.ts";
import type { Draft } from "./draft.ts";
import { type Entry, FILES, isPromoted, type StoreFile } from "./entry.ts";
import { History, type Origin } from "./history.ts";
import { Reading } from "./reading.ts";

const LIVE: StoreFile[] = ["USER.md", "MEMORY.md"];

/** Folders of state/ whose content can be made again. A purge deletes them all. */
export const CACHES = ["vectors", "sessions", "changes"] as const;

export class Store {
	readonly folder: string;
	readonly history: History;
	readonly #readings = new Map<StoreFile, Reading>();
	readonly #checkedVersions = new Map<string, string>();

	constructor(folder: string) {
		this.folder = folder;
		this.history = new History(this.statePath("history.jsonl"), this.statePath("unfinished-change"), (file) => {
			const { failure, entries } = this.#read(file);
			return failure ? undefined : entries;
		});
	}

	path(file: string): string {
		return join(this.folder, file);
	}

	/** Logs, queues and caches live in one subfolder, which keeps itself out of a dotfiles repository. */
	statePath(...parts: string[]): string {
		return join(this.folder, "state", ...parts);
	}

	cachePath(cache: (typeof CACHES)[number], ...parts: string[]): string {
		return this.statePath(cache, ...parts);
	}

	create(): void {
		const files = [...LIVE.map((file) => [this.path(file), ""]), [this.statePath(".gitignore"), "*\n"]];
		for (const [path = "", text = ""] of files) {
			if (existsSync(path)) continue;
			makeFolder(this.statePath());
			tolerate(["EEXIST"], () => writeFileSync(path, text, { flag: "wx", mode: 0o600 }));
		}
	}

	convertLegacyEncodings(): Promise<string[]> {
		return convertLegacyEncodings(this.folder, this.#checkedVersions);
	}

	/** Parses the file until `deadline`. With 0 it is only opened. */
	#read(file: StoreFile, deadline: number = Number.POSITIVE_INFINITY): Reading {
		const reading = Reading.current(this.path(file), file, this.#readings.get(file));
		this.#readings.set(file, reading);
		reading.advance(deadline);
		return reading;
	}

	/** Reads USER.md and MEMORY.md until `deadline`. Gives true when both are read. */
	readAhead(deadline: number): boolean {
		return LIVE.every((file) => this.#read(file, deadline).isWhole);
	}

	#readOrThrow(file: StoreFile): Reading {
		const reading = this.#read(file);
		if (reading.failure) throw reading.failure;
		return reading;
	}

	/** Throws when the file cannot be read. */
	entries(file: StoreFile): readonly Entry[] {
		return this.#readOrThrow(file).entries;
	}

	/** Like `entries`, but with each entry's position in the file, and including the unusable ones. */
	blocks(file: StoreFile): readonly EntryBlock[] {
		return this.#readOrThrow(file).blocks;
	}

	/** Gives the entries of USER.md and MEMORY.md. Throws when either cannot be read. */
	live(): Entry[] {
		return LIVE.flatMap((file) => this.entries(file));
	}

	/** Gives one list per live file, the same object until that file changes. An unreadable file gives an empty list. */
	readable(): (readonly Entry[])[] {
		return LIVE.map((file) => this.#read(file).entries);
	}

	/** Gives the entries of ARCHIVE.md, or none when it cannot be read. */
	archived(): readonly Entry[] {
		return this.#read("ARCHIVE.md").entries;
	}

	/** Gives the lessons that moved into a project's instructions. The archive is parsed only if it has any. */
	promoted(): Entry[] {
		return this.#read("ARCHIVE.md", 0).mayHavePromoted ? this.archived().filter(isPromoted) : [];
	}

	/** The lessons that a user can still change: the live ones, and the promoted ones, whose checks are in force. */
	liveAndPromoted(): Entry[] {
		return [...this.live(), ...this.promoted()];
	}

	isReadable(): boolean {
		return LIVE.every((file) => !this.#read(file).failure);
	}

	/** Why one of the three files cannot be read, as during a merge conflict. Asking parses none of them. */
	fault(): string | undefined {
		const failure = FILES.map((file) => this.#read(file, 0).failure).find(Boolean);
		return failure ? describe(failure) : undefined;
	}

	/** The archive is parsed only if it is named, but it holds promoted checks, so a failure to read it always counts. */
	problems(files: readonly StoreFile[] = LIVE): string[] {
		const archive: StoreFile[] = this.#read("ARCHIVE.md", 0).failure ? ["ARCHIVE.md"] : [];
		return [...new Set([...files, ...archive])].flatMap((file) => this.#read(file).problem ?? []);
	}

	/** Runs `plan` on the current files while no other Pi can write, then commits what it drafted. */
	async change<T>(origin: Origin, plan: (draft: Draft) => T): Promise<T> {
		const { transact } = await lazily(() => import("./commit.ts"));
		return withFolderLock(this.folder, () => transact(this, origin, plan));
	}
}
