/**
 * Reading and changing files that people also edit. A file that we cannot understand is an error, never an empty
 * file, and a change lands whole or not at all.
 */

import * as fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { BAD_PATH, describe, ifExists, tolerate } from "./errors.ts";

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
const EDIT_ATTEMPTS = 5;
const BUSY_PAUSES_MS = [10, 20, 40, 80, 160, 320];
export const CONFLICT_MARKER = /^(?:<{7}|>{7})(?: |$)/m;

export function makeFolder(path: string): void {
	fs.mkdirSync(path, { recursive: true, mode: 0o700 });
}

export function listFolder(path: string): string[] {
	return tolerate(["ENOENT", "ENOTDIR"], () => fs.readdirSync(path).sort()) ?? [];
}

/** Gives a stamp that changes whenever the file's content may have changed. */
export function fileVersion(path: string): string {
	const stats = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
	return stats ? `${stats.ino}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}` : "absent";
}

/** Calls `read` again only once the file has changed. If its version cannot be told, `read` meets the same error. */
export function cachedUntilChanged<T>(path: string, read: () => T): () => T {
	let last: { version?: string; value: T } | undefined;
	return () => {
		const version = tolerate(BAD_PATH, () => fileVersion(path));
		if (!last || last.version !== version) last = { version, value: read() };
		return last.value;
	};
}

export function readBytes(path: string): Buffer | undefined {
	const stats = fs.statSync(path, { throwIfNoEntry: false });
	if (!stats) return undefined;
	if (!stats.isFile()) throw new Error(`${path} is not a regular file. Move it away.`);
	if (stats.size > MAX_FILE_BYTES) throw new Error(`${path} is over the limit of 32 MB. Move part of it elsewhere.`);
	return ifExists(() => fs.readFileSync(path));
}

function encodingOf(bytes: Buffer): "UTF-8" | "UTF-16LE" | "UTF-16BE" {
	const bom = bytes.toString("hex", 0, 2);
	return bom === "fffe" ? "UTF-16LE" : bom === "feff" ? "UTF-16BE" : "UTF-8";
}

/** Reads UTF-8, or UTF-16 by its byte-order mark. */
export function decode(path: string, bytes: Buffer): string {
	const encoding = encodingOf(bytes);
	const decoder = new TextDecoder(encoding, { fatal: true });
	const text = tolerate(["ERR_ENCODING_INVALID_ENCODED_DATA"], () => decoder.decode(bytes));
	if (text !== undefined && !text.includes("\0")) return text;
	const damaged = new TextDecoder(encoding).decode(bytes);
	const cause = damaged.includes("\0")
		? `${path} holds zero bytes, so it is binary data or UTF-16 without a byte-order mark`
		: `${path}:${lineNumber(damaged, damaged.indexOf("\uFFFD"))} is not valid ${encoding}, so the file is damaged or in another encoding`;
	throw new Error(`${cause}. It was left alone. Save it as UTF-8.`);
}

function encodeLike(original: Buffer, text: string): Buffer {
	const encoding = encodingOf(original);
	const hasMark = encoding !== "UTF-8" || original.toString("hex", 0, 3) === "efbbbf";
	const bytes = Buffer.from(hasMark ? `\uFEFF${text}` : text, encoding === "UTF-8" ? "utf8" : "utf16le");
	return encoding === "UTF-16BE" ? bytes.swap16() : bytes;
}

export function refuseConflicts(path: string, text: string, advice: string = "Resolve the conflict."): string {
	const at = text.search(CONFLICT_MARKER);
	if (at === -1) return text;
	throw new Error(`${path}:${lineNumber(text, at)} holds a merge-conflict marker, and was left alone. ${advice}`);
}

/** Gives undefined when there is no such file. */
export function readText(path: string): string | undefined {
	const bytes = readBytes(path);
	return bytes && refuseConflicts(path, decode(path, bytes));
}

export function lineNumber(text: string, offset: number): number {
	return text.slice(0, offset).split(/\r\n?|\n/).length;
}

export function lineEndOf(text: string): string {
	return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** Resolves links to find where a write lands, even if the target does not exist yet. */
export function realTarget(path: string): string {
	const real = ifExists(() => fs.realpathSync(path));
	if (real) return real;
	// A root that does not exist, such as a missing drive, is its own parent.
	if (dirname(path) === path) return path;
	const parent = realTarget(dirname(path));
	const link = tolerate(["ENOENT", "EINVAL"], () => fs.readlinkSync(path));
	return link ? realTarget(resolve(parent, link)) : join(parent, basename(path));
}

export function requireWritable(path: string): void {
	const stats = fs.statSync(path, { throwIfNoEntry: false });
	if (stats && !(stats.mode & 0o222)) throw new Error(`${path} is read-only. Make it writable, then try again.`);
}

/** Windows refuses to rename while another process, such as a virus scanner, has either file open. */
function retryWhileBusy<T>(action: () => T): T {
	for (const pause of BUSY_PAUSES_MS) {
		const outcome = tolerate(["EPERM", "EBUSY", "EACCES"], () => ({ value: action() }));
		if (outcome) return outcome.value;
		Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
	}
	return action();
}

/**
 * Writes a temporary file, then renames it into place. Pass `version` for a file that the user may edit: the data is
 * then flushed to disk, and if the file has changed since that version, it is left alone and the result is false.
 */
export function replaceFile(path: string, data: string | Buffer, version?: string): boolean {
	const target = realTarget(path);
	const temporary = join(dirname(target), `.${basename(target)}.${process.pid}.tmp`);
	const existing = fs.statSync(target, { throwIfNoEntry: false });
	requireWritable(path);
	try {
		makeFolder(dirname(target));
		fs.writeFileSync(temporary, data, { mode: 0o600, flush: version !== undefined });
		if (existing) fs.chmodSync(temporary, existing.mode);
		return retryWhileBusy(() => {
			if (version !== undefined && fileVersion(path) !== version) return false;
			fs.renameSync(temporary, target);
			return true;
		});
	} catch (error) {
		throw new Error(`Could not write ${path}: ${describe(error)}`, { cause: error });
	} finally {
		tolerate(["ENOENT", "ENOTDIR", "EROFS", "EACCES", "EPERM", "EBUSY"], () => fs.unlinkSync(temporary));
	}
}

/**
 * Rewrites a file in its own encoding, and tells whether that changed it. Editors take no lock of ours, so `change`
 * runs again if one got in between.
 */
export function editText(path: string, change: (text: string) => string, { mayHaveConflicts = false } = {}): boolean {
	for (let attempt = 0; attempt < EDIT_ATTEMPTS; attempt++) {
		const version = fileVersion(path);
		const original = readBytes(path) ?? Buffer.alloc(0);
		const text = decode(path, original);
		const changed = change(mayHaveConflicts ? text : refuseConflicts(path, text));
		if (changed === text) return false;
		const bytes = encodeLike(original, changed);
		if (bytes.length > MAX_FILE_BYTES) throw new Error(`${path} would pass 32 MB. Move part of it elsewhere.`);
		if (replaceFile(path, bytes, version)) return true;
	}
	throw new Error(`Another program keeps changing ${path}. Try again when it has finished.`);
}

/** Reads one of our own JSON files. They are written whole, so a syntax error means damage. */
export function readJson<T>(path: string): T | undefined {
	const text = ifExists(() => fs.readFileSync(path, "utf8"));
	try {
		return text === undefined ? undefined : JSON.parse(text);
	} catch (error) {
		throw new Error(`${path} is damaged (${describe(error)}). Delete it.`, { cause: error });
	}
}
