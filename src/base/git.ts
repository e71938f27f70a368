/** Asks git and ssh about their own settings and files. Nothing here connects to anything. */

import { execFile, spawnSync } from "node:child_process";
import { PACKAGE_ROOT } from "./package.ts";

const TIMEOUT_MS = 3000;
const BACKGROUND_TIMEOUT_MS = 10_000;
/** A hook or a dotfiles alias may have set these, and they would lead git to another repository. */
const REPOSITORY_VARIABLE =
	/^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|NAMESPACE|SHALLOW_FILE|CONFIG)$/;

export function gitEnvironment(): NodeJS.ProcessEnv {
	return Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name)));
}

// Windows looks for a program in the working folder first, so that is never the repository.
const OPTIONS = { cwd: PACKAGE_ROOT, maxBuffer: 2 ** 26, windowsHide: true, encoding: "utf8" } as const;

/** Gives the program's output. If it fails, the error's message is the first line of its complaint. */
export function ask(program: string, args: string[], env: NodeJS.ProcessEnv = gitEnvironment()): string {
	const { status, stdout, stderr, error } = spawnSync(program, args, { ...OPTIONS, env, timeout: TIMEOUT_MS });
	if (status === 0) return stdout.trim();
	throw new Error(`${program}: ${error?.message ?? (stderr.trim().split("\n")[0] || "no answer")}`);
}

/** For work that takes long enough to hold up the UI. */
export function runGit(args: string[], env: NodeJS.ProcessEnv, input: string): Promise<string> {
	return new Promise((resolve, reject) => {
		const child = execFile("git", args, { ...OPTIONS, env, timeout: BACKGROUND_TIMEOUT_MS }, (error, stdout, stderr) =>
			error ? reject(new Error(stderr.trim() || error.message, { cause: error })) : resolve(stdout),
		);
		// If git ends without reading its input, its exit code says why.
		child.stdin?.on("error", () => {}).end(input);
	});
}

export function askGit(gitFolder: string, ...args: string[]): string {
	return ask("git", [`--git-dir=${gitFolder}`, ...args]);
}
