/** The instruction files that Pi has loaded, such as AGENTS.md. */

import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { BAD_PATH, tolerate } from "../base/errors.ts";
import { pathWithin, withoutLinks } from "../base/paths.ts";

export interface ContextFile {
	path: string;
	content: string;
}

export interface InstructionFile {
	path: string;
	/** Where the globs of its checks start: its folder, or the project's root for a file outside the project. */
	root: string;
	/** As Pi loaded it, so without a byte-order mark. To change the file, read it again. */
	text: string;
	/** It is in Pi's own folder, and so applies in every project. */
	isUsers?: boolean;
}

const LEADING_IMPORTS = /^\s*(?:@\S+\.md(?:\s+|$))*/i;

function readAsPiWould(path: string): string {
	return tolerate([...BAD_PATH, "EISDIR"], () => readFileSync(path, "utf8").replace(/^\uFEFF/, "")) ?? "";
}

/** An import is followed only within the project or the file's folder, so that a repository cannot name a private file. */
export function instructionFiles(loaded: readonly ContextFile[], projectRoot: string): InstructionFile[] {
	const seen = new Set<string>();
	const follow = (path: string, text: string, folder: string): InstructionFile[] => {
		if (seen.has(withoutLinks(path))) return [];
		seen.add(withoutLinks(path));
		const root = pathWithin(projectRoot, folder) === undefined ? projectRoot : folder;
		const imports = LEADING_IMPORTS.exec(text)?.[0] ?? "";
		const imported = Array.from(imports.matchAll(/@(\S+)/g), ([, name = ""]) => resolve(dirname(path), name))
			.filter((target) => [projectRoot, folder].some((home) => pathWithin(withoutLinks(home), withoutLinks(target))))
			.flatMap((target) => follow(target, readAsPiWould(target), folder));
		return imports === text
			? imported
			: [...imported, { path, root, text, isUsers: folder === resolve(getAgentDir()) }];
	};
	return loaded.flatMap(({ path, content }) => follow(path, content, dirname(path)));
}
