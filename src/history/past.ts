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
import { sessionPassages } from "./passages.ts";

/** It leaves time to answer within three seconds. */
const READING_MS = 2200;
const PROGRESS_MS = 250;
/** Raise it when passages or their terms are made differently, so that sessions are read again. */
const FORMAT = 4;
const SQLITE_BUSY = 5;
/** The first is also what tables of an earlier format give. */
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

/** The sessions that the search is about. The text of projects that are off leaves the cache here. */
function wantedFiles(cache: Cache, search: PastSearch, context: SearchContext, skipped: Skipped[]): SessionFile[] {
	const { query, period, allProjects } = search;
	const files = survey(cache, listSessions(context.root, context.folders, skipped), skipped);
	const folders = new Map(Array.from(new Set(files.map(({ cwd }) => cwd)), (cwd) => [cwd, context.whereIs(cwd)]));
	const { off = [], on = [] } = Object.groupBy(files, ({ cwd }) => (folders.get(cwd) === "off" ? "off" : "on"));
	for (const file of off) if (file.edition) cache.change(() => cache.fill(file.id, null, []));
	if (isReference(query)) return on.filter((file) => isNamedIn(query, file));
	return on.filter(
		({ cwd, modified }) => (allProjects || folders.get(cwd) === "here") && modified >= (period?.since ?? 0),
	);
}

async function searchIn(cache: Cache, search: PastSearch, context: SearchContext, deadline: number): Promise<Results> {
	const skipped: Skipped[] = [];
	const files = wantedFiles(cache, search, context, skipped);
	const isRead = (file: SessionFile): boolean => file.edition === editionOf(file, context);
	const unread = files.filter((file) => !isRead(file));
	let reported = Date.now();
	// The clock is looked at only once a file has been read, so that every search gets further.
	for (let file = unread.shift(); file; file = unread.shift()) {
		const session = await readBranches(file.path, context.mask, search.signal).catch((error) => {
			search.signal?.throwIfAborted();
			if (errorCode(error) !== "ENOENT") skipped.push({ path: file.path, reason: describe(error) });
		});
		if (!session) continue;
		const passages = sessionPassages(session.branches, context.purged.erase, session.name);
		file.edition = editionOf(file, context);
		cache.change(() => cache.fill(file.id, file.edition, passages));
		if (Date.now() >= deadline) break;
		if (Date.now() - reported < PROGRESS_MS) continue;
		search.onProgress?.(`Reading past sessions: ${files.length - unread.length} of ${files.length}`);
		reported = Date.now();
	}
	const read = files.filter(isRead);
	const found = cache.view(() =>
		new Finder(cache, read, context.inContext).find(search.query, search.period, search.limit),
	);
	return { ...found, sessions: read.length, unread: unread.length, backTo: unread[0]?.modified, skipped };
}

/** The file is open only while it is used, so that a purge or the user can delete it at any time. */
async function withCacheAt(path: string, action: (cache: Cache) => Promise<Results>): Promise<Results> {
	makeFolder(dirname(path));
	tolerate(["EEXIST"], () => writeFileSync(path, "", { flag: "wx", mode: 0o600 }));
	const cache = new Cache(path);
	return action(cache).finally(() => cache.close());
}

/** `cache` is the path of its file, or a temporary one. A file that is damaged or has just been deleted is made anew. */
export async function searchPast(
	cache: string | Cache,
	search: PastSearch,
	context: SearchContext,
	readingMs: number = READING_MS,
): Promise<Results> {
	const deadline = Date.now() + readingMs;
	const action = (open: Cache): Promise<Results> => searchIn(open, search, context, deadline);
	if (cache instanceof Cache) return action(cache);
	try {
		return await withCacheAt(cache, action);
	} catch (error) {
		if (sqliteCode(error) === SQLITE_BUSY) throw new Error(`Another Pi holds ${cache}. Search again in a moment.`);
		if (isDamage(error)) rmSync(dirname(cache), { recursive: true, force: true });
		else if (!sqliteCode(error)) throw error;
	}
	return withCacheAt(cache, action).catch((error) => {
		if (!sqliteCode(error)) throw error;
		throw new Error(`${cache} cannot be used (${describe(error)}). Check the disk, and delete the file.`);
	});
}
