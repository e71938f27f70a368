import { appendFileSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { ifExists } from "./errors.ts";
import { fileVersion, makeFolder, replaceFile } from "./files.ts";
import { takeWithin } from "./strings.ts";

const LINE_FEED = 0x0a;

/** A file of JSON records, one a line, oldest first. When it outgrows its size, the older half is dropped. */
export class RecordLog<T> {
	readonly path: string;
	readonly #maxBytes: number;
	/** The file is parsed from its end, as far back as anyone has asked. */
	#known?: { version: string; unparsed: Buffer; newestFirst: T[] };

	constructor(path: string, maxBytes: number) {
		this.path = path;
		this.#maxBytes = maxBytes;
	}

	/** Oldest first. With `isRecent`, only the records after the last one that fails it. */
	read(isRecent: (record: T) => boolean = () => true): readonly T[] {
		const recent: T[] = [];
		for (const record of this.#newestFirst()) {
			if (!isRecent(record)) break;
			recent.push(record);
		}
		return recent.reverse();
	}

	*#newestFirst(): Generator<T> {
		const version = fileVersion(this.path);
		if (this.#known?.version !== version) {
			this.#known = { version, unparsed: ifExists(() => readFileSync(this.path)) ?? Buffer.alloc(0), newestFirst: [] };
		}
		const known = this.#known;
		yield* known.newestFirst;
		while (known.unparsed.length > 0) {
			const end = known.unparsed.lastIndexOf(LINE_FEED);
			const line = known.unparsed.toString("utf8", end + 1);
			known.unparsed = known.unparsed.subarray(0, Math.max(end, 0));
			const record = parseLine<T>(line);
			if (record === undefined) continue;
			known.newestFirst.push(record);
			yield record;
		}
	}

	append(record: T): void {
		makeFolder(dirname(this.path));
		if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > this.#maxBytes) {
			const size = (old: T): number => Buffer.byteLength(JSON.stringify(old));
			this.rewrite(takeWithin(this.read().toReversed(), this.#maxBytes / 2, size).reverse());
		}
		// The line end comes first, which parts this record from a half line.
		appendFileSync(this.path, `\n${JSON.stringify(record)}`, { mode: 0o600 });
	}

	rewrite(records: T[]): void {
		replaceFile(this.path, records.map((record) => JSON.stringify(record)).join("\n"));
	}
}

function parseLine<T>(line: string): T | undefined {
	try {
		return line ? JSON.parse(line) : undefined;
	} catch (error) {
		// Half a line is what a killed writer leaves, and nobody was told that it had been written.
		if (error instanceof SyntaxError) return undefined;
		throw error;
	}
}
