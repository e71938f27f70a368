/** A throwaway home with no provider keys, in which the real `pi` runs against a scripted model. */

import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { isRunning } from "../../src/base/processes.ts";
import { ReviewLog } from "../../src/review/log.ts";
import { writeEntry } from "../../src/store/format.ts";
import { Store } from "../../src/store/store.ts";
import { RpcPi } from "./rpc-pi.ts";
import { ScriptedModel } from "./scripted-model.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
/** What Pi loads: in tests the bundle that global-setup.ts has built, and in benchmarks the checkout. */
export const PACKAGE = process.env.HINDSIGHT_TEST_PACKAGE ?? ROOT;
export const PI = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");
const NODE_OPTIONS = process.env.HINDSIGHT_TEST_NODE_OPTIONS ?? "";
/** Compiled code is shared between sandboxes, as it is between a user's runs. */
const SHARED_TEMP = join(ROOT, ".cache", "tmp");

export async function until(condition, what = String(condition), seconds = 60) {
	for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(40)) {
		const value = await condition();
		if (value) return value;
	}
	throw new Error(`Timed out waiting for ${what}`);
}

export function write(path, content) {
	fs.mkdirSync(dirname(path), { recursive: true });
	fs.writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
	return path;
}

export function filesUnder(folder) {
	const found = fs.existsSync(folder) ? fs.readdirSync(folder, { recursive: true, withFileTypes: true }) : [];
	return found.filter((file) => file.isFile()).map((file) => join(file.parentPath, file.name));
}

