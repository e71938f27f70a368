/** Finds the libraries and prompts that ship with this package, both from the source and from the bundle. */

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
	return existsSync(join(folder, "package.json")) || dirname(folder) === folder ? folder : findRoot(dirname(folder));
}

export const PACKAGE_ROOT: string = findRoot(dirname(fileURLToPath(import.meta.url)));

interface Libraries {
	chardet: typeof import("chardet");
	yaml: typeof import("yaml");
	"jsonc-parser": typeof import("jsonc-parser");
	picomatch: typeof import("picomatch");
	porter2: typeof import("porter2");
	unbash: typeof import("unbash");
}

/** Loads a library when it is first needed, and several times faster than `import` can through Pi's loader. */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
	return createRequire(join(PACKAGE_ROOT, "package.json"))(name);
}

let lastImport: Promise<unknown> = Promise.resolve();

/**
 * Wrap every `import()` after start-up in this. It runs imports one at a time, because tool calls run in parallel and
 * Pi's loader would give the second importer a module that is only half evaluated.
 */
export function lazily<Module>(load: () => Promise<Module>): Promise<Module> {
	const loaded = lastImport.then(load, load);
	lastImport = loaded;
	return loaded;
}

export function promptFile(name: string): string {
	return readFileSync(join(PACKAGE_ROOT, "prompts", `${name}.md`), "utf8")
		.replaceAll("\r\n", "\n")
		.trim();
}

export type Prompts = (heading: string, values?: Record<string, string | number>) => string;

/** Looks up the text under a `##` heading of a file in prompts/, and fills in its `{{blanks}}`. */
export function promptSections(name: string): Prompts {
	let sections: string[] | undefined;
	return (heading, values = {}) => {
		sections ??= promptFile(name).split(/^## /m);
		const section = sections.find((text) => text.startsWith(`${heading}\n`));
		if (!section) throw new Error(`prompts/${name}.md has no section "${heading}". Reinstall pi-hindsight.`);
		return section
			.slice(heading.length)
			.trim()
			.replace(/{{(\w+)}}/g, (_, blank: string) => String(values[blank] ?? ""));
	};
}
