import { globSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";

const SRC = join(import.meta.dirname, "..", "src");

/** A folder may import only from those before it. Folders in one list are peers, and do not import each other. */
const LAYERS = [
	"base",
	"store",
	"text",
	"recall",
	"learn",
	"markdown",
	"instructions",
	"tui",
	"core",
	"transcript",
	"inject",
	"checks",
	"tools",
	"review",
	["review/parent", "review/child"],
	"watch",
	"commands",
	["meaning", "notebooks", "import", "history", "sync"],
	["promote", "rules"],
];
const FIRST_WITH_PI = "markdown";
const IMPORT = /\b(?:from|import)\s*\(?\s*"([^"]+)"/g;

/** The files directly in `src` wire the others together, so they come last. Their folder is ".". */
const FOLDERS = [...LAYERS, "."];

function folderOf(path) {
	return path.includes("/") ? FOLDERS.flat().findLast((folder) => path.startsWith(`${folder}/`)) : ".";
}

function rankOf(folder) {
	return FOLDERS.findIndex((layer) => [layer].flat().includes(folder));
}

function faultsIn(path, source) {
	const folder = folderOf(path);
	if (!folder) return [`${path} is in no layer`];
	const isAllowed = (name) => {
		if (name.startsWith("@earendil-works/")) return rankOf(folder) >= rankOf(FIRST_WITH_PI);
		if (!name.startsWith(".")) return true;
		const target = folderOf(posix.join(posix.dirname(path), name));
		return target === folder || rankOf(target) < rankOf(folder);
	};
	return Array.from(source.matchAll(IMPORT), ([, name]) => name)
		.filter((name) => !isAllowed(name))
		.map((name) => `${path} may not import ${name}`);
}

test("every import in src runs down the layers", () => {
	const paths = globSync("**/*.ts", { cwd: SRC }).map((path) => path.replaceAll("\\", "/"));
	expect(paths).toContain("core/core.ts");
	expect(paths.flatMap((path) => faultsIn(path, readFileSync(join(SRC, path), "utf8")))).toEqual([]);
});

test.each([
	["base/a.ts", 'import { b } from "../store/b.ts";'],
	["base/a.ts", 'import "../extension.ts";'],
	["learn/a.ts", 'import type {\n\tB,\n} from "../core/b.ts";'],
	["learn/a.ts", 'export { b } from "@earendil-works/pi-tui";'],
	["core/a.ts", 'await lazily(() => import("../tools/b.ts"));'],
	["review/a.ts", 'import { b } from "./child/b.ts";'],
	["review/child/a.ts", 'import { b } from "../parent/b.ts";'],
	["import/formats/a.ts", 'import { b } from "../../notebooks/b.ts";'],
	["unlisted/a.ts", ""],
])("%s is at fault with %j", (path, source) => expect(faultsIn(path, source)).toHaveLength(1));
