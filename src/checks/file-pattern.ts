/** Matches a changed file against a check's globs, and against the text that it looks for. */

import { expandHome, type Glob, globOf, pathWithin, withSlashes } from "../base/paths.ts";
import type { Write } from "./action.ts";

function occurrences(text: string, part: string): number {
	let count = 0;
	for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + part.length)) count++;
	return count;
}

/** A write, with what every pattern asks of it worked out once. */
export class ChangedFile {
	/** Absolute and from the project's root, as it was named and with its links followed. */
	readonly paths: string[];
	readonly isRemoved: boolean;
	private readonly oldText: string;
	private readonly newText: string;
	private readonly gained = new Map<string, boolean>();

	constructor(write: Write, roots: string[]) {
		const absolute = [write.path, write.realPath];
		const inner = absolute.flatMap((path) => roots.flatMap((root) => pathWithin(root, path) ?? []));
		this.paths = [...new Set([...inner, ...absolute.map(withSlashes)])];
		this.isRemoved = write.removes;
		this.oldText = write.oldText.replaceAll("\r\n", "\n");
		this.newText = write.newText.replaceAll("\r\n", "\n");
	}

	gains(text: string): boolean {
		const gains = this.gained.get(text) ?? occurrences(this.newText, text) > occurrences(this.oldText, text);
		this.gained.set(text, gains);
		return gains;
	}
}

/** `/gen` may be an absolute path or, as in .gitignore, start at the root. */
function toGlobs(text: string): Glob[] {
	const readings = text.startsWith("/") ? [text, text.slice(1)] : [withSlashes(expandHome(text))];
	return readings.map(globOf);
}

export class FilePattern {
	private readonly included: Glob[];
	private readonly excluded: Glob[];
	private readonly adds: string[] | undefined;

	constructor(globs: string[], adds?: string[]) {
		this.included = globs.filter((glob) => !glob.startsWith("!")).flatMap(toGlobs);
		this.excluded = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => toGlobs(glob.slice(1)));
		this.adds = adds;
	}

	matches(file: ChangedFile): boolean {
		const covers = (glob: Glob): boolean => file.paths.some(glob.covers);
		// Removing `src` removes all that `src/gen/**` covers.
		const isRemoved = (glob: Glob): boolean =>
			file.isRemoved && file.paths.some((path) => path !== "" && glob.base.startsWith(`${path}/`));
		if (!this.included.some((glob) => covers(glob) || isRemoved(glob)) || this.excluded.some(covers)) return false;
		return this.adds?.some((text) => file.gains(text)) ?? true;
	}
}
