/**
 * The working tree at the start of a run, to compare with its end. Git writes both as trees, into an index and an object
 * folder of our own. The user's repository is only read, and a commit in between makes no difference.
 */

import { randomUUID } from "node:crypto";
import { existsSync, lstatSync } from "node:fs";
import { cp, rm } from "node:fs/promises";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { ifExists } from "../base/errors.ts";
import { makeFolder, readBytes } from "../base/files.ts";
import { gitEnvironment, runGit } from "../base/git.ts";
import { library } from "../base/package.ts";
import { type Project, repositoryRoot } from "../base/project.ts";
import type { Mask } from "../base/secrets.ts";
import type { Store } from "../store/store.ts";
import { type FileChange, readPatch } from "./changes.ts";

const MAX_UNCOMMITTED = 5000;
const MAX_FILES = 40;
const MAX_FILE_BYTES = 1024 * 1024;
const OPTIONS = ["-c", "core.splitIndex=false", "-c", "core.safecrlf=false", "-c", `core.hooksPath=${devNull}`];
/** Names of files and folders that are generated, or that exist to hold secrets. */
const LEFT_OUT = [
	...["node_modules", "dist", ".next", ".venv", "__pycache__", "*.lock", "*-lock.json", "*-lock.yaml", "go.sum"],
	...["*.min.js", "*.min.css", "*.map", "*.snap", "*.generated.*", ".env", ".env.*", "*.pem", "*.key"],
];
const NUMSTAT_ROW = /([-\d]+)\t([-\d]+)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;
const GENERATED_HEADER = /^\W+.*(?:@generated|\bgenerated\b.*\bdo not (?:edit|modify))/im;

function fields(output: string): string[] {
	return output.split("\0").slice(0, -1);
}

export class TreeSnapshot {
	readonly #root: string;
	readonly #folder: string;
	readonly #env = gitEnvironment();
	/** The tree at the start. */
	readonly taken: Promise<string>;

	constructor(project: Project, store: Store) {
		this.#root = project.root;
		this.#folder = store.cachePath("changes", `${randomUUID()}.tmp`);
		this.taken = this.#prepare(project).then(() => this.#writeTree());
	}

	#git(args: string[], paths: string[] = []): Promise<string> {
		const input = paths.map((path) => `${path}\0`).join("");
		return runGit(["-C", this.#root, "--literal-pathspecs", ...OPTIONS, ...args], this.#env, input);
	}

	async #prepare({ root, inherited }: Project): Promise<void> {
		const [GIT_INDEX_FILE, GIT_OBJECT_DIRECTORY] = [join(this.#folder, "index"), join(this.#folder, "objects")];
		makeFolder(GIT_OBJECT_DIRECTORY);
		if (inherited || !repositoryRoot(root)) {
			await this.#git(["init", "--bare", "--template=", this.#folder]);
			return void Object.assign(this.#env, { GIT_DIR: this.#folder, GIT_WORK_TREE: root });
		}
		const paths = await this.#git(["rev-parse", "--git-path", "index", "--git-path", "objects"]);
		const [index = "", objects] = paths.split("\n").map((path) => resolve(root, path));
		// With a copy of the user's index, and its time, git reads only the files that differ from it.
		if (existsSync(index)) await cp(index, GIT_INDEX_FILE, { preserveTimestamps: true });
		Object.assign(this.#env, { GIT_INDEX_FILE, GIT_OBJECT_DIRECTORY, GIT_ALTERNATE_OBJECT_DIRECTORIES: objects });
	}

	#isSmallFile(path: string): boolean {
		const stats = ifExists(() => lstatSync(join(this.#root, path)));
		return stats?.isFile() === true && stats.size <= MAX_FILE_BYTES;
	}

	async #writeTree(): Promise<string> {
		const excluded = LEFT_OUT.map((name) => `--exclude=${name}`);
		const modified = fields(await this.#git(["ls-files", "-z", "--modified"]));
		const untracked = fields(await this.#git(["ls-files", "-z", "--others", "--exclude-standard", ...excluded]));
		if (untracked.length > MAX_UNCOMMITTED)
			throw new Error(`Over ${MAX_UNCOMMITTED} files are not in git. Commit them, or list them in .gitignore.`);
		const paths = [...modified, ...untracked.filter((path) => this.#isSmallFile(path))];
		await this.#git(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths);
		return (await this.#git(["write-tree"])).trim();
	}

	#saysGenerated(path: string): boolean {
		const start = this.#isSmallFile(path) && readBytes(join(this.#root, path))?.toString("utf8", 0, 300);
		return GENERATED_HEADER.test(start || "");
	}

	/** What has changed since. Binary files, and those that were only renamed, are no change. */
	async changes(mask: Mask): Promise<FileChange[]> {
		const diff = ["diff-tree", "-r", "-M", "--relative", await this.taken, await this.#writeTree()];
		const listed = await this.#git([...diff, "--numstat", "-z"]);
		const isLeftOut = library("picomatch")(LEFT_OUT, { dot: true });
		const changed = [...listed.matchAll(NUMSTAT_ROW)]
			.map(([, added, removed, from, path = ""]) => ({ path, from, size: Number(added) + Number(removed) }))
			.filter(({ path, size }) => size > 0 && !path.split("/").some((name) => isLeftOut(name)));
		const paths = changed.map(({ path }) => path);
		const marks = await this.#git(["check-attr", "-z", "--stdin", "linguist-generated"], paths);
		const values = fields(marks).filter((_, at) => at % 3 === 2);
		const files: FileChange[] = [];
		for (const [at, { path, from = path, size }] of changed.entries()) {
			if (values[at] === "set" || values[at] === "true" || this.#saysGenerated(path)) continue;
			const patch = files.length < MAX_FILES ? await this.#git([...diff, "-p", "-U10", "--", from, path]) : "";
			const isRead = patch !== "" && patch.length <= MAX_FILE_BYTES;
			files.push(isRead ? readPatch(path, patch, mask) : { ...readPatch(path, "", mask), cut: size });
		}
		return files;
	}

	async remove(): Promise<void> {
		await Promise.allSettled([this.taken]);
		await rm(this.#folder, { recursive: true, force: true });
	}
}
