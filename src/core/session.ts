import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { describe } from "../base/errors.ts";
import { fileVersion } from "../base/files.ts";
import { identifyProject, type Project } from "../base/project.ts";
import { maskSecrets } from "../base/secrets.ts";
import { DEFAULTS, loadSettings, type Settings, settingsPath } from "../base/settings.ts";
import { printable } from "../base/strings.ts";
import { SenseKeeper } from "../meaning/plugin.ts";
import type { Notekeeper } from "../notebooks/notekeeper.ts";
import { Catalog } from "../recall/catalog.ts";
import type { Choice } from "../recall/choose.ts";
import type { Similarities } from "../recall/fusion.ts";
import { Dispatcher } from "../review/parent/dispatcher.ts";
import { ReviewQueue } from "../review/queue.ts";
import { Store } from "../store/store.ts";
import type { Host } from "./core.ts";
import { lastMark } from "./marks.ts";
import { isOff, parseMode, resolveSwitches, type Switches, type SwitchInputs } from "./switches.ts";

/** Everything that we know about one Pi session. */
export class Session {
	readonly host: Host;
	readonly pi: ExtensionAPI;
	readonly store: Store;
	readonly desk: ReviewQueue;
	readonly dispatcher: Dispatcher;
	readonly sense: SenseKeeper;
	/** The latest one. It throws once the session has been replaced, which `closed` tells. */
	ctx: ExtensionContext;
	leaving = false;
	closed = false;
	paused: boolean;
	settings: Settings = DEFAULTS;
	settingsProblems: string[] = [];
	catalog!: Catalog;
	/** The entries that the session had when this runtime began. */
	readonly inherited: ReadonlySet<string>;
	/** AGENTS.md and the like, as Pi last loaded them. */
	instructions = "";
	/** The ids in the list that the user saw last. */
	rows?: string[];
	lastInjection?: { prompt: string; choices: Choice[]; text: string; later: string[] };
	/** What the footer shows. */
	status?: string;
	/** There once a notebook has been open. */
	notekeeper?: Notekeeper;
	#settingsVersion?: string;
	readonly #warned = new Set<string>();

	constructor(host: Host, ctx: ExtensionContext, folder: string) {
		this.host = host;
		this.pi = host.pi;
		this.ctx = ctx;
		this.store = new Store(folder);
		this.desk = new ReviewQueue(this.store);
		this.dispatcher = new Dispatcher(this);
		this.sense = new SenseKeeper(this.store, {
			mayWrite: () => !this.closed && this.switches.write,
			warn: (message) => this.warn(message),
		});
		const entries = ctx.sessionManager.getEntries();
		this.inherited = new Set(entries.map((entry) => entry.id));
		this.paused = lastMark(entries, "hindsight-pause")?.paused ?? false;
		this.refresh();
	}

	get id(): string {
		return this.ctx.sessionManager.getSessionId();
	}

	/** For a fork, when it was forked. */
	get began(): number {
		return Date.parse(this.ctx.sessionManager.getHeader()?.timestamp ?? "") || 0;
	}

	get project(): Project {
		return this.catalog.project;
	}

	get situation(): SwitchInputs {
		const unattended = this.host.isSubagent || !this.ctx.sessionManager.getSessionFile();
		return { mode: this.host.mode, settings: this.settings, project: this.project, paused: this.paused, unattended };
	}

	get switches(): Switches {
		return resolveSwitches(this.situation);
	}

	/** Takes up a change to config.json. */
	refresh(): void {
		let version: string;
		try {
			version = fileVersion(settingsPath(this.store.folder));
		} catch (error) {
			version = describe(error);
		}
		if (version === this.#settingsVersion) return;
		this.#settingsVersion = version;
		const scopeBefore = this.catalog && this.settings.projectScope;
		({ settings: this.settings, problems: this.settingsProblems } = loadSettings(this.store.folder));
		if (this.settings.projectScope !== scopeBefore) {
			this.catalog = new Catalog(this.store, identifyProject(this.ctx.cwd, this.settings.projectScope));
		}
	}

	/** How near a text is in meaning to each entry here. Nothing where that is off, failing or slow. */
	async similarities(text: string): Promise<Similarities | undefined> {
		return (await this.sense.get(this.settings))?.similarities(text, this.catalog.entries());
	}

	problems(): string[] {
		const mode = process.env.PI_HINDSIGHT;
		const unknown = parseMode(mode)
			? []
			: [`PI_HINDSIGHT is "${mode}", so nothing is written. Set it to on, read or off.`];
		return [...unknown, ...this.settingsProblems, ...(isOff(this.situation) ? [] : this.store.problems())];
	}

	/** Throws, naming the switch, unless the store may be changed. */
	requireWritable(): void {
		if (this.switches.write) return;
		if (this.host.mode !== "on")
			throw new Error(`Nothing is saved while PI_HINDSIGHT is ${this.host.mode}. Start Pi without it.`);
		if (isOff(this.situation)) throw new Error("Hindsight is off in this project. Turn it on with /hindsight on.");
		throw new Error("Hindsight is paused in this session, so nothing is saved. Go on with /hindsight resume.");
	}

	/** Each warning is given once a session. */
	warn(message: string): void {
		// One full disk fails many jobs, whose messages differ only in the job's name.
		const kind = message.replace(/\d{13}-[\w.-]+/g, "");
		if (this.#warned.has(kind)) return;
		this.#warned.add(kind);
		const text = `hindsight: ${printable(maskSecrets(message))}`;
		try {
			if (!this.closed && this.ctx.hasUI) this.ctx.ui.notify(text, "warning");
			else console.error(text);
		} catch {
			// A program that embeds Pi can dispose of a session with no shutdown event, and `ctx` then throws.
			this.closed = true;
			console.error(text);
		}
	}

	/** For work that no event of Pi's is waiting on, where an error would otherwise end the process. */
	async inBackground(work: () => unknown): Promise<void> {
		try {
			if (!this.closed) await work();
		} catch (error) {
			if (!this.closed) this.warn(describe(error));
		}
	}
}
