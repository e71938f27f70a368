import type { Catalog } from "../recall/catalog.ts";
import { type ContextFile, type InstructionFile, instructionFiles } from "./files.ts";

interface Host {
	readonly catalog: Catalog;
	warn(message: string): void;
}

/** What the instruction files of one session say. Nothing is read or parsed until it is asked for. */
export class Instructions {
	readonly #host: Host;
	/** As Pi gives them. */
	loaded: readonly ContextFile[] = [];
	#files?: InstructionFile[];

	constructor(host: Host) {
		this.#host = host;
	}

	/** Pi tells them before a run, and to a command. */
	take({ contextFiles = [] }: { contextFiles?: ContextFile[] }): void {
		this.loaded = contextFiles;
		this.#files = undefined;
	}

	get files(): InstructionFile[] {
		this.#files ??= instructionFiles(this.loaded, this.#host.catalog.project.root);
		return this.#files;
	}
}
