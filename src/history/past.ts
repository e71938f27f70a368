/** Searches past sessions. It reads what the cache lacks, newest first, for as long as a search may take. */

import { rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, errorCode, tolerate } from "../base/errors.ts";
import { makeFolder } from "../base/files.ts";
import type { Mask } from "../base/secrets.ts";
import type { PastSearch } from "../core/core.ts";
import { isReference } from "../recall/question.ts";
import { readBranches } from "../transcript/session-file.ts";
import { Cache } from "./cache.ts";
import { listSessions, type SessionFile, type Skipped, survey } from "./files.ts";
import { Finder, type Found, isNamedIn } from "./finder.ts";
import { passagesOf } from "./passages.ts";

/** It leaves time to answer within three seconds. */
const READING_MS = 2200;
const PROGRESS_MS = 250;
/** Raise it when passages or their terms are made differently, so that sessions are read again. */
const FORMAT = 1;
const SQLITE_BUSY = 5;
const SQLITE_DAMAGED = [1, 11, 26];

/** What a search needs to know of the Pi that it runs in. */
export interface SearchContext {
	/** Pi's own folder of sessions, and the custom ones in use. */
	root: string;
	folders: string[];
	/** Whether a folder is in this project, in another, or in one that is switched off. */
	whereIs(cwd: string): "here" | "elsewhere" | "off";
	mask: Mask;
	/** `edition` changes with every purge. */
	purged: { edition: string; erase(text: string): string };
	/** The times of the turns in the model's context. */
	inContext: ReadonlySet<number>;
	/** The running session's file grows all the time, so it is read again only when `edition` changes. */
	own?: { path: string; edition: string };
}

export interface Results extends Found {
	/** How many sessions were searched, and how many there was no time to read. */
	sessions: number;
	unread: number;
	/** All sessions that were used since this time were searched. */
	backTo?: number;
	skipped: Skipped[];
}

function sqliteCode(error: unknown): number | undefined {
	const { errcode } = error as { errcode?: number };
	return errcode && errcode % 256;
}

function isDamage(error: unknown): boolean {
	const isFromZlib = String((error as NodeJS.ErrnoException).code).startsWith("Z_");
	return isFromZlib || error instanceof SyntaxError || SQLITE_DAMAGED.includes(sqliteCode(error) ?? 0);
}

function editionOf(file: SessionFile, { own, purged }: SearchContext): string {
	return `${FORMAT} ${purged.edition} ${file.path === own?.path ? own.edition : file.version}`;
}

function isRead(file: SessionFile, context: SearchContext): boolean {
	return file.edition === editionOf(file, context);
}

/** Reads the files that the cache lacks, in their order. Gives those that there was no time for. */
async function readUntil(
	deadline: number,
	files: SessionFile[],
	{ cache, search, context, skipped }: { cache: Cache; search: PastSearch; context: SearchContext; skipped: Skipped[] },
): Promise<SessionFile[]> {
	const unread = files.filter((file) => !isRead(file, context));
	let reported = Date.now();
	// The clock stops the reading only once a file has been read, so that every search gets further.
	let signal = search.signal;
	for (const [index, file] of unread.entries()) {
		if (Date.now() - reported >= PROGRESS_MS) {
			const done = files.length - unread.length + index;
			search.onProgress?.(`Reading past sessions: ${done} of ${files.length}`);
			reported = Date.now();
		}
		const passages = await readBranches(file.path, context.mask, signal)
			.then((branches) => passagesOf(branches, context.purged.erase))
			.catch((error) => {
				if (!signal?.aborted && errorCode(error) !== "ENOENT")
					skipped.push({ path: file.path, reason: describe(error) });
			});
		search.signal?.throwIfAborted();
		if (!passages && signal?.aborted) return unread.slice(index);
		if (!passages) continue;
		file.edition = editionOf(file, context);
		cache.change(() => cache.fill(file.id, file.edition, passages));
		const left = deadline - Date.now();
		if (left <= 0) return unread.slice(index + 1);
		if (signal === search.signal) signal = AbortSignal.any([AbortSignal.timeout(left), ...(signal ? [signal] : [])]);
	}
	return [];
}

export class Past {
	/** Undefined where nothing may be written. The cache then lasts as long as this object. */
	readonly #path?: string;
	#temporary?: Cache;

	constructor(path: string | undefined) {
		this.#path = path;
	}

	close(): void {
		this.#temporary?.close();
		this.#temporary = undefined;
	}

	/** The file is open only while it is used, so that a purge or the user can delete it at any time. */
	async #open<T>(action: (cache: Cache) => Promise<T>): Promise<T> {
		const path = this.#path;
		if (!path) {
			this.#temporary ??= new Cache("");
			return action(this.#temporary);
		}
		makeFolder(dirname(path));
		tolerate(["EEXIST"], () => writeFileSync(path, "", { flag: "wx", mode: 0o600 }));
		const cache = new Cache(path);
		try {
			return await action(cache);
		} finally {
			cache.close();
		}
	}

	/** There is one more try, in a new file if the old one was damaged or has been deleted meanwhile. */
	async #use<T>(action: (cache: Cache) => Promise<T>): Promise<T> {
		try {
			return await this.#open(action);
		} catch (error) {
			if (!this.#path || !(isDamage(error) || sqliteCode(error))) throw error;
			if (sqliteCode(error) === SQLITE_BUSY)
				throw new Error(`Another Pi holds ${this.#path}. Search again in a moment.`);
			if (isDamage(error)) rmSync(dirname(this.#path), { recursive: true, force: true });
		}
		return this.#open(action).catch((error) => {
			if (!sqliteCode(error)) throw error;
			throw new Error(`${this.#path} cannot be used (${describe(error)}). Check the disk, and delete the file.`);
		});
	}

	/** The sessions that the search is about. The text of projects that are off leaves the cache here. */
	#wanted(
		cache: Cache,
		{ query, period, allProjects }: PastSearch,
		context: SearchContext,
		skipped: Skipped[],
	): SessionFile[] {
		const files = survey(cache, listSessions(context.root, context.folders, skipped), skipped);
		const off = files.filter((file) => file.edition && context.whereIs(file.cwd) === "off");
		for (const file of off) cache.change(() => cache.fill(file.id, null, []));
		const byReference = isReference(query);
		return files.filter((file) => {
			const where = context.whereIs(file.cwd);
			if (where === "off") return false;
			if (byReference) return isNamedIn(query, file);
			return (allProjects || where === "here") && file.modified >= (period?.since ?? 0);
		});
	}

	search(search: PastSearch, context: SearchContext, readingMs: number = READING_MS): Promise<Results> {
		const deadline = Date.now() + readingMs;
		return this.#use(async (cache) => {
			const skipped: Skipped[] = [];
			const files = this.#wanted(cache, search, context, skipped);
			const unread = await readUntil(deadline, files, { cache, search, context, skipped });
			const read = files.filter((file) => isRead(file, context));
			const finder = new Finder(cache, read, context.inContext);
			const found = cache.view(() => finder.find(search.query, search.period, search.limit));
			return { ...found, sessions: read.length, unread: unread.length, backTo: unread[0]?.modified, skipped };
		});
	}
}
