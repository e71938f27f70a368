/**
 * The repository, through a bare copy of its newest commit that lasts for one exchange. Nothing is checked out, so no
 * filter or line-end setting changes a file, and a killed git leaves no lock for the next one.
 */

import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe } from "../base/errors.ts";
import { MAX_FILE_BYTES, makeFolder, refuseConflicts } from "../base/files.ts";
import { decodeStoreFile } from "../base/legacy-encodings.ts";
import { clipMiddle } from "../base/strings.ts";
import { GitFailure, git } from "./git.ts";
import { eachFile, type Sources, SYNCED_FILES } from "./snapshot.ts";
import { shownUrl, withoutCredentials } from "./url.ts";

const CLOCK_FILE = ".hindsight-sync.json";
const FORMAT = 1;
const TREE_ROW = /(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g;
const OVERTAKEN =
	/^ ! \[.*\((?:fetch first|non-fast-forward|incorrect old value.*|reference already exists)\)|cannot lock ref .*(?:but expected|already exists)/m;
/** What git says, and the next step. The first that fits is given. */
const ADVICE: [said: RegExp, next: string][] = [
	[
		/\.lock': File exists|cannot lock references/,
		"A lock is in the way. If no other push is running, a git that was killed has left it: delete the .lock file in that repository, then try again.",
	],
	[
		/branch is currently checked out/,
		"That repository is not bare, so git will not push to the branch that it has checked out. Make a bare one with `git clone --bare`, and give sync its URL.",
	],
	[
		/^ ! \[remote rejected\]/m,
		"The repository refused the push. Let its hooks and branch rules accept yours, then try again.",
	],
	// Git names the refused branch, unless the push never began.
	[
		/^error: failed to push some refs/m,
		"A pre-push hook on this machine stopped the push: see `git config core.hooksPath`. Have the hook pass when its second argument is this URL, then try again.",
	],
	[
		/could not read (?:Username|Password)|Authentication failed|Permission denied \(|Host key|error: 40[13]/,
		"Git cannot ask for a login here. Make `git ls-remote <url>` work in a terminal without a question, through an ssh agent or a credential helper, then try again.",
	],
];
/** It is about a working copy, which the user does not have here. */
const GITS_ADVICE = /^hint:.*\n?|^remote: error: By default.*\n(?:remote:.*\n)*/gm;
const USUAL_ADVICE = "Check the URL, the network and your right to write there, then try again.";

/** A vector clock: the number of each machine's latest push that the repository holds. */
export type Clock = Record<string, number>;

export interface Fetched {
	sources: Sources;
	clock: Clock;
	/** How many files and folders in it are not ours. They stay as they are. */
	others: number;
	/** Gives false if another machine pushed first. */
	push(sources: Sources, clock: Clock): Promise<boolean>;
}

export interface Remote {
	url: string;
	fetch(): Promise<Fetched>;
}

/** Runs git in the copy. */
type Run = (args: string[], input?: string) => Promise<Buffer>;

async function ask(run: Run, ...args: string[]): Promise<string> {
	return (await run(args)).toString().trim();
}

function parseClock(text: string): Clock {
	const { format, pushes } = JSON.parse(text);
	if (format > FORMAT) throw new Error("a newer pi-hindsight wrote it. Update this one");
	if (!pushes || !Object.values(pushes).every(Number.isInteger)) throw new Error("it lists no pushes");
	return pushes;
}

function explain(action: string, url: string, error: unknown): never {
	if (!(error instanceof GitFailure)) throw error;
	const said = withoutCredentials(error.message, url).replace(GITS_ADVICE, "");
	const next = ADVICE.find(([pattern]) => pattern.test(said))?.[1] ?? USUAL_ADVICE;
	throw new Error(
		`Could not ${action} ${shownUrl(url)}. Your lessons are as they were.\n${clipMiddle(said, 800)}\n${next}`,
	);
}

/** A new repository's default branch may not exist yet, though another machine has pushed. */
async function defaultBranch(run: Run): Promise<{ ref: string; exists: boolean }> {
	const heads = (await ask(run, "for-each-ref", "--format=%(refname)", "refs/heads")).split("\n").filter(Boolean);
	const head = await ask(run, "branch", "--show-current");
	const usual = [head, "main", "master"].map((name) => `refs/heads/${name}`);
	const ref = usual.find((name) => heads.includes(name)) ?? heads[0];
	return ref ? { ref, exists: true } : { ref: `refs/heads/${head || "main"}`, exists: false };
}

async function readTree(run: Run, url: string, listing: string): Promise<Omit<Fetched, "push">> {
	const found = { sources: eachFile(() => ""), clock: {}, others: 0 };
	for (const [, mode = "", object = "", size, name = ""] of listing.matchAll(TREE_ROW)) {
		const file = SYNCED_FILES.find((own) => own === name);
		if (!file && name !== CLOCK_FILE) {
			found.others++;
			continue;
		}
		try {
			if (!mode.startsWith("100")) throw new Error("it is a link or a folder");
			if (Number(size) > MAX_FILE_BYTES) throw new Error("it is over the limit of 32 MB");
			const text = refuseConflicts(name, decodeStoreFile(name, await run(["cat-file", "blob", object])));
			if (file) found.sources[file] = text;
			else found.clock = parseClock(text);
		} catch (error) {
			const cause = describe(error).replace(/\.$/, "");
			throw new Error(`Could not use ${name} in ${shownUrl(url)}: ${cause}. Nothing was changed. Correct it there.`);
		}
	}
	return found;
}

/** Commits these files to the copy's branch, and deletes those that are empty. Git keeps all others as they are. */
async function commit(run: Run, ref: string, hasParent: boolean, files: Record<string, string>): Promise<void> {
	const name = (await ask(run, "config", "--default=", "user.name")) || "pi-hindsight";
	const email = (await ask(run, "config", "--default=", "user.email")) || "pi-hindsight@localhost";
	const identity = ["-c", `user.name=${name}`, "-c", `user.email=${email}`, "var"];
	const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
	const lines = [
		`commit ${ref}`,
		`author ${await ask(run, ...identity, "GIT_AUTHOR_IDENT")}`,
		`committer ${await ask(run, ...identity, "GIT_COMMITTER_IDENT")}`,
		data("Sync lessons\n"),
		...(hasParent ? [`from ${ref}^0`] : []),
		...Object.entries(files).map(([file, text]) => (text ? `M 100644 inline ${file}\n${data(text)}` : `D ${file}`)),
	];
	await run(["fast-import", "--quiet"], `${lines.join("\n")}\n`);
}

export function removeCopies(folder: string): void {
	rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** The caller holds the lock on `folder`, and calls `removeCopies` at the end. */
export async function fetchRepository(url: string, folder: string, signal?: AbortSignal): Promise<Fetched> {
	removeCopies(folder);
	makeFolder(folder);
	// Each copy has a new name, because the git of a killed Pi may still be at work in the last one.
	const copy = mkdtempSync(join(folder, "copy-"));
	const options = ["--quiet", "--bare", "--depth=1", "--no-single-branch", "--no-tags", "--no-local", "--template="];
	await git(copy, ["clone", ...options, "--", url, "repository"], "", signal).catch((error) =>
		explain("read", url, error),
	);
	const run: Run = (args, input) => git(copy, ["--git-dir=repository", ...args], input, signal);
	const { ref, exists } = await defaultBranch(run);
	const push = async (sources: Sources, pushes: Clock): Promise<boolean> => {
		const clock = `${JSON.stringify({ format: FORMAT, pushes }, null, "\t")}\n`;
		await commit(run, ref, exists, { ...sources, [CLOCK_FILE]: clock });
		return run(["push", "--quiet", "--no-signed", "--", url, `${ref}:${ref}`]).then(
			() => true,
			(error) => (OVERTAKEN.test(error.message) ? false : explain("push to", url, error)),
		);
	};
	return { ...(await readTree(run, url, exists ? await ask(run, "ls-tree", "-z", "--long", ref) : "")), push };
}
