import { join } from "node:path";
import { ask } from "../base/git.ts";
import { repositoryRoot } from "../base/project.ts";
import type { Write } from "./action.ts";

/** The files that a commit in this folder could take in, whoever changed them. */
export function uncommittedIn(folder: string): Write[] {
	const root = repositoryRoot(folder);
	if (!root) return [];
	const args = ["-C", root, "--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames"];
	return Array.from(ask("git", args).matchAll(/\S+ +([^\0]+)\0/g), ([, name = ""]) => {
		const path = join(root, name);
		return { path, realPath: path, oldText: "", newText: "", removes: false, position: 0 };
	});
}