export class Sandbox {
	home = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "hindsight-")));
	agentDir = join(this.home, ".pi", "agent");
	project = join(this.home, "project");
	store = new Store(join(this.agentDir, "extensions", "hindsight"));
	model = new ScriptedModel();
	env = {
		HOME: this.home,
		PATH: "/usr/bin:/bin",
		TMPDIR: SHARED_TEMP,
		NODE_OPTIONS,
		PI_OFFLINE: "1",
		LANG: "C.UTF-8",
		// The scripted model is on loopback, but it answers many requests at once.
		PI_HINDSIGHT_GIVE_WAY: "off",
	};
	/** The program that is Pi, with its leading arguments. */
	pi = [process.execPath, PI];
	/** The processes of warm-pi.ts, if `ask`, `command` and `rpc` may use them. */
	warm = {};
	onDispose = [];
	#children = [];

	static async create(settings = {}) {
		const box = new Sandbox();
		await box.model.start();
		for (const folder of [SHARED_TEMP, box.project]) fs.mkdirSync(folder, { recursive: true });
		box.providers({ scripted: box.provider() });
		box.settings(settings);
		return box;
	}

	provider(overrides = {}) {
		const cost = { input: 1, output: 2, cacheRead: 0, cacheWrite: 0 };
		const models = ["main", "cheap"].map((id) => ({ id, cost, contextWindow: 200_000 }));
		return { baseUrl: `${this.model.origin}/v1`, api: "openai-completions", apiKey: "scripted", models, ...overrides };
	}

	providers(providers) {
		write(join(this.agentDir, "models.json"), { providers });
	}

	/** Pi's own settings. */
	settings(settings) {
		write(join(this.agentDir, "settings.json"), {
			defaultProvider: "scripted",
			defaultModel: "main",
			packages: [PACKAGE],
			...settings,
		});
	}

	/** Ours. */
	config(config) {
		write(this.store.path("config.json"), config);
	}

	extension(name, source) {
		return write(join(this.agentDir, "extensions", `${name}.ts`), source);
	}

	seed(file, ...entries) {
		const defaults = { type: file === "USER.md" ? "preference" : "workflow", confidence: 0.6, tags: [], detail: "" };
		const text = entries.map(({ id, ...content }) => `${writeEntry(id, { ...defaults, ...content })}\n`).join("\n");
		write(this.store.path(file), text);
	}

	read(file) {
		return fs.readFileSync(this.store.path(file), "utf8");
	}

	summaries(file = "MEMORY.md") {
		return this.store.entries(file).map((entry) => entry.summary);
	}

	/** The text of every file of ours. */
	everything() {
		return filesUnder(this.store.folder)
			.map((path) => fs.readFileSync(path, "utf8"))
			.join("\n");
	}

	get log() {
		return new ReviewLog(this.store).read();
	}

	get jobs() {
		return filesUnder(this.store.statePath("jobs")).filter((path) => path.endsWith(".json"));
	}

	changeJobs(fields) {
		for (const path of this.jobs) write(path, { ...JSON.parse(fs.readFileSync(path, "utf8")), ...fields });
	}

	/** The pids of this sandbox's living reviewers, from the locks that they hold. */
	reviewers() {
		const list = (path) => (fs.existsSync(path) ? fs.globSync(`${path}/*/*`) : []);
		// Two looks, as one can miss a reviewer that moves from its ticket to a slot.
		const pids = [1, 2]
			.flatMap(() => list(this.store.statePath("locks")))
			.filter((path) => /\/(waiting|running)-\d\//.test(path));
		return [...new Set(pids.map((path) => Number.parseInt(path.split("/").at(-1), 10)))].filter(isRunning);
	}

	idle() {
		return until(() => this.reviewers().length === 0, "the reviewers to end");
	}

	git(...args) {
		const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
		return execFileSync("git", [...identity, ...args], {
			cwd: this.project,
			env: this.env,
			encoding: "utf8",
			stdio: "pipe",
		});
	}

	spawn(args, { env, cwd = this.project } = {}) {
		const child = spawn(this.pi[0], [...this.pi.slice(1), ...args], { cwd, env: { ...this.env, ...env } });
		this.#children.push(child);
		return child;
	}

	/** Resolves when Pi's streams close, as `pi … | cat` would. */
	async run(args, options = {}) {
		const child = this.spawn(args, options);
		child.stdin.end(options.stdin);
		const read = async (stream) => Buffer.concat(await stream.toArray()).toString();
		const closed = new Promise((resolve) => child.on("close", resolve));
		const [stdout, stderr, code] = await Promise.all([read(child.stdout), read(child.stderr), closed]);
		return { stdout, stderr, code };
	}

	/** Gives nothing for a run that needs a new process: another program, other options for Node, or one beside another. */
	#runWarm(warm, args, { env, cwd = this.project, stdin }) {
		const request = { args, cwd, stdin, env: { ...this.env, ...env } };
		const isUsual = this.pi[1] === PI && request.env.NODE_OPTIONS === NODE_OPTIONS;
		return warm && !warm.isBusy && isUsual ? warm.run(PI, request) : undefined;
	}

	/** `pi -p`, and then its review. */
	async ask(prompt, { args = [], ...options } = {}) {
		const line = [...args, "-p", ...[prompt].flat()];
		const result = await (this.#runWarm(this.warm.print, line, options) ?? this.run(line, options));
		await this.idle();
		return result;
	}

	async command(line, options) {
		return (await this.ask(line, options)).stdout;
	}

	async rpc({ args = [], ...options } = {}) {
		const line = ["--mode", "rpc", ...args];
		const pi = this.#runWarm(this.warm.rpc, line, options) ?? new RpcPi(this.spawn(line, options));
		await pi.send({ type: "get_state" });
		return pi;
	}

	async dispose() {
		for (const close of this.onDispose) close();
		for (const warm of Object.values(this.warm)) await warm.release();
		for (const child of this.#children) child.kill("SIGKILL");
		const reviewers = this.reviewers().filter((pid) => pid !== process.pid);
		for (const pid of reviewers) if (isRunning(pid)) process.kill(pid, "SIGKILL");
		await until(() => !reviewers.some(isRunning));
		this.model.stop();
		// A reviewer that has released its locks may still be exiting. Unlike `rmSync`, this lists the folder again.
		await fs.promises.rm(this.home, { recursive: true, force: true, maxRetries: 10 });
	}
}
