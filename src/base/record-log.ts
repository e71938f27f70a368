import { appendFileSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { ifExists } from "./errors.ts";
import { fileVersion, makeFolder, replaceFile } from "./files.ts";
import { takeWithin } from "./text.ts";

/** A file of JSON records, one a line, oldest first. When it outgrows its size, the older half is dropped. */
export class RecordLog<T> {
	readonly path: string;
	readonly #maxBytes: number;
	#known?: { version: string; records: T[] };

	constructor(path: string, maxBytes: number) {
		this.path = path;
		this.#maxBytes = maxBytes;
	}

	read(): readonly T[] {
		const version = fileVersion(this.path);
		if (this.#known?.version !== version) this.#known = { version, records: this.#parse() };
		return this.#known.records;
	}

	#parse(): T[] {
		const lines = ifExists(() => readFileSync(this.path, "utf8"))?.split("\n") ?? [];
		return lines.filter(Boolean).flatMap((line) => {
			try {
				return [JSON.parse(line) as T];
			} catch (error) {
				// Half a line is what a killed writer leaves, and nobody was told that it had been written.
				if (error instanceof SyntaxError) return [];
				throw error;
			}
		});
	}

	append(record: T): void {
		makeFolder(dirname(this.path));
		if ((statSync(this.path, { throwIfNoEntry: false })?.size ?? 0) > this.#maxBytes) {
			const size = (old: T): number => Buffer.byteLength(JSON.stringify(old));
			this.rewrite(takeWithin(this.read().toReversed(), this.#maxBytes / 2, size).reverse());
		}
		// The line end comes first, which parts this record from such a half line.
		appendFileSync(this.path, `\n${JSON.stringify(record)}`, { mode: 0o600 });
	}

	rewrite(records: T[]): void {
		replaceFile(this.path, records.map((record) => JSON.stringify(record)).join("\n"));
	}
}
