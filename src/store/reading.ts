import { describe } from "../base/errors.ts";
import { fileVersion } from "../base/files.ts";
import { readStoreText } from "../base/legacy-encodings.ts";
import { clip } from "../base/strings.ts";
import { type Block, describeProblems, eachBlock } from "./document.ts";
import { type Entry, fileOf, isTextPart, type StoreFile } from "./entry.ts";
import { readTextPart } from "./texts.ts";

const PROBLEMS_LISTED = 12;

/** One version of a store file. It can be read a little at a time, so that a large one never holds up the UI. */
export class Reading {
	readonly blocks: Block[] = [];
	entries: readonly Entry[] = [];
	/** One notice about all that is wrong with the file. */
	problem?: string;
	/** Why the file could not be read at all. */
	failure?: unknown;
	readonly #path: string;
	#version?: string;
	#source = "";
	readonly #searched = new Map<string, boolean>();
	#unread?: Generator<Block>;

	private constructor(path: string) {
		this.#path = path;
	}

	/** Gives `previous` back while the file is unchanged, and otherwise starts a new reading. */
	static current(path: string, file: StoreFile, previous?: Reading): Reading {
		const reading = new Reading(path);
		try {
			reading.#version = fileVersion(fileOf(path));
			if (previous && previous.#version === reading.#version) return previous;
			if (isTextPart(file)) {
				reading.blocks.push(readTextPart(fileOf(path), file));
				reading.#finish();
				return reading;
			}
			reading.#source = readStoreText(path) ?? "";
			reading.#unread = eachBlock(reading.#source, file, previous?.blocks);
		} catch (failure) {
			reading.failure = failure;
			reading.problem = `${describe(failure)}\nUntil it can be read, the checks of its lessons are off, enforced ones too.`;
		}
		return reading;
	}

	/** False only if no entry has this text. Asking does not parse the file. */
	mayHold(text: string): boolean {
		if (!this.#unread) return true;
		if (!this.#searched.has(text)) this.#searched.set(text, this.#source.includes(text));
		return this.#searched.get(text) ?? true;
	}

	/** Gives false if `deadline` came before the end of the file. */
	advance(deadline: number): boolean {
		while (this.#unread) {
			if (performance.now() > deadline) return false;
			const next = this.#unread.next();
			if (next.done) this.#finish();
			else this.blocks.push(next.value);
		}
		return true;
	}

	#finish(): void {
		this.#unread = undefined;
		this.entries = this.blocks.filter((block) => block.usable).map((block) => block.entry);
		const problems = describeProblems(this.#source, this.blocks);
		if (this.blocks.length === 0 && /^[ \t]*[-*] \S/m.test(this.#source)) {
			problems.push("it has a list but no line that starts with §. Give the file to /hindsight import");
		}
		const listed = problems.slice(0, PROBLEMS_LISTED).map((problem) => clip(problem, 400));
		if (problems.length > listed.length) listed.push(`and ${problems.length - listed.length} more`);
		if (listed.length > 0) this.problem = [`Please correct ${this.#path}:`, ...listed].join("\n  ");
		this.#source = "";
	}
}
