/** Runs the user's own git, with their configuration and login, in such a way that it can never wait for an answer. */

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { errorCode, tolerate } from "../base/errors.ts";
import { gitEnvironment } from "../base/git.ts";

const TIMEOUT_SECONDS = 120;
const NO_PROMPTS = {
	GIT_TERMINAL_PROMPT: "0",
	GIT_ASKPASS: "",
	SSH_ASKPASS_REQUIRE: "never",
	GCM_INTERACTIVE: "never",
};
const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** Its message is what git said. */
export class GitFailure extends Error {}

/** Git removes its locks on SIGTERM. After SIGKILL they would stay in a repository on this machine. */
function stop(child: ChildProcess): void {
	const { pid } = child;
	if (pid && HAS_PROCESS_GROUPS) tolerate(["ESRCH"], () => process.kill(-pid, "SIGTERM"));
	else child.kill();
	// A helper that outlives git would hold these open.
	child.stdout?.destroy();
	child.stderr?.destroy();
}

/** However Pi ends, this shell's input closes, and it stops git. Gives the way to dismiss it. Windows does this itself. */
function stopWithPi({ pid }: ChildProcess): () => void {
	if (!pid || !HAS_PROCESS_GROUPS) return () => {};
	const script = `read line || kill -TERM -${pid}`;
	const shell = spawn("/bin/sh", ["-c", script], { detached: true, stdio: ["pipe", "ignore", "ignore"] });
	// Git works as well without it.
	for (const emitter of [shell, shell.stdin]) emitter.on("error", () => {});
	return () => shell.stdin.end("\n");
}

export async function git(cwd: string, args: string[], input?: string, signal?: AbortSignal): Promise<Buffer> {
	signal?.throwIfAborted();
	const env = { ...gitEnvironment(), ...NO_PROMPTS, LC_ALL: "C" };
	// A detached process has no terminal, so ssh cannot ask for a passphrase behind Pi's screen.
	const child = spawn("git", args, { cwd, env, detached: HAS_PROCESS_GROUPS, windowsHide: true });
	const dismiss = stopWithPi(child);
	const [output, complaints]: [Buffer[], Buffer[]] = [[], []];
	child.stdout.on("data", (chunk) => output.push(chunk));
	child.stderr.on("data", (chunk) => complaints.push(chunk));
	// If git ends without reading its input, its exit code and its own words say why.
	child.stdin.on("error", (error) => complaints.push(Buffer.from(`\n${error.message}`))).end(input);
	const timer = setTimeout(() => {
		complaints.push(Buffer.from(`\nThere was no answer within ${TIMEOUT_SECONDS} seconds.`));
		stop(child);
	}, TIMEOUT_SECONDS * 1000);
	try {
		const [code] = await once(child, "close", { signal });
		if (code === 0) return Buffer.concat(output);
		throw new GitFailure(Buffer.concat(complaints).toString().trim() || `git ended with ${code ?? "a signal"}.`);
	} catch (error) {
		if (signal?.aborted) stop(child);
		if (errorCode(error) === "ENOENT") throw new Error("Sync needs git, which is not on the PATH. Install it.");
		throw error;
	} finally {
		clearTimeout(timer);
		dismiss();
	}
}
