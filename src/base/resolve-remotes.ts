/** Asks git and ssh where a repository's remotes really lead. Both only read their settings, and neither connects. */

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { errorCode } from "./errors.ts";
import type { Repository } from "./project.ts";
import { normaliseProjectName } from "./project.ts";
import { hash } from "./strings.ts";

const TIMEOUT_MS = 3000;
/** The host of `git@host:path` or `ssh://git@host/path`. It cannot begin with a dash, so it is never taken for an option. */
const SSH_HOST = /^((?:git\+)?ssh:\/\/(?:[^/@]+@)?|(?![\w+]+:\/\/)(?:[^/@:]+@)?(?=[^/]+:))(\w[\w.-]+)/;

/** Undefined if the program is not installed. */
async function output(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<string | undefined> {
	// Windows looks for a program in the working folder first, so that is never the repository.
	const options = { cwd: homedir(), env: { ...process.env, ...env }, timeout: TIMEOUT_MS, windowsHide: true };
	try {
		return (await promisify(execFile)(program, args, options)).stdout.trim();
	} catch (error) {
		if (errorCode(error) === "ENOENT") return undefined;
		const cause = (error as { stderr?: string }).stderr?.trim().split("\n")[0] || "no answer";
		throw new Error(
			`${program} could not tell where this project's remote leads (${cause}). The URL counts as it is written. If lessons are missing, see /hindsight project.`,
			{ cause: error },
		);
	}
}

async function withRealHost(url: string): Promise<string> {
	const host = SSH_HOST.exec(url)?.[2];
	const config = join(homedir(), ".ssh", "config");
	if (!host || !existsSync(config)) return url;
	// Canonical names would be looked up in DNS, and `Match exec` would run a command through the shell.
	const offline = ["-o", "CanonicalizeHostname=no", "-o", "CanonicalizePermittedCNAMEs=none"];
	const settings = await output("ssh", ["-G", "-F", config, ...offline, host], { SHELL: "/usr/bin/false" });
	const real = /^hostname (\S+)/m.exec(settings ?? "")?.[1] ?? host;
	return url.replace(SSH_HOST, (_, lead: string) => lead + real);
}

/** By the hash of each remote's URL, which may hold a password, its name after `insteadOf` and ssh's `HostName`. */
export async function resolveRemotes({ gitFolder, remotes }: Repository): Promise<Record<string, string>> {
	const resolved = remotes
		.filter(({ url }) => !url.startsWith("."))
		.map(async ({ url }) => {
			const rewritten = await output("git", [`--git-dir=${gitFolder}`, "ls-remote", "--get-url", "--", url]);
			return [hash(url), normaliseProjectName(await withRealHost(rewritten ?? url))];
		});
	return Object.fromEntries(await Promise.all(resolved));
}
