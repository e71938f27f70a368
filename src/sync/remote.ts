/**
 * The repository, through a bare copy of its newest commit that lasts for one exchange. Nothing is checked out, so no
 * filter or line-end setting changes a file, and a killed git leaves no lock for the next one.
 */

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "../base/errors.ts";
import { makeFolder } from "../base/files.ts";
import { readAnyEncoding } from "../base/legacy-encodings.ts";
import { clipMiddle } from "../base/strings.ts";
import { GitFailure, git } from "./git.ts";
import { type Sources, SYNCED_FILES } from "./snapshot.ts";
import { shownUrl, withoutCredentials } from "./url.ts";

const CLOCK_FILE = ".hindsight-sync.json";
const FORMAT = 1;
const MAX_FILE_BYTES = 32 * 1024 * 1024;
const TREE_ROW = /(\d+) \w+ (\w+) +(\S+)\t([^\0]*)\0/g;
const OVERTAKEN =
	/fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|already exists/;
const LOGIN_FAULT =
	/could not read (?:Username|Password)|Authentication failed|Permission denied \(|Host key|error: 40[13]/;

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

interface TreeRow {
	mode?: string;
	object: string;
	size: number;
}

function parseClock(text: string | undefined): Clock {
	if (text === undefined) return {};
	const { format, pushes } = JSON.parse(text);
	if (format > FORMAT) throw new Error("a newer pi-hindsight wrote it. Update this one");
	if (!pushes || !Object.values(pushes).every(Number.isInteger)) throw new Error("it lists no pushes");
	return pushes;
}

export class GitRemote implements Remote {
	readonly url: string;
	readonly #folder: string;
	#copy = "";

	/** The caller holds the lock on `folder`, and calls `close` at the end. */
	constructor(url: string, folder: string) {
		this.url = url;
		this.#folder = folder;
	}

	close(): void {
		rmSync(this.#folder, { recursive: true, force: true, maxRetries: 5 });
	}

	#run(args: string[], input?: string): Promise<Buffer> {
		return git(this.#copy, ["--git-dir=repository", ...args], input);
	}

	async #ask(args: string[]): Promise<string> {
		return (await this.#run(args)).toString().trim();
	}

	#explain(action: string, error: unknown): unknown {
		if (!(error instanceof GitFailure)) return error;
		const said = withoutCredentials(error.message, this.url).replace(/^hint:.*\n?/gm, "");
		const next = LOGIN_FAULT.test(said)
			? "Git cannot ask for a login here. Make `git ls-remote <url>` work in a terminal without a question, through an ssh agent or a credential helper, then try again."
			: "Check the URL, the network and your right to write there, then try again.";
		return new Error(
			`Could not ${action} ${shownUrl(this.url)}. Your lessons are as they were.\n${clipMiddle(said, 800)}\n${next}`,
		);
	}

	/** The repository's default branch. A new one's default may not exist yet, though another machine has pushed. */
	async #branch(): Promise<{ ref: string; exists: boolean }> {
		const heads = (await this.#ask(["for-each-ref", "--format=%(refname)", "refs/heads"])).split("\n").filter(Boolean);
		const head = await this.#ask(["branch", "--show-current"]);
		const usual = [head, "main", "master"].map((name) => `refs/heads/${name}`);
		const ref = usual.find((name) => heads.includes(name)) ?? heads[0];
		return ref ? { ref, exists: true } : { ref: `refs/heads/${head || "main"}`, exists: false };
	}

	async #tree(ref: string): Promise<Map<string, TreeRow>> {
		const rows = (await this.#ask(["ls-tree", "-z", "--long", ref])).matchAll(TREE_ROW);
		return new Map(rows.map(([, mode, object = "", size, name = ""]) => [name, { mode, object, size: Number(size) }]));
	}

	async #read<T>(name: string, row: TreeRow | undefined, parse: (text: string | undefined) => T): Promise<T> {
		const path = join(this.#copy, name);
		try {
			if (!row) return parse(undefined);
			if (!row.mode?.startsWith("100")) throw new Error("it is a link or a folder");
			if (row.size > MAX_FILE_BYTES) throw new Error("it is over the limit of 32 MB");
			writeFileSync(path, await this.#run(["cat-file", "blob", row.object]));
			return parse(readAnyEncoding(path));
		} catch (error) {
			const cause = describe(error).replaceAll(path, name).replace(/\.$/, "");
			throw new Error(
				`Could not use ${name} in ${shownUrl(this.url)}: ${cause}. Nothing was changed. Correct it there.`,
			);
		}
	}

	/** Commits these files to the copy's branch, and deletes those that are empty. Git keeps all others as they are. */
	async #commit(ref: string, hasParent: boolean, files: Record<string, string>): Promise<void> {
		const name = (await this.#ask(["config", "--default=", "user.name"])) || "pi-hindsight";
		const email = (await this.#ask(["config", "--default=", "user.email"])) || "pi-hindsight@localhost";
		const identity = ["-c", `user.name=${name}`, "-c", `user.email=${email}`, "var"];
		const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
		const lines = [
			`commit ${ref}`,
			`author ${await this.#ask([...identity, "GIT_AUTHOR_IDENT"])}`,
			`committer ${await this.#ask([...identity, "GIT_COMMITTER_IDENT"])}`,
			data("Sync lessons\n"),
			...(hasParent ? [`from ${ref}^0`] : []),
			...Object.entries(files).map(([file, text]) => (text ? `M 100644 inline ${file}\n${data(text)}` : `D ${file}`)),
		];
		await this.#run(["fast-import", "--quiet"], `${lines.join("\n")}\n`);
	}

	async fetch(): Promise<Fetched> {
		this.close();
		makeFolder(this.#folder);
		// Each copy has a new name, because the git of a killed Pi may still be at work in the last one.
		this.#copy = mkdtempSync(join(this.#folder, "copy-"));
		const options = ["--quiet", "--bare", "--depth=1", "--no-single-branch", "--no-tags", "--no-local", "--template="];
		await git(this.#copy, ["clone", ...options, "--", this.url, "repository"]).catch((error) => {
			throw this.#explain("read", error);
		});
		const { ref, exists } = await this.#branch();
		const tree = exists ? await this.#tree(ref) : new Map<string, TreeRow>();
		const theirs: Sources = {};
		for (const file of SYNCED_FILES) theirs[file] = await this.#read(file, tree.get(file), (text) => text ?? "");
		const ownNames = new Set([...SYNCED_FILES, CLOCK_FILE]);
		return {
			sources: theirs,
			clock: await this.#read(CLOCK_FILE, tree.get(CLOCK_FILE), parseClock),
			others: new Set(tree.keys()).difference(ownNames).size,
			push: async (sources, pushes) => {
				const clock = `${JSON.stringify({ format: FORMAT, pushes }, null, "\t")}\n`;
				await this.#commit(ref, exists, { ...sources, [CLOCK_FILE]: clock });
				try {
					await this.#run(["push", "--quiet", "--no-signed", "--", this.url, `${ref}:${ref}`]);
					return true;
				} catch (error) {
					if (error instanceof GitFailure && OVERTAKEN.test(error.message)) return false;
					throw this.#explain("push to", error);
				}
			},
		};
	}
}
