/** Names a folder's project from git's files, from what this machine remembers, and from the user's links. */

import { homedir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Checkout } from "../base/checkouts.ts";
import { findCheckout, recallCheckout } from "../base/checkouts.ts";
import { describe } from "../base/errors.ts";
import { fileVersion, readJson, readText, replaceFile } from "../base/files.ts";
import { lazily } from "../base/package.ts";
import type { Project, Repository } from "../base/project.ts";
import { findRepository, identifyProject, ownNames } from "../base/project.ts";
import type { Settings } from "../base/settings.ts";
import { localDay } from "../base/time.ts";
import type { Link } from "../store/links.ts";
import { LINKS_FILE, linkedNames, parseLinks, partners } from "../store/links.ts";
import type { Store } from "../store/store.ts";
import { isDisabled } from "./switches.ts";

const MAX_CHECKOUTS = 500;
const USER_SETTINGS = [".gitconfig", ".config/git/config", ".ssh/config"];

/** A list that is read again when its file changes. A file that cannot be read gives an empty list and a problem. */
class ListFile<Item> {
	readonly path: string;
	readonly #parse: (path: string) => { items: Item[]; problem?: string };
	#last?: { version: string; items: Item[]; problem?: string };

	constructor(path: string, parse: (path: string) => { items: Item[]; problem?: string }) {
		this.path = path;
		this.#parse = parse;
	}

	read(): { items: Item[]; problem?: string } {
		try {
			const version = fileVersion(this.path);
			if (this.#last?.version !== version) this.#last = { version, ...this.#parse(this.path) };
			return this.#last;
		} catch (error) {
			return { items: [], problem: describe(error) };
		}
	}
}

function readLinks(path: string): { items: Link[]; problem?: string } {
	const { links, faulty } = parseLinks(readText(path) ?? "");
	const problem = `${path}:${faulty[0]} does not have two names, and is ignored. Write it like "- link: github.com/me/app | github.com/acme/app".`;
	return { items: links, problem: faulty.length > 0 ? problem : undefined };
}

function readCheckouts(path: string): { items: Checkout[] } {
	const items = readJson<Checkout[]>(path) ?? [];
	if (!Array.isArray(items) || !items.every((item) => item?.names && item.doubted && item.left && item.worktrees))
		throw new Error(`${path} is damaged. Delete it.`);
	return { items };
}

/** The day is part of it because settings can include other files, which are not watched. */
function settingsVersion({ gitFolder }: Repository): string {
	const files = [join(gitFolder, "config"), ...USER_SETTINGS.map((file) => join(homedir(), file))];
	return [localDay(), ...files.map(fileVersion)].join(" ");
}

export class Projects {
	readonly #store: Store;
	readonly #warn: (message: string) => void;
	readonly #links: ListFile<Link>;
	readonly #checkouts: ListFile<Checkout>;
	/** This Pi's own clone. It is ahead of the file where that may not or cannot be written. */
	#current?: Checkout;

	constructor(store: Store, warn: (message: string) => void) {
		this.#store = store;
		this.#warn = warn;
		this.#links = new ListFile(store.path(LINKS_FILE), readLinks);
		this.#checkouts = new ListFile(store.statePath("checkouts.json"), readCheckouts);
	}

	get links(): readonly Link[] {
		return this.#links.read().items;
	}

	get checkouts(): readonly Checkout[] {
		const [current, { items }] = [this.#current, this.#checkouts.read()];
		return current ? [...items.filter(({ mainRoot }) => mainRoot !== current.mainRoot), current] : items;
	}

	problems(): string[] {
		return [this.#links, this.#checkouts].flatMap((file) => file.read().problem ?? []);
	}

	/** `links` is for trying out a change before it is made. */
	at(folder: string, settings: Settings, links: readonly Link[] = this.links): Project {
		const found = identifyProject(
			folder,
			settings.projectScope,
			(repository) => recallCheckout(repository, this.checkouts).names,
		);
		const own = ownNames(found);
		const apart = partners(links, "apart", own).filter((name) => name !== found.name);
		const inherited = found.inherited?.names.filter((name) => !apart.includes(name)) ?? [];
		// In doubt a project stays off, so a name that is switched off counts even if it may be another project's.
		const before = this.checkouts.find(({ mainRoot }) => mainRoot === found.root)?.names ?? [];
		const doubtful = [...(found.related ?? []), ...before, found.cwd ?? found.root].filter(
			(name) => !apart.includes(name),
		);
		const off = [...found.names, ...doubtful].filter((name) => isDisabled({ names: [name] }, settings));
		const names = [...new Set([...linkedNames(links, own, apart), ...inherited, ...off])];
		const related = [...new Set(found.related)].filter((name) => !names.includes(name) && !apart.includes(name));
		return { ...found, names, related };
	}

	/** Undefined for a plain folder. */
	#repositoryOf(project: Project): Repository | undefined {
		const repository = findRepository(project.root);
		return repository?.root === (project.inherited?.root ?? project.root) ? repository : undefined;
	}

	/** Saves what is known of this project's clone. Another Pi's write can undo it, so it is repeated at every prompt. */
	remember(project: Project): void {
		const repository = this.#repositoryOf(project);
		if (!repository) return;
		const last = findCheckout(repository, this.checkouts);
		const { checkout } = recallCheckout(repository, this.checkouts);
		this.#current = checkout;
		const { items, problem } = this.#checkouts.read();
		if (problem || items.some((item) => isDeepStrictEqual(item, checkout))) return;
		const others = items.filter(({ mainRoot }) => mainRoot !== checkout.mainRoot && mainRoot !== last?.mainRoot);
		try {
			this.#store.create();
			replaceFile(this.#checkouts.path, JSON.stringify([...others, checkout].slice(-MAX_CHECKOUTS)));
		} catch (error) {
			this.#warn(describe(error));
		}
	}

	/** Starts git, unless nothing has changed since it was last asked. */
	async resolve(project: Project): Promise<void> {
		const repository = this.#repositoryOf(project);
		if (!repository?.remotes.length) return;
		const { checkout } = recallCheckout(repository, this.checkouts);
		const resolvedAt = settingsVersion(repository);
		if (checkout.resolvedAt === resolvedAt) return;
		this.#current = { ...checkout, resolvedAt };
		try {
			const { resolveRemotes } = await lazily(() => import("../base/resolve-remotes.ts"));
			const resolved = await resolveRemotes(repository);
			this.#current = { ...this.#current, resolved };
		} catch (error) {
			this.#warn(describe(error));
		}
	}
}
