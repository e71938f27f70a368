/** The core in the user's Pi: it adds Pi's context and the switches. Pi makes a new one for every session. */

import type { ExtensionAPI, ExtensionContext, ExtensionHandler, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { describe } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { mayBeMisfiled } from "../recall/cited.ts";
import type { Origin } from "../store/history.ts";
import { nameCommands } from "./command-names.ts";
import { Core } from "./core.ts";
import { lastMark, mark } from "./marks.ts";
import { watchForSubagent } from "./subagent.ts";
import { isOff, type Mode, parseMode, resolveSwitches, type Switches } from "./switches.ts";

const IDLE_MS = 500;

export class Session extends Core {
	readonly pi: ExtensionAPI;
	/** Whoever sets an unknown value wants less than the default, so it counts as `read`. */
	readonly mode: Mode = parseMode(process.env.PI_HINDSIGHT) ?? "read";
	/** `jobFields` is what the notebooks store in a review job. `mayAsk` says whether the user can be asked now. */
	declare notes?: Core["notes"] & { jobFields(mayAsk: boolean): Promise<object> };
	readonly #isSubagent: () => boolean;
	readonly #warned = new Set<string>();
	readonly #toolNames = new Map<string, string>();
	#ctx?: ExtensionContext;
	#paused?: boolean;
	#closed = false;
	#resolving?: Promise<void>;
	#hasRefiled = false;

	constructor(pi: ExtensionAPI) {
		super();
		this.pi = pi;
		this.#isSubagent = watchForSubagent(pi);
		this.on("before_agent_start", (event) => this.instructions.take(event.systemPromptOptions));
		if (this.mode !== "off") this.#resolveProjectWhenIdle();
	}

	/** Every hook, tool and command passes on the context that Pi gave it. */
	bind(ctx: ExtensionContext): this {
		this.#ctx = ctx;
		return this;
	}

	/** As Pi's `on`, but a fault of ours is one clear warning, and Pi goes on. */
	readonly on = ((event: "input", handler: ExtensionHandler<unknown>) =>
		this.pi.on(event, async (given, ctx) => {
			try {
				this.bind(ctx);
				return await handler(given, ctx);
			} catch (error) {
				return this.warn(describe(error));
			}
		})) as ExtensionAPI["on"];

	/** Its members throw once Pi has replaced the session, so late work checks `closed` first. */
	get ctx(): ExtensionContext {
		if (!this.#ctx) throw new Error("Pi has not started the session yet.");
		return this.#ctx;
	}

	get isBound(): boolean {
		return this.#ctx !== undefined;
	}

	get closed(): boolean {
		return this.#closed;
	}

	get id(): string {
		return this.ctx.sessionManager.getSessionId();
	}

	/** When the session was created or forked. */
	get began(): number {
		return Date.parse(this.ctx.sessionManager.getHeader()?.timestamp ?? "") || 0;
	}

	get paused(): boolean {
		this.#paused ??= lastMark(this.ctx.sessionManager.getEntries(), "hindsight-pause")?.paused ?? false;
		return this.#paused;
	}

	setPaused(paused: boolean): void {
		this.#paused = paused;
		mark(this.pi, "hindsight-pause", { paused });
	}

	get isSubagent(): boolean {
		return this.#isSubagent();
	}

	/** A subagent, whose "user" is a model, or a run that the user asked to leave no trace. */
	get unattended(): boolean {
		return this.isSubagent || !this.ctx.sessionManager.getSessionFile();
	}

	get switches(): Switches {
		return resolveSwitches(this);
	}

	get mayWrite(): boolean {
		return !this.#closed && this.switches.write;
	}

	protected identifyProject(): Project {
		return this.projectAt(this.ctx.cwd);
	}

	/** Git is asked once the UI is up or the model has begun to answer, so neither start-up nor a prompt waits for it. */
	#resolveProjectWhenIdle(): void {
		const start = (): void => void this.resolveProject();
		this.on("session_start", () => {
			if (this.ctx.hasUI) setTimeout(start, IDLE_MS).unref();
		});
		let hasAnswered = false;
		this.on("agent_start", () => {
			hasAnswered = false;
		});
		this.on("message_start", ({ message }) => {
			if (message.role !== "assistant" || hasAnswered) return;
			hasAnswered = true;
			start();
		});
	}

	/** Has git resolve the remotes if they have changed, then says where lessons may be waiting under another name. */
	resolveProject(): Promise<void> {
		this.#resolving ??= this.inBackground(async () => {
			await this.projects.resolve(this.project);
			if (this.#closed) return;
			this.#takeUpProject();
			if (isOff(this) || this.isSubagent || !this.store.isReadable()) return;
			const { offerToLink } = await lazily(() => import("./other-names.ts"));
			const offer = offerToLink(this);
			if (offer) this.warn(offer);
		}).finally(() => {
			this.#resolving = undefined;
		});
		return this.#resolving;
	}

	/** The names are saved for a project that is off too, because they are what keeps it off after a rename. */
	#takeUpProject(): void {
		this.reidentify();
		if (this.mode === "on") this.projects.remember(this.project);
	}

	/** Once a session, corrects the lessons whose paths were stored as Pi's tools took them. */
	async #refileLessons(): Promise<void> {
		if (this.#hasRefiled || !this.store.isReadable()) return;
		this.#hasRefiled = true;
		const suspects = this.store.live().filter(mayBeMisfiled(this));
		if (suspects.length === 0) return;
		const { refile } = await lazily(() => import("./refiling.ts"));
		const notice = await refile(suspects, this, this.ctx.sessionManager);
		if (notice) this.warn(notice);
	}

	/** Takes up changes to the settings, and reports whatever is wrong with them or with the store. */
	async refresh(): Promise<void> {
		this.reloadSettings();
		this.#takeUpProject();
		if (this.mayWrite) for (const notice of await this.store.convertLegacyEncodings()) this.warn(notice);
		if (this.mayWrite) await this.inBackground(() => this.#refileLessons());
		const mode = process.env.PI_HINDSIGHT;
		if (!parseMode(mode)) this.warn(`PI_HINDSIGHT is "${mode}", so nothing is written. Set it to on, read or off.`);
		// Without a UI, a malformed check is reported at the first call that it could hold.
		if (this.ctx.hasUI && !isOff(this)) this.instructions.comments();
		const problems = isOff(this) ? [] : [...this.store.problems(), ...this.projects.problems()];
		for (const problem of [...this.settingsProblems, ...problems]) this.warn(problem);
	}

	/** Two tools of one name would stop Pi or hide one of them, so ours gives way and takes a prefix. */
	addTool(tool: ToolDefinition): void {
		const isTaken = this.pi.getAllTools().some(({ name }) => name === tool.name);
		const name = isTaken ? `hindsight_${tool.name}` : tool.name;
		this.#toolNames.set(tool.name, name);
		const execute: ToolDefinition["execute"] = (...call) =>
			tool.execute(...call).catch((cause) => Promise.reject(new Error(this.named(describe(cause)), { cause })));
		this.pi.registerTool({ ...tool, name, execute });
	}

	/** The names under which our tools were registered. */
	get toolNames(): string[] {
		return [...this.#toolNames.values()];
	}

	toolName(usual: string): string {
		return this.#toolNames.get(usual) ?? usual;
	}

	/** The origin of a change that the user asks for here. */
	get origin(): Origin {
		return { session: this.id, project: this.project.name };
	}

	/** Throws, naming the switch, unless the store may be changed. */
	requireWritable(): void {
		if (this.switches.write) return;
		if (this.mode !== "on")
			throw new Error(`Nothing is saved while PI_HINDSIGHT is ${this.mode}. Start Pi without it.`);
		if (this.settingsUnreadable)
			throw new Error("Nothing is saved while config.json cannot be read. Correct it first.");
		if (isOff(this)) throw new Error("Hindsight is off in this project. Turn it on with /hindsight on.");
		throw new Error("Hindsight is paused in this session, so nothing is saved. Go on with /hindsight resume.");
	}

	/** Every message passes through this as it leaves, so that it names our commands as Pi does. */
	readonly named = (text: string): string =>
		nameCommands(text, this.pi, () =>
			[...this.store.readable().flat(), ...this.store.archived(), ...this.instructions.entries()].flatMap((entry) =>
				Object.values(entry).filter((value) => typeof value === "string"),
			),
		);

	/** Each warning is given once a session. */
	warn(message: string): void {
		// One full disk fails many jobs, whose messages differ only in the job's name.
		const kind = message.replace(/\d{13}-[\w.-]+/g, "");
		if (this.#warned.has(kind)) return;
		this.#warned.add(kind);
		const text = `hindsight: ${safeText(message)}`;
		try {
			if (!this.#closed && this.ctx.hasUI) this.ctx.ui.notify(this.named(text), "warning");
			else console.error(this.#closed ? text : this.named(text));
		} catch {
			// A program that embeds Pi can dispose of a session with no shutdown event, and `ctx` then throws.
			this.close();
			console.error(text);
		}
	}

	/** For work that no event of Pi's is waiting on, where an error would otherwise end the process. */
	async inBackground(work: () => unknown): Promise<void> {
		try {
			if (!this.#closed) await work();
		} catch (error) {
			if (!this.#closed) this.warn(describe(error));
		}
	}

	override close(): void {
		this.#closed = true;
		super.close();
	}
}
