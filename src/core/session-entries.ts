/** The one reader of Pi's session files. `SessionManager.open` is avoided because it rewrites those of older formats. */

import { closeSync, openSync, readSync, statSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { type FileEntry, parseSessionEntries, type SessionHeader } from "@earendil-works/pi-coding-agent";

/** Larger chunks become strings that V8 keeps until a full collection. */
const CHUNK_BYTES = 48 * 1024;
/** Nearly every header fits one such chunk. Pi gives up after a megabyte. */
const HEADER_CHUNK_BYTES = 4096;
const HEADER_CHUNKS = 256;

/** For each chunk of the file, the entries that end in it. An empty file gives nothing. */
export function* entriesByChunk(path: string, chunkBytes: number = CHUNK_BYTES): Generator<FileEntry[]> {
	const parse = (lines: string): FileEntry[] => parseSessionEntries(lines).filter((entry) => entry?.type);
	const buffer = Buffer.allocUnsafe(chunkBytes);
	const decoder = new StringDecoder();
	const file = openSync(path, "r");
	try {
		let unfinished = "";
		for (let size = readSync(file, buffer); size > 0; size = readSync(file, buffer)) {
			const chunk = decoder.write(buffer.subarray(0, size));
			const end = chunk.lastIndexOf("\n") + 1;
			yield end > 0 ? parse(unfinished + chunk.slice(0, end)) : [];
			unfinished = end > 0 ? chunk.slice(end) : unfinished + chunk;
		}
		if (unfinished) yield parse(unfinished);
	} finally {
		closeSync(file);
	}
}

/** Undefined for a file that is still empty. Throws for one that Pi would not open. */
export function readSessionHeader(path: string): SessionHeader | undefined {
	const chunks = entriesByChunk(path, HEADER_CHUNK_BYTES).take(HEADER_CHUNKS);
	const [first] = chunks.find((entries) => entries.length > 0) ?? [];
	if (first?.type === "session" && typeof first.id === "string") return first;
	if (statSync(path).size > 0) throw new Error("It does not begin as a Pi session does");
	return undefined;
}
