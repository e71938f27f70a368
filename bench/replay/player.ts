/** Plays recordings through the real Pi in a throwaway home, and notes what the reviewer and the agent were sent. */

import { once } from "node:events";
import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { lendOwnModel } from "../../scripts/own-model.ts";
import { tolerate } from "../../src/base/errors.ts";
import { pathWithin } from "../../src/base/paths.ts";
import { Sandbox, until, write } from "../../test/support/sandbox.ts";
import { never, textOf } from "../../test/support/scripted-model.ts";

export const NOTHING = () => "Nothing to save.";
const SCRIPTED_REVIEWER = { provider: "scripted", model: "cheap" };
/** Whoever answers through files may take their time. */
const PATIENCE_SECONDS = 3600;
const PI_SETTINGS = {
	compaction: { enabled: false },
	retry: { enabled: false },
	httpIdleTimeoutMs: 0,
	// The stand-in answers for the user's `!` commands. If it ever did not, the shell would end before running one.
	shellCommandPrefix: "exit 1",
};
const FILE_TOOLS = ["read", "edit", "write"];
const INTERRUPTED = { aborted: true, content: [], calls: [], steering: [] };

/** Replaces text in every string of a JSON value. */
export function replaceIn(value, from, to) {
	const quoted = (text) => JSON.stringify(text).slice(1, -1);
	return JSON.parse(JSON.stringify(value).replaceAll(quoted(from), () => quoted(to)));
}

export class Player {
	/** Each prompt as it reached the agent, with the number of digests that were made before it. */
	prompts = [];
	/** The user message of each review's first request. */
	digests = [];
	requests = 0;
	/** The characters of all of the reviewer's requests as JSON, with their system prompts and tools. */
	input = 0;
	/** By lesson id: the prompt after which it was first stored, and each time that it reached the agent. */
	lessons = new Map();
	/** Sees each of the reviewer's requests, whoever answers it. */
	onRequest = () => {};
	#reviewer = NOTHING;
	#ownModel;
	#projects = new Map();
	#failure = Promise.withResolvers();
	#pi;
	#cwd;
	#tools = [];
	#event;
	#answers = [];
	#answer;
	#calls = [];
	#typed = [];
	#letThrough = new Set();
	#listed = new Set();

	static async create(model) {
		const player = new Player(await Sandbox.create(PI_SETTINGS));
		try {
			if (model) player.#ownModel = lendOwnModel(player.box, model);
		} catch (error) {
			await player.box.dispose();
			throw error;
		}
		return player;
	}

