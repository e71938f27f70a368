/** The two ways to turn text into vectors: a model in a process of its own, or a server that the user runs. */

import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe } from "../base/errors.ts";
import { PACKAGE_ROOT } from "../base/package.ts";
import { clip, oneLine } from "../base/strings.ts";

const SERVER_TIMEOUT_MS = 60_000;
/** Servers agree on neither the status nor the words with which they refuse a text as too long. */
const MAYBE_TOO_LONG = [400, 413, 422, 500];
/** A text of this many characters fits any model, so its refusal has another cause. */
const SHORT_TEXT = 64;

export interface Embedder {
	/** Vectors of different names cannot be compared. */
	readonly name: string;
	/** How many entries to embed at once. A prompt may have to wait behind them. */
	readonly batch: number;
	embed(text: string): Promise<number[]>;
	close(): void;
}

export interface ModelOptions {
	/** Holds the runtime and the downloaded models. */
	folder: string;
	/** A name on huggingface.co, or an absolute path. */
	model: string;
	/** Only `/hindsight semantic on` may use the network. */
	download: boolean;
}

export type ModelMessage = { vector: number[] } | { error: string } | { progress: string };

/** Not a worker thread: a native runtime that crashes would take Pi with it, and one that is loading delays its exit. */
export class LocalModel implements Embedder {
	readonly name: string;
	readonly batch = 1;
	readonly #child: ChildProcess;
	readonly #waiting: PromiseWithResolvers<number[]>[] = [];
	#failure?: Error;

	constructor(options: ModelOptions, onProgress?: (text: string) => void) {
		this.name = options.model;
		const source = join(PACKAGE_ROOT, "src", "meaning", "model-process.ts");
		const script = existsSync(source) ? source : join(PACKAGE_ROOT, "dist", "model-process.js");
		const node = process.versions.bun ? "node" : process.execPath;
		this.#child = spawn(node, [script, JSON.stringify(options)], {
			stdio: ["ignore", "ignore", "ignore", "ipc"],
			// Node's fetch ignores HTTPS_PROXY without this.
			env: { NODE_USE_ENV_PROXY: "1", ...process.env },
			windowsHide: true,
		});
		this.#child.on("message", (message: ModelMessage) => {
			if ("progress" in message) onProgress?.(message.progress);
			else if ("error" in message) this.#fail(message.error);
			else this.#waiting.shift()?.resolve(message.vector);
			if (this.#waiting.length === 0) this.#keepPiRunning(false);
		});
		this.#child.on("error", (error) => this.#fail(`The model's process failed: ${describe(error)}`));
		this.#child.on("exit", (code, signal) =>
			this.#fail(`The model's process ended with ${signal ?? `exit code ${code}`}`),
		);
		this.#keepPiRunning(false);
	}

	/** Pi may exit unless an answer is due. Under Bun the channel may lack these methods. */
	#keepPiRunning(keep: boolean): void {
		const method = keep ? "ref" : "unref";
		this.#child[method]();
		this.#child.channel?.[method]?.();
	}

	#fail(cause: string): void {
		this.#failure ??= new Error(cause);
		for (const { reject } of this.#waiting.splice(0)) reject(this.#failure);
	}

	embed(text: string): Promise<number[]> {
		if (this.#failure) return Promise.reject(this.#failure);
		const reply = Promise.withResolvers<number[]>();
		this.#waiting.push(reply);
		this.#keepPiRunning(true);
		this.#child.send(text);
		return reply.promise;
	}

	close(): void {
		this.#child.kill("SIGKILL");
	}
}

/** An OpenAI-compatible `/v1/embeddings`, as llama.cpp and Ollama serve it. */
export class EmbeddingServer implements Embedder {
	readonly name: string;
	readonly batch = 8;
	readonly #url: string;
	readonly #model: string;
	readonly #closing = new AbortController();

	constructor(address: string, model: string) {
		const base = address.replace(/\/+$/, "");
		this.#url = base.endsWith("/embeddings") ? base : `${base.replace(/\/v1$/, "")}/v1/embeddings`;
		this.#model = model;
		this.name = `${model} at ${this.#url}`;
	}

	/** A text that the server refuses as too long is halved. */
	async embed(text: string): Promise<number[]> {
		const response = await fetch(this.#url, {
			method: "POST",
			headers: { "content-type": "application/json" },
			body: JSON.stringify({ model: this.#model, input: [text] }),
			signal: AbortSignal.any([this.#closing.signal, AbortSignal.timeout(SERVER_TIMEOUT_MS)]),
		}).catch((error: Error) => {
			throw new Error(`${this.#url} did not answer: ${describe(error.cause ?? error)}`, { cause: error });
		});
		if (!response.ok) {
			const reason = clip(oneLine(await response.text()), 200);
			if (text.length > SHORT_TEXT && MAYBE_TOO_LONG.includes(response.status))
				return this.embed(clip(text, Math.floor(text.length / 2)));
			throw new Error(`${this.#url} answered ${response.status}: ${reason}`);
		}
		const vector = ((await response.json()) as { data?: { embedding?: number[] }[] }).data?.[0]?.embedding;
		if (vector && Number.isFinite(vector[0])) return vector;
		throw new Error(`${this.#url} did not answer with an embedding`);
	}

	close(): void {
		this.#closing.abort();
	}
}
