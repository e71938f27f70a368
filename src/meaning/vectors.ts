/** How near a text is to each entry in meaning. Vectors are cached on disk by model and by content. */

import { cached } from "../base/objects.ts";
import { promptFile } from "../base/package.ts";
import { expandHome } from "../base/paths.ts";
import { RecordLog } from "../base/record-log.ts";
import { safeText } from "../base/secrets.ts";
import type { Settings } from "../base/settings.ts";
import { clip, hash, present } from "../base/strings.ts";
import type { Entry } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { type Embedder, EmbeddingServer, LocalModel } from "./embedder.ts";
import { isRuntimeInstalled, runtimeFolder } from "./runtime.ts";

const CACHE_BYTES = 64 * 1024 * 1024;
const TEXT_LIMIT = 1000;
/** What the default model gives two texts that have only their trade in common. */
const UNRELATED = 0.15;

/** A vector of length 1, stored a byte a dimension. */
type Vector = Float32Array;

/** Texts that are embedded apart and averaged. */
interface Subject {
	key: string;
	texts: string[];
}

function dot(a: Vector, b: Vector): number {
	let total = 0;
	for (let at = 0; at < a.length; at++) total += (a[at] as number) * (b[at] as number);
	return total;
}

function unit(values: ArrayLike<number>): Vector {
	const vector = Float32Array.from(values);
	const length = Math.sqrt(dot(vector, vector)) || 1;
	for (let at = 0; at < vector.length; at++) vector[at] = (vector[at] as number) / length;
	return vector;
}

function pack(vector: Vector): string {
	const largest = Math.max(...vector.map(Math.abs)) || 1;
	return Buffer.from(Int8Array.from(vector, (value) => Math.round((127 * value) / largest)).buffer).toString("base64");
}

function unpack(packed: string): Vector {
	return unit(new Int8Array(Buffer.from(packed, "base64")));
}

function subjectOf(texts: string[]): Subject {
	return { key: hash(texts.join("\0"), 16), texts };
}

export class Vectors {
	readonly embedder: Embedder;
	readonly #cache: RecordLog<[key: string, packed: string]>;
	readonly #mayWrite: () => boolean;
	readonly #vectors = new Map<string, Vector>();
	readonly #subjects = new WeakMap<Entry, Subject>();
	/** Unrelated texts in several scripts, to learn what this model calls unrelated. */
	readonly #anchors = promptFile("anchors")
		.split("\n")
		.flatMap((line) => (line.startsWith("- ") ? subjectOf([line.slice(2)]) : []));

	constructor(store: Store, embedder: Embedder, mayWrite: () => boolean) {
		this.embedder = embedder;
		this.#mayWrite = mayWrite;
		this.#cache = new RecordLog(store.cachePath("vectors", `${hash(embedder.name)}.jsonl`), CACHE_BYTES);
		for (const [key, packed] of this.#cache.read()) this.#vectors.set(key, unpack(packed));
	}

	/** A lesson is embedded once with its `when` and once with its detail too. The average finds more than either. */
	#subject(entry: Entry): Subject {
		const { summary, when = "", detail } = entry;
		const compute = (): Subject => subjectOf([`${summary}. ${when}`, present(when, summary, detail).join(". ")]);
		return cached(this.#subjects, entry, compute);
	}

	async #embed(text: string): Promise<Vector> {
		return unit(await this.embedder.embed(clip(safeText(text), TEXT_LIMIT)));
	}

	async #learn({ key, texts }: Subject): Promise<void> {
		if (this.#vectors.has(key)) return;
		const vectors = await Promise.all(texts.map((text) => this.#embed(text)));
		const packed = pack(vectors.reduce((total, next) => total.map((value, at) => value + (next[at] ?? 0))));
		this.#vectors.set(key, unpack(packed));
		if (this.#mayWrite()) this.#cache.append([key, packed]);
	}

	missing(entries: readonly Entry[]): Entry[] {
		return entries.filter((entry) => !this.#vectors.has(this.#subject(entry).key));
	}

	/** Starts the model, and throws if it cannot be used. */
	async load(): Promise<void> {
		await this.similarities("ready", []);
	}

	/** Embeds what the cache lacks. */
	async catchUp(entries: readonly Entry[], onProgress?: (share: number) => void): Promise<void> {
		const subjects = [...this.#anchors, ...this.missing(entries).map((entry) => this.#subject(entry))];
		for (let done = 0; done < subjects.length; done += this.embedder.batch) {
			onProgress?.(done / subjects.length);
			await Promise.all(subjects.slice(done, done + this.embedder.batch).map((subject) => this.#learn(subject)));
		}
	}

	/**
	 * Some models call everything similar, and an English one calls all Chinese similar. What this text shares with the
	 * anchors is taken off, which puts every model and script on one scale, even in a store of one entry.
	 */
	async #scaleFor(vector: Vector): Promise<(other: Vector) => number> {
		await this.catchUp([]);
		const anchors = this.#anchors.flatMap(({ key }) => this.#vectors.get(key) ?? []);
		if (anchors[0]?.length !== vector.length)
			throw new Error(`The model has changed under its name. Delete ${this.#cache.path}`);
		// The second highest, since one anchor may be on the text's subject by chance.
		const background = anchors.map((anchor) => dot(vector, anchor)).sort((a, b) => b - a)[1] ?? 0;
		const floor = Math.min(Math.max(0, (background - UNRELATED) / (1 - UNRELATED)), 0.99);
		return (other) => (dot(vector, other) - floor) / (1 - floor);
	}

	/** For the entries that have a vector so far. */
	async similarities(text: string, entries: readonly Entry[]): Promise<Map<Entry, number>> {
		// The point of a long prompt is mostly at its end.
		const vector = await this.#embed(text.length > 900 ? `${text.slice(0, 300)} ${text.slice(-600)}` : text);
		const similarity = await this.#scaleFor(vector);
		const found = new Map<Entry, number>();
		for (const entry of entries) {
			const own = this.#vectors.get(this.#subject(entry).key);
			if (own) found.set(entry, similarity(own));
		}
		return found;
	}
}

export type EmbeddingSettings = Pick<Settings, "semanticModel" | "semanticUrl">;

/** With `onDownload`, what is missing of the model is fetched. */
export function openVectors(
	store: Store,
	{ semanticModel, semanticUrl }: EmbeddingSettings,
	mayWrite: () => boolean,
	onDownload?: (text: string) => void,
): Vectors {
	if (semanticUrl) return new Vectors(store, new EmbeddingServer(semanticUrl, semanticModel), mayWrite);
	const folder = runtimeFolder(store);
	if (!isRuntimeInstalled(folder)) throw new Error("The embedding runtime is not installed");
	const options = { folder, model: expandHome(semanticModel), download: onDownload !== undefined };
	return new Vectors(store, new LocalModel(options, onDownload), mayWrite);
}
