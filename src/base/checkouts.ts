/** What this machine remembers of each clone, since git forgets a remote's old URL and a removed worktree at once. */

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Repository, RepositoryNames } from "./project.ts";
import { type GitAnswer, type GitRemote, shortName } from "./remotes.ts";

const MAX_WORKTREES = 200;

export interface Checkout {
	name: string;
	mainRoot: string;
	/** Stays the same when the clone is moved, and differs for a new clone in its place. */
	birth: string;
	/** Every name that it has had. */
	names: string[];
	/** Former names that may be another project's: a template's, or those of a clone that stood here before. */
	doubted: string[];
	/** The folders that it was moved from. */
	left: string[];
	worktrees: string[];
	git?: GitAnswer;
}

function birthOf({ gitFolder }: Repository): string {
	const stats = statSync(join(gitFolder, "refs"), { throwIfNoEntry: false });
	return stats?.birthtimeMs ? `${stats.ino}:${stats.birthtimeMs}` : "";
}

/** `lastName` keeps the choice among several remotes steady where there is no `origin`. */
function namesByRemotes({ root, mainRoot }: Repository, remotes: GitRemote[], lastName?: string): RepositoryNames {
	const origin = remotes.find(({ label }) => label === "origin");
	// Unrelated repositories can share an `upstream`, so new lessons are never filed under it.
	const candidates = remotes.filter(({ label }) => label !== "upstream");
	const chosen = origin ?? candidates.find(({ names }) => names[0] === lastName) ?? candidates[0];
	const own = chosen?.names ?? [mainRoot];
	const isFork = (names: string[]): boolean =>
		chosen !== undefined && shortName(names[0] ?? "") === shortName(own[0] ?? "");
	// Release 1.0 filed lessons under the first remote where there was no `origin`.
	const same = remotes.filter((remote) => isFork(remote.names) || remote === (origin ?? remotes[0]));
	return {
		own,
		same: [...same.flatMap(({ names }) => names), mainRoot, root],
		others: remotes.filter((remote) => !same.includes(remote)).flatMap(({ names }) => names),
	};
}

/** The record of this clone, also if it was moved. That of a clone that stood here before counts if the remote is the same. */
function findCheckout(repository: Repository, remotes: GitRemote[], all: readonly Checkout[]): Checkout | undefined {
	const birth = birthOf(repository);
	const here = all.find(({ mainRoot }) => mainRoot === repository.mainRoot);
	if (here?.birth === birth) return here;
	if (here && namesByRemotes(repository, remotes, here.name).own.includes(here.name)) return here;
	return all.find((other) => birth !== "" && other.birth === birth && !existsSync(other.mainRoot));
}

function without(names: readonly string[], others: readonly string[]): string[] {
	return [...new Set(names)].filter((name) => !others.includes(name));
}

/** The clone's record as it was and as it should be now, and all the names that it has by its remotes and its past. */
export function identifyCheckout(
	repository: Repository,
	git: GitAnswer,
	all: readonly Checkout[],
): { last?: Checkout; checkout: Checkout; names: RepositoryNames } {
	const last = findCheckout(repository, git.remotes, all);
	const { own, same, others } = namesByRemotes(repository, git.remotes, last?.name);
	const { mainRoot, root } = repository;
	const [name = mainRoot] = own;
	const otherProjects = all.filter((other) => other !== last && other.name !== name);
	// An old name that is now a second remote, and that another project has had too, looks like a shared template.
	const mayBeTemplate = (old: string): boolean =>
		others.includes(old) &&
		shortName(old) !== shortName(name) &&
		otherProjects.some((other) => [...other.names, ...other.doubted].includes(old));
	// This is decided once, when the name changes. Otherwise cloning the old URL later would cost this clone its lessons.
	const templates = last && last.name !== name ? last.names.filter(mayBeTemplate) : [];
	// A new repository in an old one's folder may or may not be the same project, so the old names are only offered.
	const replaced = last ? undefined : all.find((other) => other.mainRoot === mainRoot);
	const doubted = without([...((last ?? replaced)?.doubted ?? []), ...templates, ...(replaced?.names ?? [])], own);
	const moved = last && last.mainRoot !== mainRoot ? [last.mainRoot] : [];
	const checkout = {
		git,
		name,
		mainRoot,
		birth: birthOf(repository),
		names: without([...(last?.names ?? []), ...moved, ...own], doubted),
		doubted,
		left: without([...(last?.left ?? []), ...moved], [mainRoot]),
		worktrees: without([...(last?.worktrees ?? []), root], [mainRoot]).slice(-MAX_WORKTREES),
	};
	const otherClones = all.filter((other) => other !== last && other.name === name);
	// A folder that the clone has left may be another project's by now.
	const taken = [checkout, ...otherClones].flatMap(({ left }) => left).filter((folder) => existsSync(folder));
	const past = [checkout, ...otherClones].flatMap(({ names }) => names);
	const names = {
		own,
		same: [...same, ...without(past, taken)],
		others: [...others, ...doubted, ...taken],
	};
	return { last, checkout, names };
}
