import { existsSync, unlinkSync } from "node:fs";
import { sep } from "node:path";
import { tolerate } from "../base/errors.ts";
import { listFolder, readJson, replaceFile } from "../base/files.ts";

/** Records with a JSON file each, so that processes can add and take them without a lock. */
export class JsonFolder<T> {
	readonly #folder: string;

	constructor(folder: string) {
		this.#folder = folder;
	}

	path(id: string): string {
		return `${this.#folder}${sep}${id}.json`;
	}

	/** Sorted by name. */
	ids(): string[] {
		return listFolder(this.#folder).flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []);
	}

	has(id: string): boolean {
		return existsSync(this.path(id));
	}

	read(id: string): T | undefined {
		return readJson<T>(this.path(id));
	}

	write(id: string, record: T): void {
		replaceFile(this.path(id), JSON.stringify(record));
	}

	/** Gives false if there was no such record, as when another Pi has just taken it. */
	remove(id: string): boolean {
		return tolerate(["ENOENT", "ENOTDIR"], () => unlinkSync(this.path(id)) ?? true) ?? false;
	}
}
