/** Asks git and ssh about their own settings and files. Nothing here connects to anything. */

import { spawnSync } from "node:child_process";
import { PACKAGE_ROOT } from "./package.ts";

const TIMEOUT_MS = 3000;
/** A hook or a dotfiles alias may have set these, and they would lead git to another repository. */
const REPOSITORY_VARIABLE =
	/^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|CONFIG)$/;

export function gitEnvironment(): NodeJS.ProcessEnv {
	return Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

/** Gives the program's output. If it fails, the error's message is the first line of its complaint. */
export function ask(program: string, args: string[], env: NodeJS.ProcessEnv): string {
	// Windows looks for a program in the working folder first, so that is never the repository.
	const options = { cwd: PACKAGE_ROOT, env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26, windowsHide: true };
	const { status, stdout, stderr, error } = spawnSync(program, args, { ...options, encoding: "utf8" });
	if (status === 0) return stdout.trim();
	throw new Error(`${program}: ${error?.message ?? (stderr.trim().split("\n")[0] || "no answer")}`);
}

export function askGit(gitFolder: string, ...args: string[]): string {
	return ask("git", [`--git-dir=${gitFolder}`, ...args], gitEnvironment());
}
