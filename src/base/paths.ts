/** Where a path leads that a user, a model or a lesson gives, and which paths a glob or a folder covers. */

import { existsSync, lstatSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { BAD_PATH, tolerate } from "./errors.ts";
import { realTarget } from "./files.ts";
import { library } from "./package.ts";
import { memoize } from "./strings.ts";

export function expandHome(path: string): string {
	return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** A path as a shell would take it. On Windows, Git Bash's `/c/x`, Cygwin's `/cygdrive/c/x` and WSL's `/mnt/c/x` are `C:/x`. */
export function shellPath(path: string): string {
	const drive = process.platform === "win32" && /^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/([^\\]*))?$/i.exec(path);
	return drive ? `${drive[1]?.toUpperCase()}:/${drive[2] ?? ""}` : expandHome(path);
}

/** How many of the path's leading parts exist in the folder. Infinity if they all do. */
export function depthIn(folder: string, path: string): number {
	const parts = path.split(/[/\\]/).filter((part) => part && part !== ".");
	const missing = parts.findIndex((_, at) => !existsSync(join(folder, ...parts.slice(0, at + 1))));
	return missing === -1 ? Number.POSITIVE_INFINITY : missing;
}

/**
 * Makes a path or a glob absolute. A relative one starts at `root` or at `cwd`, wherever more of it exists.
 * `ifInBoth` decides for one that exists whole in both.
 */
export function resolvePath(
	given: string,
	{ root, cwd = root }: { root: string; cwd?: string },
	ifInBoth: "root" | "cwd" = "root",
): string {
	const path = shellPath(given);
	if (cwd === root || isAbsolute(path) || path.startsWith("../")) return resolve(cwd, path);
	const depth = depthIn(cwd, path);
	const startsAtCwd = depth > depthIn(root, path) || (depth === Number.POSITIVE_INFINITY && ifInBoth === "cwd");
	return resolve(startsAtCwd ? cwd : root, path);
}

/** Resolves a path as Pi's file tools do, which also take `@path`, file URLs and no-break spaces. */
export function toolPath(path: string, cwd: string): string {
	const plain = path.replace(/[\u00A0\u2000-\u200A\u202F\u205F\u3000]/g, " ").replace(/^@/, "");
	return resolvePath(plain.startsWith("file:///") ? fileURLToPath(plain) : plain, { root: cwd });
}

/** Follows the links in an absolute path as far as that is possible. The file need not exist. */
export function withoutLinks(path: string): string {
	// Each missing folder would cost `realTarget` two exceptions, so it starts from the nearest one that exists.
	const follow = (): string =>
		dirname(path) === path || lstatSync(path, { throwIfNoEntry: false })
			? realTarget(path)
			: join(withoutLinks(dirname(path)), basename(path));
	return tolerate(BAD_PATH, follow) ?? path;
}

export function withSlashes(path: string): string {
	return path.replaceAll(sep, "/");
}

/** `path` relative to `folder`, with forward slashes. Undefined when it lies outside. */
export function pathWithin(folder: string, path: string): string | undefined {
	const inner = relative(folder, resolve(folder, path));
	return inner.split(sep)[0] === ".." || isAbsolute(inner) ? undefined : withSlashes(inner);
}

export interface Glob {
	isAbsolute: boolean;
	/** The folders before the first wildcard, with a closing slash. */
	base: string;
	/** Takes a path with forward slashes that starts where the glob does. */
	covers(path: string): boolean;
}

/** Brackets that are part of a name: `(shop)`, `[id]/`, `[[...slug]]` and `[slug].tsx`, but not `[0-9]` or `*.[ch]`. */
const NAME_BRACKETS = /[()]|(?<=^|[/)])\[+(?!.-.)(?:[\w.=-]{2,}\]+(?=\/|$)|[\w.=-]{4,}\]+)/g;

/** A file, a folder with all that is in it, or a pattern. Node's `matchesGlob` skips dotfiles and compiles at each call. */
export const globOf: (text: string) => Glob = memoize((given) => {
	const text = given.replace(/^\.\/|\/$/g, "").replace(/^\.?$/, "**");
	const wildcardAt = text.replace(NAME_BRACKETS, (name) => "_".repeat(name.length)).search(/[^/]*[*?[{]/);
	const base = wildcardAt === -1 ? `${text}/` : text.slice(0, wildcardAt);
	// A path that lacks the longest run of plain characters is ruled out before the library is even loaded.
	const literal = text.split(/[[{].*[\]}]|[*?/]/).reduce((a, b) => (b.length > a.length ? b : a));
	const escaped = text.replace(NAME_BRACKETS, (name) => name.replace(/[[\]]/g, "\\$&").replace(/[()]/, "[$&]"));
	// A last name with no `*` may be a folder's.
	const pattern = escaped + (/\*[^/]*$/.test(text) ? "" : "/**");
	let expression: RegExp | undefined;
	const covers = (path: string): boolean => {
		if (!path.includes(literal)) return false;
		if (path === text || path.startsWith(`${text}/`)) return true;
		if (wildcardAt === -1) return false;
		expression ??= library("picomatch").makeRe(pattern, { dot: true, windows: false });
		return expression.test(path);
	};
	return { isAbsolute: /^(?:[a-z]:)?\//i.test(text), base, covers };
});
