import { describe } from "../base/errors.ts";
import { fileVersion, lineNumber } from "../base/files.ts";
import { readStoreText } from "../base/legacy-encodings.ts";
import { clip } from "../base/strings.ts";
import { type EntryBlock, eachBlock } from "./document.ts";
import { type Entry, fileOf, isTextPart, PROMOTED, type StoreFile } from "./entry.ts";
import { readTextPart } from "./texts.ts";

const PROBLEMS_LISTED = 12;

/** One version of a store file. It can be read a little at a time, so that a large one never holds up the UI. */
export class Reading {
	readonly blocks: EntryBlock[] = [];
	entries: readonly Entry[] = [];
	/** One notice about all that is wrong with the file. */
	problem?: string;
	/** Why the file could not be read at all. */
	failure?: unknown;
	/** It is known without parsing the file. */
	mayHavePromoted = false;
	readonly #path: string;
	#version?: string;
	#source = "";
	#unread?: Iterator<EntryBlock>;

	private constructor(path: string) {
		this.#path = path;
	}

	/** Gives `previous` back while the file is unchanged, and otherwise starts a new reading. */
	static current(path: string, file: StoreFile, previous?: Reading): Reading {
		const reading = new Reading(path);
		try {
			reading.#version = fileVersion(fileOf(path));
			if (previous && previous.#version === reading.#version) return previous;
			reading.#source = isTextPart(file) ? "" : (readStoreText(path) ?? "");
			reading.mayHavePromoted = reading.#source.includes(PROMOTED);
			reading.#unread = isTextPart(file)
				? [readTextPart(fileOf(path), file)].values()
				: eachBlock(reading.#source, file, previous?.blocks);
		} catch (failure) {
			reading.failure = failure;
			reading.problem = `${describe(failure)}\nUntil it can be read, the checks of its lessons are off, enforced ones too.`;
		}
		return reading;
	}

	get isWhole(): boolean {
		return !this.#unread;
	}

	advance(deadline: number): void {
		while (this.#unread && performance.now() <= deadline) {
			const next = this.#unread.next();
			if (next.done) this.#finish();
			else this.blocks.push(next.value);
		}
	}

	#finish(): void {
		this.#unread = undefined;
		this.entries = this.blocks.filter((block) => block.usable).map((block) => block.entry);
		const problems = this.blocks.flatMap(({ start, problems }) => problems.map((problem) => ({ ...problem, start })));
		const listed = problems
			.slice(0, PROBLEMS_LISTED)
			.map(({ start, offset, message }) => clip(`line ${lineNumber(this.#source, start) + offset}: ${message}`, 400));
		if (this.blocks.length === 0 && /^[ \t]*[-*] \S/m.test(this.#source)) {
			listed.push("it has a list but no line that starts with §. Give the file to /hindsight import");
		}
		if (problems.length > listed.length) listed.push(`and ${problems.length - listed.length} more`);
		if (listed.length > 0) this.problem = [`Please correct ${this.#path}:`, ...listed].join("\n  ");
		this.#source = "";
	}
}
