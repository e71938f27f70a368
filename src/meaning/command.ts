import { existsSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { describe } from "../base/errors.ts";
import { expandHome } from "../base/paths.ts";
import { safeText } from "../base/secrets.ts";
import { DEFAULTS, saveSettings } from "../base/settings.ts";
import { count, present } from "../base/strings.ts";
import { type Command, type Invocation, UNCHANGED } from "../commands/invocation.ts";
import type { Session } from "../core/session.ts";
import { installRuntime, isRuntimeInstalled, RUNTIME, requireRuntimeBuild, runtimeFolder } from "./runtime.ts";
import { type EmbeddingSettings, openVectors, type Vectors } from "./vectors.ts";

const USAGE = "on [model | folder | address model] | off | status";
const DEFAULT_MODEL_MEGABYTES = 23;

function sourceOf({ session, text, words }: Invocation): EmbeddingSettings {
	const [, first, second] = words;
	if (!first) return { semanticModel: session.settings.semanticModel, semanticUrl: session.settings.semanticUrl };
	if (/^https?:\/\//.test(first)) {
		if (!second) throw new Error(`Name the server's model too: /hindsight semantic on ${first} <model>`);
		return { semanticModel: second, semanticUrl: first };
	}
	const name = text.replace(/^\S+\s+/, "");
	const folder = resolve(session.ctx.cwd, expandHome(name));
	if (!existsSync(folder) && !/^[\w-][\w.-]*\/[\w.-]+$/.test(name))
		throw new Error(`${name} is neither a folder nor a model's name such as ${DEFAULTS.semanticModel}.`);
	return { semanticModel: existsSync(folder) ? folder : name, semanticUrl: "" };
}

async function modelSize(model: string): Promise<string> {
	if (model === DEFAULTS.semanticModel) return `${DEFAULT_MODEL_MEGABYTES} MB`;
	for (const file of ["model_quantized.onnx", "model.onnx"]) {
		const response = await fetch(`https://huggingface.co/${model}/resolve/main/onnx/${file}`, {
			method: "HEAD",
			signal: AbortSignal.timeout(15_000),
		});
		if (response.ok) return `${Math.round(Number(response.headers.get("content-length")) / 1e6)} MB`;
	}
	throw new Error(`huggingface.co gave no ONNX file for ${model}. Choose a model that has an onnx folder.`);
}

/** What turning it on will fetch or send. */
async function consequences({ store }: Session, { semanticModel, semanticUrl }: EmbeddingSettings): Promise<string[]> {
	if (semanticUrl) return [`Your lessons and every prompt are sent to ${semanticUrl}, with secrets masked.`];
	const folder = runtimeFolder(store);
	const hasModel = isAbsolute(expandHome(semanticModel)) || existsSync(join(folder, "models", semanticModel, "onnx"));
	const downloads = present(
		!isRuntimeInstalled(folder) && `- ${RUNTIME.name} from npm, about ${RUNTIME.megabytes} MB on disk`,
		!hasModel && `- ${semanticModel} from huggingface.co, ${await modelSize(semanticModel)}`,
	);
	if (downloads.length === 0) return [];
	return [`This downloads into ${folder}:`, ...downloads, "The model then runs on this machine."];
}

async function turnOn(call: Invocation): Promise<string> {
	const { session } = call;
	const { store } = session;
	session.requireWritable();
	const source = sourceOf(call);
	if (!source.semanticUrl) requireRuntimeBuild();
	const told = await consequences(session, source);
	if (told.length > 0 && !(await call.confirm("Turn on recall by meaning?", told.join("\n")))) return UNCHANGED;

	let last = "";
	const progress = (text?: string): void => {
		if (text === last || session.closed) return;
		last = text ?? "";
		if (session.ctx.hasUI) session.ctx.ui.setStatus("hindsight-semantic", text && `hindsight: ${text}`);
		else if (text) console.error(text);
	};
	const entries = store.live();
	let vectors: Vectors | undefined;
	try {
		if (!source.semanticUrl && !isRuntimeInstalled(runtimeFolder(store))) {
			progress(`installing ${RUNTIME.name}`);
			await installRuntime(runtimeFolder(store));
		}
		vectors = openVectors(
			store,
			source,
			() => true,
			(text) => progress(`loading ${text}`),
		);
		await vectors.load();
		await vectors.catchUp(entries, (share) => progress(`embedding ${Math.floor(10 * share) * 10}%`));
	} catch (error) {
		throw new Error(
			`${describe(error)}\nThe settings are unchanged. Check the model's name or address, and run this again.`,
			{ cause: error },
		);
	} finally {
		vectors?.embedder.close();
		progress();
	}
	await saveSettings(store.folder, { semantic: true, ...source });
	session.reloadSettings();
	session.meaning?.close();
	if (session.ctx.hasUI) await session.meaning?.warmUp();
	return `Recall by meaning is on, with ${source.semanticModel}. ${count(entries.length, "lesson is", "lessons are")} embedded.`;
}

async function status({ settings, store, catalog }: Session): Promise<string> {
	if (!settings.semantic) return "Recall by meaning is off. /hindsight semantic on tells what it needs.";
	let vectors: Vectors | undefined;
	try {
		vectors = openVectors(store, settings, () => false);
		await vectors.load();
		const total = catalog.entries().length;
		return `Recall by meaning is on, with ${safeText(vectors.embedder.name)}. ${total - vectors.missing(catalog.entries()).length} of ${total} lessons here are embedded.`;
	} catch (error) {
		return `Recall by meaning is on, but words alone are used: ${describe(error)}. Run /hindsight semantic on to mend it.`;
	} finally {
		vectors?.embedder.close();
	}
}

async function turnOff(session: Session): Promise<string> {
	session.requireWritable();
	await saveSettings(session.store.folder, { semantic: false });
	session.meaning?.close();
	const folder = runtimeFolder(session.store);
	return `Recall by meaning is off.${existsSync(folder) ? ` To free its disk space, delete ${folder}` : ""}`;
}

export const SEMANTIC_COMMAND: Command = {
	name: "semantic",
	args: `[${USAGE}]`,
	help: "Find lessons by meaning as well as by words",
	flags: ["--yes"],
	complete: (words) => (words.length === 0 ? ["on", "off", "status"] : []),
	run(call) {
		const [action = "status"] = call.words;
		if (action === "on") return turnOn(call);
		if (action === "off") return turnOff(call.session);
		if (action === "status") return status(call.session);
		throw new Error(`Usage: /hindsight semantic ${USAGE}`);
	},
};
