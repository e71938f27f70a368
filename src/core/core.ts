/** What the user's Pi and a forked reviewer both have: the store, the settings, this project's lessons, and search. */

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { cachedUntilChanged } from "../base/files.ts";
import { lazily } from "../base/package.ts";
import { expandHome } from "../base/paths.ts";
import type { Period } from "../base/period.ts";
import type { Project } from "../base/project.ts";
import { type LoadedSettings, loadSettings, type Settings, settingsPath } from "../base/settings.ts";
import { Instructions } from "../instructions/instructions.ts";
import type { LearningContext } from "../learn/context.ts";
import { Catalog } from "../recall/catalog.ts";
import type { Similarities } from "../recall/fusion.ts";
import type { Entry } from "../store/entry.ts";
import { Store } from "../store/store.ts";
import { Projects } from "./projects.ts";
import { isDisabled } from "./switches.ts";

const NEAR_LESSONS = 3;

export interface PastSearch {
	/** Words, or the reference of an excerpt. With none, the search lists what was done. */
	query: string;
	period?: Period;
	allProjects: boolean;
	limit: number;
	signal?: AbortSignal;
	onProgress?(message: string): void;
}

export interface PastAnswer {
	found: number;
	text: string;
	/** Sentences about what was left out. */
	remarks: string[];
}

/** Recall by meaning, which is implemented in meaning/. */
export interface Meaning {
	/** How near a text is to each of this project's lessons. */
	similarities(text: string): Promise<Similarities | undefined>;
	/** Loads the model and embeds new lessons, without anyone waiting. */
	warmUp(): Promise<void>;
	close(): void;
}

function storeFolder(): string {
	const chosen = process.env.PI_HINDSIGHT_DIR?.trim();
	return chosen ? resolve(expandHome(chosen)) : join(getAgentDir(), "extensions", "hindsight");
}

export abstract class Core {
	readonly store: Store = new Store(storeFolder());
	readonly projects: Projects = new Projects(this.store, (message) => this.warn(message));
	readonly instructions: Instructions = new Instructions(this);
	/** These two are set where the features are wired together, because their folders import this one. */
	meaning?: Meaning;
	notes?: { search(query: string, limit: number): string[] };
	readonly #loadSettings = cachedUntilChanged(settingsPath(this.store.folder), () => loadSettings(this.store.folder));
	#config?: LoadedSettings;
	#catalog?: Catalog;

	protected abstract identifyProject(): Project;
	abstract get mayWrite(): boolean;
	abstract warn(message: string): void;

	get settings(): Settings {
		return (this.#config ?? this.reloadSettings()).settings;
	}

	get settingsProblems(): string[] {
		return (this.#config ?? this.reloadSettings()).problems;
	}

	get settingsUnreadable(): boolean {
		return (this.#config ?? this.reloadSettings()).unreadable ?? false;
	}

	/** The lessons that apply in this project. */
	get catalog(): Catalog {
		this.#catalog ??= new Catalog(this.store, this.identifyProject());
		return this.#catalog;
	}

	get project(): Project {
		return this.catalog.project;
	}

	/** The project that a Pi started in this folder would have. */
	projectAt(folder: string): Project {
		return this.projects.at(folder, this.settings);
	}

	/** Takes up a change of the remotes or of the links. A project whose worktree was removed under it stays what it was. */
	reidentify(): void {
		const { root, cwd = root } = this.project;
		if (!existsSync(cwd)) return;
		const project = this.identifyProject();
		if (!isDeepStrictEqual(project, this.project)) this.#catalog = new Catalog(this.store, project);
	}

	/** Reads config.json again if it has changed. */
	reloadSettings(): LoadedSettings {
		const scopeBefore = this.#config?.settings.projectScope;
		this.#config = this.#loadSettings();
		if (this.#config.settings.projectScope !== scopeBefore) this.#catalog = undefined;
		return this.#config;
	}

	/** Undefined where recall by meaning is off, failing or slow. */
	async similarities(text: string): Promise<Similarities | undefined> {
		return this.meaning?.similarities(text);
	}

	/** A search made on purpose. A store file that cannot be read is an error here, not an empty result. */
	async search(query: string, limit: number): Promise<Entry[]> {
		this.store.live();
		const { search } = await lazily(() => import("../recall/choose.ts"));
		return search(this.catalog, query, limit, await this.similarities(query));
	}

	learningContext(particulars: Omit<LearningContext, "store" | "project" | "approval">): LearningContext {
		const { store, project, settings } = this;
		const near = async (summary: string): Promise<Entry[]> => {
			const { matchEntries } = await lazily(() => import("../recall/fusion.ts"));
			const matches = matchEntries(this.catalog, summary, NEAR_LESSONS, await this.similarities(summary));
			return matches
				.filter((match) => match.relevance >= 1)
				.slice(0, NEAR_LESSONS)
				.map((match) => match.item);
		};
		const projectAt = (folder: string): Project | undefined => {
			const other = this.projectAt(folder);
			return isDisabled(other, settings) ? undefined : other;
		};
		const { approval, projectScope } = settings;
		return { store, project, approval, near, ...(projectScope === "repository" && { projectAt }), ...particulars };
	}

	close(): void {
		this.meaning?.close();
	}
}