	constructor(box) {
		this.box = box;
		box.env.REPLAY_PLAYER = box.model.origin;
		this.#failure.promise.catch(() => {});
		const fail = (error) => {
			this.#failure.reject(error);
			return never();
		};
		box.model.agent = ({ body }) =>
			(body.model === SCRIPTED_REVIEWER.model ? this.#review(body) : this.#nextAnswer(body)).catch(fail);
		box.model.reviewer = box.model.agent;
		box.model.other = (url, body) => this.#tellStandIn(url.slice(1), body).catch(fail);
		this.reviewWith(NOTHING);
	}

	/** From now on this function answers the reviewer. Without one, the person's own model does. */
	reviewWith(reviewer) {
		this.#reviewer = reviewer;
		const own = { ...this.#ownModel, reviewerExtensions: [join(import.meta.dirname, "witness.ts")] };
		this.box.config({
			...(reviewer ? SCRIPTED_REVIEWER : own),
			reviewTimeoutSeconds: PATIENCE_SECONDS,
			offerRules: false,
		});
	}

	/** Plays one session. Recordings from one folder share a project. `beforeEvent` is given each event's index. */
	play(recording, beforeEvent = () => {}) {
		return Promise.race([this.#play(recording, beforeEvent), this.#failure.promise]);
	}

	async #play(recording, beforeEvent) {
		this.#cwd = this.#projectFor(recording.cwd);
		const hasFolder = recording.cwd?.length > 1;
		const events = hasFolder ? replaceIn(recording.events, recording.cwd, this.#cwd) : recording.events;
		const calls = events.flatMap(({ answers = [] }) => answers.flatMap((answer) => answer.calls));
		this.#tools = [...new Set(calls.map(({ name }) => name))];
		this.#listed.clear();
		// With no tools of its own, Pi can execute nothing even if the stand-in should fail.
		const args = ["--no-builtin-tools", "--extension", join(import.meta.dirname, "stand-in.ts")];
		if (recording.piped) return this.#playPiped(events[0], recording.piped, args, beforeEvent);
		const pi = await this.box.rpc({ args, cwd: this.#cwd });
		this.#pi = pi;
		const endedEarly = () => this.#failure.reject(new Error(`Pi ended early. ${pi.stderr}`));
		pi.child.on("close", endedEarly);
		await pi.send({ type: "set_steering_mode", mode: "all" });
		for (const [index, event] of events.entries()) {
			beforeEvent(index);
			await this.#playEvent(event);
			if (pi.errors.length > 0) throw new Error(`An extension failed: ${pi.errors[0].error}`);
			await this.#waitForReviews();
			pi.events.length = 0;
		}
		pi.child.off("close", endedEarly);
		pi.child.stdin.end();
		await once(pi.child, "close");
		await this.#waitForReviews();
	}

	/** Text can only be piped into `pi -p`, which plays a single run. */
	async #playPiped({ prompt, answers }, stdin, args, beforeEvent) {
		beforeEvent(0);
		this.#answers = [...answers];
		this.#typed = [prompt];
		const { code, stderr } = await this.box.run([...args, "-p", prompt], { stdin, cwd: this.#cwd });
		if (code !== 0) throw new Error(`Pi failed: ${stderr}`);
		await this.#waitForReviews();
	}

	#projectFor(cwd) {
		const { size } = this.#projects;
		if (!this.#projects.has(cwd)) this.#projects.set(cwd, size ? `${this.box.project}-${size + 1}` : this.box.project);
		mkdirSync(this.#projects.get(cwd), { recursive: true });
		return this.#projects.get(cwd);
	}

	async #playEvent(event) {
		this.#event = event;
		if (event.role === "bashExecution") {
			return this.#pi.send({ type: "bash", command: event.command, excludeFromContext: event.excludeFromContext });
		}
		if (event.role === "compaction") {
			return this.#pi.send({ type: "compact" }).catch((error) => {
				if (!/Nothing to compact|Already compacted/.test(error.message)) throw error;
			});
		}
		this.#answers = event.answers.length > 0 ? [...event.answers] : [INTERRUPTED];
		this.#typed = [event.prompt];
		await this.#pi.prompt(event.prompt);
		if (this.#answers.length > 0) throw new Error(`Pi ended the run of prompt ${this.prompts.length} too early.`);
	}

	async #waitForReviews() {
		await until(() => this.box.reviewers().length === 0, "the review", 2 * PATIENCE_SECONDS);
		for (const { id } of this.box.store.live()) {
			if (!this.lessons.has(id)) this.lessons.set(id, { learnedAt: this.prompts.length, arrivals: [] });
		}
	}

	async #nextAnswer(request) {
		// Each request holds the whole conversation, so keeping them would take memory by the square of its length.
		this.box.model.requests.length = 0;
		await this.#waitForReviews();
		for (const text of this.#typed) this.prompts.push({ text, digestsBefore: this.digests.length });
		this.#noteArrivals(request.messages);
		const answer = this.#answers.shift() ?? { text: "Done.", calls: [], steering: [] };
		this.#answer = answer;
		this.#calls = [...answer.calls];
		this.#typed = answer.steering;
		if (answer.aborted) return this.#pi.send({ type: "abort" }).then(never);
		if (answer.error) return { status: 400, message: answer.error };
		for (const message of answer.steering) await this.#pi.send({ type: "steer", message });
		return { text: answer.text, calls: answer.calls.length > 0 ? answer.calls : undefined };
	}

	#noteArrivals(messages) {
		const fresh = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
		const ways = fresh.flatMap(({ role, content, tool_call_id: call }) => {
			if (role === "tool") return { way: this.#letThrough.has(call) ? "result" : "held call", text: textOf(content) };
			return role === "user" ? { way: "prompt", text: textOf(content) } : [];
		});
		const system = textOf(messages[0].content);
		for (const [id, { arrivals }] of this.lessons) {
			const arrive = (way) => arrivals.push({ way, prompt: this.prompts.length });
			if (system.includes(id) && !this.#listed.has(id)) {
				this.#listed.add(id);
				arrive("list");
			}
			for (const { way, text } of ways) if (text.includes(id)) arrive(way);
		}
		this.#letThrough.clear();
	}

	#noteRequest(request) {
		this.requests++;
		const { messages, tools } = request;
		this.input += JSON.stringify({ messages, tools }).length;
		if (!messages.some(({ role }) => role === "assistant")) {
			this.digests.push(messages.flatMap(({ role, content }) => (role === "user" ? textOf(content) : [])).join("\n"));
		}
		this.onRequest(request);
	}

	async #review(request) {
		this.#noteRequest(request);
		return this.#reviewer(request);
	}

	async #tellStandIn(topic, body) {
		if (topic === "tools") return this.#tools;
		if (topic === "event") return this.#event;
		if (topic === "unfinished") return this.#answer.content.filter(({ type }) => type !== "thinking");
		if (topic === "result") return this.#resultOf(body);
		this.#noteRequest(body);
		return {};
	}

	#resultOf({ id, name, args }) {
		const index = this.#calls.findIndex((call) => call.name === name && isDeepStrictEqual(call.args, args));
		if (index < 0) throw new Error(`Pi made a ${name} call that is not in the recording.`);
		const [{ result }] = this.#calls.splice(index, 1);
		this.#letThrough.add(id);
		if (FILE_TOOLS.includes(name) && !result.isError && typeof args.path === "string") this.#showExists(args.path);
		return result;
	}

	/** A lesson about a missing file is held back as outdated, so each file that the agent saw is there, empty. */
	#showExists(path) {
		const inner = pathWithin(this.#cwd, path);
		// Pi would load what it finds under `.pi`, and `.git` would change the project.
		if (!inner || /^(~|\.pi\/|\.git(\/|$))/.test(inner)) return;
		const file = join(this.#cwd, inner);
		tolerate(["ENOTDIR", "EEXIST"], () => statSync(file, { throwIfNoEntry: false }) ?? write(file, ""));
	}
}
