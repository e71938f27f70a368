/** How a reviewer gets to the same model, through the same account, as the session that forks it. */

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { type ExtensionContext, getAgentDir, getPackageDir } from "@earendil-works/pi-coding-agent";
import { fuzzyFilter } from "@earendil-works/pi-tui";
import { lazily, PACKAGE_ROOT } from "../../base/package.ts";
import { expandHome } from "../../base/project.ts";
import type { Session } from "../../core/session.ts";
import { type Job, type ModelChoice, modelName } from "../job-files.ts";
import type { Access, Route } from "./fork.ts";

export const VIRTUAL_API = "pi-virtual";
const LLAMA_PROVIDER = "llama.cpp";

const TOOLS: Record<Job["kind"], string[]> = {
	review: ["learn_pattern", "recall", "rate_pattern"],
	past: ["learn_pattern", "recall", "rate_pattern"],
	tidy: ["propose_change"],
	check: ["recall"],
};

/** The names most like a mistyped one: those that contain its letters in order, else a shorter start of it. */
export function nearNames(typed: string, names: string[]): string[] {
	for (let length = typed.length; length >= Math.min(3, typed.length) && length > 0; length--) {
		const near = fuzzyFilter(names, typed.slice(0, length), (name) => name);
		if (near.length > 0) return near.slice(0, 5);
	}
	return [];
}

export function unknownModel(ctx: ExtensionContext, name: string): Error {
	const usable = ctx.modelRegistry.getAvailable().map(modelName);
	const near = [
		...new Set([...nearNames(name, usable), ...nearNames(name, ctx.modelRegistry.getAll().map(modelName))]),
	];
	const hint = near.length > 0 ? `Near matches: ${near.slice(0, 5).join(", ")}.` : "See pi --list-models.";
	return new Error(`Pi knows no model "${name}". ${hint} Choose one with /hindsight config set-model.`);
}

/** By exact id or `provider/id`. Where several providers have the id, the session's or the only usable one. */
export function findModel(ctx: ExtensionContext, name: string, provider: string = ""): Model<Api> | undefined {
	const models = ctx.modelRegistry.getAll().filter((model) => !provider || model.provider === provider);
	const byId = models.filter((model) => model.id === name);
	const usable = byId.filter((model) => ctx.modelRegistry.hasConfiguredAuth(model));
	return (
		models.find((model) => modelName(model) === name) ??
		byId.find((model) => model.provider === ctx.model?.provider) ??
		(usable.length === 1 ? usable[0] : byId.length === 1 ? byId[0] : undefined)
	);
}

/** The configured model, else the session's. An unknown one is kept as it is, to fail in the open later. */
export function reviewerModel({ ctx, settings }: Session): ModelChoice {
	const wanted = {
		provider: settings.provider || (ctx.model?.provider ?? ""),
		id: settings.model || (ctx.model?.id ?? ""),
	};
	const { provider, id } = (settings.model && findModel(ctx, settings.model, settings.provider)) || wanted;
	return { provider, id };
}

/** The key from `--api-key`, which exists in this process alone. */
export async function runtimeKey({ modelRegistry }: ExtensionContext, provider: string): Promise<string | undefined> {
	const isRuntime = modelRegistry.getProviderAuthStatus(provider).source === "runtime";
	return isRuntime ? modelRegistry.getApiKeyForProvider(provider) : undefined;
}

export function accessTo({ modelRegistry }: ExtensionContext, model: Model<Api>): Access {
	return {
		baseUrl: model.baseUrl,
		source: modelRegistry.getProviderAuthStatus(model.provider).source,
		oauth: modelRegistry.isUsingOAuth(model),
		fromExtension: model.api === VIRTUAL_API || modelRegistry.getRegisteredProviderIds().includes(model.provider),
	};
}

/** Not `process.argv[1]`, which is somebody else's program where Pi is embedded, and not PATH, which may lack it. */
function piCommand(): Route["pi"] {
	const isCompiled = process.versions.bun && /\$bunfs|~BUN/.test(process.argv[1] ?? "");
	if (isCompiled) return [process.execPath];
	const { bin } = JSON.parse(readFileSync(join(getPackageDir(), "package.json"), "utf8"));
	return [process.execPath, join(getPackageDir(), typeof bin === "string" ? bin : String(Object.values(bin)[0]))];
}

export async function routeFor(session: Session, job: Job): Promise<Route> {
	const { ctx, settings, store } = session;
	const model = ctx.modelRegistry.find(job.model.provider, job.model.id);
	if (!model) throw unknownModel(ctx, modelName(job.model));
	const access = accessTo(ctx, model);
	const providers = ctx.modelRegistry.getRegisteredProviderIds();
	const builtin =
		model.provider === LLAMA_PROVIDER || (model.api === VIRTUAL_API && providers.includes(LLAMA_PROVIDER));
	const mustSearch =
		access.fromExtension && model.provider !== LLAMA_PROVIDER && settings.reviewerExtensions.length === 0;
	const found = mustSearch
		? await (await lazily(() => import("./provider-search.ts"))).providerExtensions(model, ctx.cwd)
		: [];
	const named = settings.reviewerExtensions.map((name) =>
		name.startsWith(".") ? join(store.folder, name) : expandHome(name),
	);
	return {
		pi: piCommand(),
		extensions: [
			join(PACKAGE_ROOT, "src", "index.ts"),
			...(builtin ? [`builtin:${LLAMA_PROVIDER}`] : []),
			...found,
			...named,
		],
		model: job.model,
		access,
		apiKey: await runtimeKey(ctx, model.provider),
		tools: [...TOOLS[job.kind], ...(job.journal ? ["write_journal"] : [])],
		// The reviewer runs in another folder, where a relative path would mean something else.
		env: { ...process.env, PI_CODING_AGENT_DIR: resolve(getAgentDir()) },
	};
}
