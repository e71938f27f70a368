import { closeSync, openSync, readSync, statSync } from "node:fs";
import { parseRecord } from "../base/record-log.ts";

/** Follows a file of lines that others append to, so that a look costs no more than what is new. */
export class LogTail {
	readonly #path: string;
	#identity?: string;
	#offset = 0;

	constructor(path: string) {
		this.#path = path;
	}

	/** Whether the file has been started again since the last look, and if not, the records that it has gained. */
	next<T>(): T[] | "replaced" {
		const stats = statSync(this.#path, { throwIfNoEntry: false });
		const identity = `${stats?.ino}:${stats?.birthtimeMs}`;
		const size = stats?.size ?? 0;
		if (identity !== this.#identity || size < this.#offset) {
			this.#identity = identity;
			this.#offset = size;
			return "replaced";
		}
		if (size === this.#offset) return [];
		const lines = this.#read(size).split("\n");
		const records = lines.map((line) => parseRecord<T>(line));
		// A last line that does not parse may still be being written, so it is read again next time.
		this.#offset = records.at(-1) === undefined ? size - Buffer.byteLength(lines.at(-1) ?? "") : size;
		return records.filter((record) => record !== undefined);
	}

	#read(end: number): string {
		const bytes = Buffer.alloc(end - this.#offset);
		const file = openSync(this.#path, "r");
		try {
			return bytes.toString("utf8", 0, readSync(file, bytes, { position: this.#offset }));
		} finally {
			closeSync(file);
		}
	}
}
