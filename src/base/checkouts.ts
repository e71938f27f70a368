/** What this machine remembers of each clone, since git forgets a remote's old URL and a removed worktree at once. */

import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Background, Repository, RepositoryNames } from "./project.ts";
import { nameRepository } from "./project.ts";
import { shortName } from "./remotes.ts";

const MAX_WORKTREES = 200;

export interface Checkout extends Background {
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
	/** The state of git's and ssh's settings when the remotes were last resolved. */
	resolvedAt?: string;
}

function birthOf({ gitFolder }: Repository): string {
	const stats = statSync(join(gitFolder, "refs"), { throwIfNoEntry: false });
	return stats?.birthtimeMs ? `${stats.ino}:${stats.birthtimeMs}` : "";
}

/** The record of this clone, also if it was moved. That of a clone that stood here before counts if the remote is the same. */
export function findCheckout(repository: Repository, all: readonly Checkout[]): Checkout | undefined {
	const birth = birthOf(repository);
	const here = all.find(({ mainRoot }) => mainRoot === repository.mainRoot);
	if (here && (here.birth === birth || nameRepository(repository, here).own.includes(here.name))) return here;
	return all.find((other) => birth !== "" && other.birth === birth && !existsSync(other.mainRoot));
}

function without(names: readonly string[], others: readonly string[]): string[] {
	return [...new Set(names)].filter((name) => !others.includes(name));
}

/** The clone's record as it should be now, and all the names that it has by its files and by its past. */
export function recallCheckout(
	repository: Repository,
	all: readonly Checkout[],
): { checkout: Checkout; names: RepositoryNames } {
	const last = findCheckout(repository, all);
	const { own, same, others } = nameRepository(repository, last);
	const { mainRoot, root } = repository;
	const [name = mainRoot] = own;
	const strangers = all.filter((other) => other !== last && other.name !== name);
	const mayBeTemplate = (old: string): boolean =>
		others.includes(old) &&
		shortName(old) !== shortName(name) &&
		strangers.some((other) => [...other.names, ...other.doubted].includes(old));
	// The doubt is raised only as the name changes, so a clone made later takes nothing away.
	const raised = last && last.name !== name ? last.names.filter(mayBeTemplate) : [];
	// A new repository in the same folder may be the old one begun afresh.
	const replaced = last ? undefined : all.find((other) => other.mainRoot === mainRoot);
	const doubted = without([...((last ?? replaced)?.doubted ?? []), ...raised, ...(replaced?.names ?? [])], own);
	const moved = last && last.mainRoot !== mainRoot ? [last.mainRoot] : [];
	const checkout = {
		...last,
		name,
		mainRoot,
		birth: birthOf(repository),
		names: without([...(last?.names ?? []), ...moved, ...own], doubted),
		doubted,
		left: without([...(last?.left ?? []), ...moved], [mainRoot]),
		worktrees: without([...(last?.worktrees ?? []), root], [mainRoot]).slice(-MAX_WORKTREES),
	};
	const kin = all.filter((other) => other !== last && other.name === name);
	// A folder that the clone has left may be another project's by now.
	const taken = [checkout, ...kin].flatMap(({ left }) => left).filter((folder) => existsSync(folder));
	const past = [checkout, ...kin].flatMap(({ names }) => names);
	const names = {
		own,
		same: [...same, ...without(past, taken)],
		others: [...others, ...doubted, ...taken],
	};
	return { checkout, names };
}
