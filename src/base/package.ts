/** What this package carries beside its code, found the same way from the source and from the bundle. */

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
	porter2: typeof import("porter2");
}

/** Loads a library when it is first needed, and several times faster than `import` can through Pi's loader. */
export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
	return createRequire(join(PACKAGE_ROOT, "package.json"))(name);
}

let lastImport: Promise<unknown> = Promise.resolve();

/**
 * For every `import()` after start-up. Pi's loader gives a second importer a module that is still half evaluated, and
 * tool calls run side by side, so imports take turns.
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

/** The texts under the `##` headings of a file in prompts/, with their `{{blanks}}` filled in. */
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
