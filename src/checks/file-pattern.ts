/** Matches a changed file against a check's globs. Node's own `matchesGlob` skips dotfiles and compiles at each call. */

import { sep } from "node:path";
import { library } from "../base/package.ts";
import { expandHome, pathWithin } from "../base/project.ts";
import type { Write } from "./action.ts";

function occurrences(text: string, part: string): number {
	let count = 0;
	for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + part.length)) count++;
	return count;
}

/** A write, with what every pattern asks of it worked out once. */
export class ChangedFile {
	/** Its paths from the project's root. There are none if it lies outside, and several if links lead to it. */
	readonly inner: string[];
	readonly absolute: string[];
	readonly isRemoved: boolean;
	private readonly oldText: string;
	private readonly newText: string;
	private readonly gained = new Map<string, boolean>();

	constructor(write: Write, roots: string[]) {
		const paths = [...new Set([write.path, write.realPath])];
		this.inner = [...new Set(paths.flatMap((path) => roots.flatMap((root) => pathWithin(root, path) ?? [])))];
		this.absolute = paths.map((path) => path.replaceAll(sep, "/"));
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

class Glob {
	private readonly text: string;
	private readonly start: "inner" | "absolute";
	/** The folders before the first wildcard, with a closing slash. */
	private readonly base: string;
	/** The longest run of plain characters. A path that lacks it is ruled out before the glob is even compiled. */
	private readonly literal: string;
	private expression: RegExp | undefined;

	constructor(glob: string) {
		this.text = glob.replace(/^\.\/|\/$/g, "").replace(/^\.?$/, "**");
		this.start = /^(?:[a-z]:)?\//i.test(this.text) ? "absolute" : "inner";
		this.base = `${this.text}/`.replace(/[^/]*[*?[{].*/s, "");
		this.literal = this.text.split(/[[{].*[\]}]|[*?/]/).reduce((a, b) => (b.length > a.length ? b : a));
	}

	covers(file: ChangedFile): boolean {
		return file[this.start].some((path) => path.includes(this.literal) && this.compiled().test(path));
	}

	/** Whether all that the glob covers is inside `folder`, as `src/gen/**` is inside `src`. */
	liesBelow(folder: ChangedFile): boolean {
		return folder[this.start].some((path) => this.base.startsWith(`${path}/`));
	}

	private compiled(): RegExp {
		if (this.expression) return this.expression;
		// Round brackets are part of a name, as in `app/(shop)/`. A last name with no `*` may be a folder's.
		const glob = this.text.replace(/[()]/g, "[$&]") + (/\*[^/]*$/.test(this.text) ? "" : "/**");
		this.expression = library("picomatch").makeRe(glob, { dot: true, windows: false });
		return this.expression;
	}
}

/** `/gen` may be an absolute path or, as in .gitignore, start at the root. */
function toGlobs(text: string): Glob[] {
	const readings = text.startsWith("/") ? [text, text.slice(1)] : [expandHome(text).replaceAll(sep, "/")];
	return readings.map((reading) => new Glob(reading));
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
		if (!this.included.some((glob) => glob.covers(file) || (file.isRemoved && glob.liesBelow(file)))) return false;
		if (this.excluded.some((glob) => glob.covers(file))) return false;
		return this.adds?.some((text) => file.gains(text)) ?? true;
	}
}
