/** Matches a changed file against a check's globs, and against the text that it looks for. */

import { cached } from "../base/objects.ts";
import { expandHome, type Glob, globOf, pathWithin, withSlashes } from "../base/paths.ts";
import { memoize } from "../base/strings.ts";
import type { Write } from "./action.ts";

/** `print(` is not in `pprint(`, nor `as any` in `as anything`. The `n` of a `\n` is no part of a word. */
const wholeText = memoize((text) => {
	const before = /^[a-z\d]/i.test(text) ? "(?<!(?<!\\\\)\\w)" : "";
	return new RegExp(before + text.replace(/[^\w\s]/g, "\\$&") + (/[a-z\d]$/i.test(text) ? "\\b" : ""), "g");
});

/** A write, with what every pattern asks of it worked out once. */
export class ChangedFile {
	/** Its paths from the project's root. There are none if it lies outside, and several if links lead to it. */
	private readonly inner: string[];
	private readonly absolute: string[];
	private readonly isRemoved: boolean;
	private readonly oldText: string;
	private readonly newText: string;
	private readonly gained = new Map<string, boolean>();

	constructor(write: Write, roots: string[]) {
		const paths = [...new Set([write.path, write.realPath])];
		this.inner = [...new Set(paths.flatMap((path) => roots.flatMap((root) => pathWithin(root, path) ?? [])))];
		this.absolute = paths.map(withSlashes);
		this.isRemoved = write.removes;
		this.oldText = write.oldText.replaceAll("\r\n", "\n");
		this.newText = write.newText.replaceAll("\r\n", "\n");
	}

	isCoveredBy(glob: Glob): boolean {
		return (glob.isAbsolute ? this.absolute : this.inner).some(glob.covers);
	}

	/** Removing `src` removes all that `src/gen/**` covers. */
	removesAllOf({ isAbsolute, base }: Glob): boolean {
		return this.isRemoved && (isAbsolute ? this.absolute : this.inner).some((path) => base.startsWith(`${path}/`));
	}

	gains(text: string): boolean {
		const count = (side: string): number => side.match(wholeText(text))?.length ?? 0;
		return cached(this.gained, text, () => count(this.newText) > count(this.oldText));
	}
}

/** `/gen` may be an absolute path or, as in .gitignore, start at the root. */
function toGlobs(text: string): Glob[] {
	const readings = text.startsWith("/") ? [text, text.slice(1)] : [withSlashes(expandHome(text))];
	return readings.map(globOf);
}

export function filePattern(globs: string[], adds?: string[]): (file: ChangedFile) => boolean {
	const included = globs.filter((glob) => !glob.startsWith("!")).flatMap(toGlobs);
	const excluded = globs.filter((glob) => glob.startsWith("!")).flatMap((glob) => toGlobs(glob.slice(1)));
	return (file) =>
		included.some((glob) => file.isCoveredBy(glob) || file.removesAllOf(glob)) &&
		!excluded.some((glob) => file.isCoveredBy(glob)) &&
		(adds?.some((text) => file.gains(text)) ?? true);
}
