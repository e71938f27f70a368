/** Names a folder's project from git's remotes, from what this machine remembers, and from the user's links. */

import { isDeepStrictEqual } from "node:util";
import { type Checkout, identifyCheckout } from "../base/checkouts.ts";
import { describe } from "../base/errors.ts";
import { cachedUntilChanged, readJson, readText, replaceFile } from "../base/files.ts";
import { findRepository, identifyProject, ownNames, type Project, type Repository } from "../base/project.ts";
import { askForRemotes, type GitAnswer, versionOf } from "../base/remotes.ts";
import type { Settings } from "../base/settings.ts";
import { localDay } from "../base/time.ts";
import { LINKS_FILE, type Link, linkedNames, parseLinks, partners } from "../store/links.ts";
import type { Store } from "../store/store.ts";
import { isDisabled } from "./switches.ts";

const CHECKOUTS_FILE = "checkouts.json";
const MAX_CHECKOUTS = 500;

interface List<Item> {
	items: Item[];
	problem?: string;
}

/** Reads the file again only when it has changed. One that cannot be read gives an empty list and a problem. */
function listIn<Item>(path: string, parse: (path: string) => List<Item>): () => List<Item> {
	return cachedUntilChanged(path, () => {
		try {
			return parse(path);
		} catch (error) {
			return { items: [], problem: describe(error) };
		}
	});
}

function readLinks(path: string): List<Link> {
	const { links, faulty } = parseLinks(readText(path) ?? "");
	const problem = `${path}:${faulty[0]} does not have two names, and is ignored. Write it like "- link: github.com/me/app | github.com/acme/app".`;
	return { items: links, problem: faulty.length > 0 ? problem : undefined };
}

function readCheckouts(path: string): List<Checkout> {
	const items = readJson<Checkout[]>(path) ?? [];
	if (!Array.isArray(items) || !items.every((item) => item?.names && item.doubted && item.left && item.worktrees))
		throw new Error(`${path} is damaged. Delete it.`);
	return { items };
}

export class Projects {
	readonly #store: Store;
	readonly #warn: (message: string) => void;
	readonly #links: () => List<Link>;
	readonly #checkouts: () => List<Checkout>;
	/** By git folder, what git has said to this Pi. */
	readonly #answers = new Map<string, GitAnswer>();
	/** The record of this Pi's own clone, which holds even if the file cannot be written. */
	#current?: Checkout;

	constructor(store: Store, warn: (message: string) => void) {
		this.#store = store;
		this.#warn = warn;
		this.#links = listIn(store.path(LINKS_FILE), readLinks);
		this.#checkouts = listIn(store.statePath(CHECKOUTS_FILE), readCheckouts);
	}

	get links(): readonly Link[] {
		return this.#links().items;
	}

	get checkouts(): readonly Checkout[] {
		const [current, { items }] = [this.#current, this.#checkouts()];
		return current ? [...items.filter(({ mainRoot }) => mainRoot !== current.mainRoot), current] : items;
	}

	problems(): string[] {
		return [this.#links, this.#checkouts].flatMap((read) => read().problem ?? []);
	}

	/** Starts git only if its settings have changed since its last answer, or if that answer is not from `day`. */
	#identify(repository: Repository, day?: string): ReturnType<typeof identifyCheckout> {
		const { gitFolder, mainRoot } = repository;
		const { checkouts } = this;
		const saved = checkouts.find((other) => other.mainRoot === mainRoot)?.git;
		// If git failed for an earlier Pi, this one tries again.
		let answer = this.#answers.get(gitFolder) ?? (saved?.day ? saved : undefined);
		if (!answer || answer.version !== versionOf(answer.files) || (day && answer.day !== day)) {
			answer = askForRemotes(gitFolder, (answer ?? saved)?.remotes ?? [], this.#warn);
			this.#answers.set(gitFolder, answer);
		}
		return identifyCheckout(repository, answer, checkouts);
	}

	/** `links` is for trying out a change before it is made. */
	at(folder: string, settings: Settings, links: readonly Link[] = this.links): Project {
		const found = identifyProject(folder, settings.projectScope, (repository) => this.#identify(repository).names);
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
		const { last, checkout } = this.#identify(repository);
		this.#current = checkout;
		const { items, problem } = this.#checkouts();
		if (problem || items.some((item) => isDeepStrictEqual(item, checkout))) return;
		const others = items.filter(({ mainRoot }) => mainRoot !== checkout.mainRoot && mainRoot !== last?.mainRoot);
		try {
			this.#store.create();
			replaceFile(this.#store.statePath(CHECKOUTS_FILE), JSON.stringify([...others, checkout].slice(-MAX_CHECKOUTS)));
		} catch (error) {
			this.#warn(describe(error));
		}
	}

	/** Asks git again once a day, because the files that ssh's settings include are not watched. */
	resolve(project: Project): void {
		const repository = this.#repositoryOf(project);
		if (repository) this.#identify(repository, localDay());
	}
}
