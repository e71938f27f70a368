/** Matches a changed file against a check's globs. Node's own `matchesGlob` skips dotfiles and compiles at each call. */

import { sep } from "node:path";
import { library } from "../base/package.ts";
import { expandHome, pathWithin } from "../base/project.ts";
import type { Write } from "./action.ts";

/** The file's absolute paths, and its paths from the project's root if it lies inside. */
export function namesOf(write: Write, roots: string[]): string[] {
	const paths = [...new Set([write.path, write.realPath])];
	const inner = paths.flatMap((path) => roots.flatMap((root) => pathWithin(root, path) ?? []));
	return [...new Set([...inner, ...paths.map((path) => path.replaceAll(sep, "/"))])];
}

const ABSOLUTE = /^(?:[a-z]:)?\//i;

class Glob {
	private readonly isAbsolute: boolean;
	/** The folders before the first wildcard, with a closing slash. */
	private readonly base: string;
	private readonly text: string;
	private expression: RegExp | undefined;

	constructor(glob: string) {
		this.text = glob.replace(/^\.\/|\/$/g, "").replace(/^\.?$/, "**");
		this.isAbsolute = ABSOLUTE.test(this.text);
		this.base = `${this.text}/`.replace(/[^/]*[*?[{].*/s, "");
	}

	covers(name: string): boolean {
		if (!`${name}/`.startsWith(this.base) || ABSOLUTE.test(name) !== this.isAbsolute) return false;
		// A glob with no wildcard is a file, or a folder with all that is in it.
		if (this.base.length > this.text.length) return true;
		this.expression ??= this.compile();
		return this.expression.test(name);
	}

	liesBelow(folder: string): boolean {
		return this.base.startsWith(`${folder}/`);
	}

	private compile(): RegExp {
		// Round brackets are part of a name, as in `app/(shop)/`.
		const glob = this.text.replace(/[()]/g, "[$&]");
		return library("picomatch").makeRe(/\*[^/]*$/.test(glob) ? glob : `${glob}/**`, { dot: true, windows: false });
	}
}

/** `/gen` may be an absolute path or, as in .gitignore, start at the root. */
function toGlobs(text: string): Glob[] {
	const readings = text.startsWith("/") ? [text, text.slice(1)] : [expandHome(text).replaceAll(sep, "/")];
	return readings.map((reading) => new Glob(reading));
}

function occurrences(text: string, part: string): number {
	return text.replaceAll("\r\n", "\n").split(part).length - 1;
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

	matches({ oldText, newText, removes }: Write, names: string[]): boolean {
		const isHit = (glob: Glob): boolean => names.some((name) => glob.covers(name) || (removes && glob.liesBelow(name)));
		if (!this.included.some(isHit)) return false;
		if (this.excluded.some((glob) => names.some((name) => glob.covers(name)))) return false;
		return this.adds?.some((text) => occurrences(newText, text) > occurrences(oldText, text)) ?? true;
	}
}
