import { appendFileSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { ifExists } from "./errors.ts";
import { fileVersion, makeFolder, replaceFile } from "./files.ts";

const LINE_FEED = 0x0a;
/** No record counts for more than this share of the size, so that a huge one neither goes at once nor pushes all others out. */
const LARGEST_SHARE = 1 / 16;

/** A file of JSON records, one a line, oldest first. When it outgrows its size, the older half is dropped. */
export class RecordLog<T> {
	readonly path: string;
	readonly #maxBytes: number;
	#version?: string;
	#bytes: Buffer = Buffer.alloc(0);
	/** The records that anyone has asked for, by where their lines start. They hold while the file only grows. */
	readonly #parsed = new Map<number, T>();

	constructor(path: string, maxBytes: number) {
		this.path = path;
		this.#maxBytes = maxBytes;
	}

	/** Gives the records oldest first. It reads from the end, and stops at the first record that is not recent. */
	read(isRecent: (record: T) => boolean = () => true): readonly T[] {
		this.#refresh();
		const recent: T[] = [];
		for (const [start, end] of linesFromEnd(this.#bytes)) {
			const record = this.#parsed.get(start) ?? parseRecord<T>(this.#bytes.toString("utf8", start, end));
			if (record === undefined) continue;
			this.#parsed.set(start, record);
			if (!isRecent(record)) break;
			recent.push(record);
		}
		return recent.reverse();
	}

	#refresh(): void {
		const version = fileVersion(this.path);
		if (version === this.#version) return;
		const bytes = ifExists(() => readFileSync(this.path)) ?? Buffer.alloc(0);
		if (!this.#bytes.equals(bytes.subarray(0, this.#bytes.length))) this.#parsed.clear();
		this.#version = version;
		this.#bytes = bytes;
	}

	append(record: T): void {
		makeFolder(dirname(this.path));
		if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > this.#maxBytes) this.#dropOlderHalf();
		// The line end comes first, so that a half line left by a killed writer cannot spoil this record.
		appendFileSync(this.path, `\n${JSON.stringify(record)}`, { mode: 0o600 });
	}

	#dropOlderHalf(): void {
		const bytes = readFileSync(this.path);
		let counted = 0;
		let keptFrom = bytes.length;
		for (const [start, end] of linesFromEnd(bytes)) {
			counted += Math.min(end - start, this.#maxBytes * LARGEST_SHARE);
			if (counted <= this.#maxBytes / 2) keptFrom = start;
		}
		if (counted > this.#maxBytes) replaceFile(this.path, bytes.subarray(keptFrom));
	}

	rewrite(records: T[]): void {
		replaceFile(this.path, records.map((record) => JSON.stringify(record)).join("\n"));
	}
}

/** Each line includes the line end before it. */
function* linesFromEnd(bytes: Buffer): Generator<[start: number, end: number]> {
	for (let end = bytes.length; end > 0; ) {
		const start = Math.max(bytes.lastIndexOf(LINE_FEED, end - 1), 0);
		yield [start, end];
		end = start;
	}
}

function parseRecord<T>(line: string): T | undefined {
	try {
		return JSON.parse(line);
	} catch (error) {
		// A killed writer leaves half a line. That write was never acknowledged, so it is safe to skip.
		if (error instanceof SyntaxError) return undefined;
		throw error;
	}
}
