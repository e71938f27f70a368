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
	/** The file is parsed from its end, as far back as anyone has asked. */
	#cache: { version?: string; bytes: Buffer; unparsed: Buffer; newestFirst: T[] } = {
		bytes: Buffer.alloc(0),
		unparsed: Buffer.alloc(0),
		newestFirst: [],
	};

	constructor(path: string, maxBytes: number) {
		this.path = path;
		this.#maxBytes = maxBytes;
	}

	/** Gives the records oldest first. It reads from the end, and stops at the first record that is not recent. */
	read(isRecent: (record: T) => boolean = () => true): readonly T[] {
		const recent: T[] = [];
		for (const record of this.#newestFirst()) {
			if (!isRecent(record)) break;
			recent.push(record);
		}
		return recent.reverse();
	}

	/** While the file only grows, what has been parsed stays parsed. */
	#refresh(): void {
		const version = fileVersion(this.path);
		const known = this.#cache;
		if (version === known.version) return;
		const bytes = ifExists(() => readFileSync(this.path)) ?? Buffer.alloc(0);
		const end = known.bytes.length;
		const hasGrown = end > 0 && bytes[end] === LINE_FEED && known.bytes.equals(bytes.subarray(0, end));
		const added = hasGrown ? bytes.toString("utf8", end).split("\n").reverse() : [];
		const newestFirst = added.map((line) => parseRecord<T>(line)).filter((record) => record !== undefined);
		this.#cache = hasGrown
			? { version, bytes, unparsed: known.unparsed, newestFirst: [...newestFirst, ...known.newestFirst] }
			: { version, bytes, unparsed: bytes, newestFirst };
	}

	*#newestFirst(): Generator<T> {
		this.#refresh();
		const cache = this.#cache;
		yield* cache.newestFirst;
		while (cache.unparsed.length > 0) {
			const end = cache.unparsed.lastIndexOf(LINE_FEED);
			const line = cache.unparsed.toString("utf8", end + 1);
			cache.unparsed = cache.unparsed.subarray(0, Math.max(end, 0));
			const record = parseRecord<T>(line);
			if (record === undefined) continue;
			cache.newestFirst.push(record);
			yield record;
		}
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
		for (let end = bytes.length; end > 0; ) {
			const start = Math.max(bytes.lastIndexOf(LINE_FEED, end - 1), 0);
			counted += Math.min(end - start, this.#maxBytes * LARGEST_SHARE);
			if (counted <= this.#maxBytes / 2) keptFrom = start;
			end = start;
		}
		if (counted > this.#maxBytes) replaceFile(this.path, bytes.subarray(keptFrom));
	}

	rewrite(records: T[]): void {
		replaceFile(this.path, records.map((record) => JSON.stringify(record)).join("\n"));
	}
}

function parseRecord<T>(line: string): T | undefined {
	try {
		return line ? JSON.parse(line) : undefined;
	} catch (error) {
		// A killed writer leaves half a line. That write was never acknowledged, so it is safe to skip.
		if (error instanceof SyntaxError) return undefined;
		throw error;
	}
}
