/** The program that holds the embedding model. It answers each text with its vector, in order. */

import { on } from "node:events";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { ModelMessage, ModelOptions } from "./embedder.ts";

type Extract = (text: string, options: { pooling: "mean" }) => Promise<{ data: Float32Array }>;

/** The little that we use of Transformers.js. It is installed on demand, so its own types are not at hand. */
interface Runtime {
	env: { cacheDir: string; allowRemoteModels: boolean };
	pipeline(task: "feature-extraction", model: string, options: object): Promise<Extract>;
}

const { folder, model, download }: ModelOptions = JSON.parse(process.argv[2] ?? "{}");

function send(message: ModelMessage): void {
	process.send?.(message);
}

async function load(): Promise<Extract> {
	const { env, pipeline }: Runtime = createRequire(join(folder, "package.json"))("@huggingface/transformers");
	env.cacheDir = join(folder, "models");
	env.allowRemoteModels = download;
	const report = ({ file, progress }: { file?: string; progress?: number }): void => {
		if (file && progress !== undefined) send({ progress: `${file} ${Math.floor(progress / 10) * 10}%` });
	};
	// One thread leaves the other cores to the user.
	const options = { session_options: { intraOpNumThreads: 1 }, progress_callback: download ? report : undefined };
	const open = (dtype: string): Promise<Extract> => pipeline("feature-extraction", model, { ...options, dtype });
	// Not every model comes quantised.
	return open("q8").catch(() => open("fp32"));
}

process.on("disconnect", () => process.exit());
const messages = on(process, "message");
try {
	const extract = await load();
	// One by one: in a padded batch a text's vector depends on its neighbours.
	for await (const [text] of messages) send({ vector: [...(await extract(text, { pooling: "mean" })).data] });
} catch (error) {
	send({
		error: `${model} could not be used: ${String(error instanceof Error ? error.message : error).split("\n")[0]}`,
	});
}
