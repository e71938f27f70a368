/** Works out what a reviewer is started with, so that it reaches the model as this Pi does and loads nothing else. */

import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { getAgentDir, getPackageDir, readStoredCredential } from "@earendil-works/pi-coding-agent";
import { ifExists } from "../../base/errors.ts";
import { lazily, PACKAGE_ROOT } from "../../base/package.ts";
import { expandHome } from "../../base/paths.ts";
import { hash } from "../../base/strings.ts";
import type { Session } from "../../core/session.ts";
import { hasRuntimeKey, runtimeKey } from "../../transcript/transcript.ts";
import { batchKeyOf, JOB_KINDS, type Job, modelName } from "../job.ts";
import { accessTo, KEY_VARIABLE, VIRTUAL_API } from "../launch.ts";
import { localServer } from "../local-server.ts";
import type { ReviewQueue } from "../queue.ts";
import { spawnReviewer } from "../spawn.ts";
import { unknownModel } from "./models.ts";

const LLAMA_PROVIDER = "llama.cpp";

/** Not `process.argv[1]`, which is somebody else's program where Pi is embedded, and not PATH, which may lack Pi. */
function piArguments(): string[] {
	const isCompiled = process.versions.bun && /\$bunfs|~BUN/.test(process.argv[1] ?? "");
	if (isCompiled) return [];
	const { bin } = JSON.parse(readFileSync(join(getPackageDir(), "package.json"), "utf8"));
	return [join(getPackageDir(), typeof bin === "string" ? bin : String(Object.values(bin)[0]))];
}

/** Ours first, then those that provide the model or its login. */
async function extensionsFor({ ctx, settings, store }: Session, model: Model<Api>): Promise<string[]> {
	const isLlama = model.provider === LLAMA_PROVIDER;
	const mayRouteToLlama =
		model.api === VIRTUAL_API && ctx.modelRegistry.getRegisteredProviderIds().includes(LLAMA_PROVIDER);
	const extensions = [
		join(PACKAGE_ROOT, "src", "index.ts"),
		...(isLlama || mayRouteToLlama ? [`builtin:${LLAMA_PROVIDER}`] : []),
		...settings.reviewerExtensions.map((name) => (name.startsWith(".") ? join(store.folder, name) : expandHome(name))),
	];
	if (isLlama || settings.reviewerExtensions.length > 0 || !accessTo(ctx, model).fromExtension) return extensions;
	const { providerExtensions } = await lazily(() => import("./provider-search.ts"));
	return [...extensions, ...(await providerExtensions(model, ctx.cwd))];
}

async function reviewerArguments(session: Session, job: Job, model: Model<Api>): Promise<string[]> {
	const tools = [...JOB_KINDS[job.kind].tools, ...(job.journal ? ["write_journal"] : [])];
	return [
		...piArguments(),
		...["-p", "--no-builtin-tools", "--tools", tools.join(","), "--no-session", "--no-approve", "--offline"],
		...["--no-extensions", "--no-mcp", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files"],
		...(await extensionsFor(session, model)).flatMap((extension) => ["-e", extension]),
		...["--provider", model.provider, "--model", model.id, "--thinking", "off", "--append-system-prompt", ""],
		// OpenAI routes by this key. A digest shares its start with the project's others, a full context with the session's.
		...[
			"--session-id",
			`hindsight-${hash(session.settings.reviewContext === "full" ? job.session : job.project.name)}`,
		],
		// Anyone can read argv. This stand-in outranks stored logins, and the reviewer swaps the real key in.
		...(hasRuntimeKey(session.ctx, model.provider) ? ["--api-key", "from-environment"] : []),
		// The reviewer replaces this prompt with the digest once it has a slot.
		"review",
	];
}

/**
 * A key that the reviewer cannot get by itself: one from `--api-key`, or from a command in auth.json. Pi runs such a
 * command before it loads us, so in the reviewer's folder, and keeps the result.
 */
async function keyToPass({ ctx }: Session, provider: string): Promise<string | undefined> {
	const stored = readStoredCredential(provider);
	const isCommand = stored?.type === "api_key" && stored.key?.startsWith("!");
	return isCommand ? ctx.modelRegistry.getApiKeyForProvider(provider) : runtimeKey(ctx, provider);
}

export async function forkReviewer(
	session: Session,
	queue: ReviewQueue,
	job: Job,
	onFailure: (cause: string) => void,
): Promise<void> {
	const { ctx, store } = session;
	const model = ctx.modelRegistry.find(job.model.provider, job.model.id);
	if (!model) throw unknownModel(ctx, modelName(job.model));
	const launch = {
		batch: batchKeyOf(job),
		session: job.session,
		model: job.model,
		access: accessTo(ctx, model),
		args: await reviewerArguments(session, job, model),
		// The user is waiting for a job that they asked for and that does not learn.
		sharedServer: JOB_KINDS[job.kind].learns || !job.requested ? localServer(model.baseUrl) : undefined,
		parentFolder: ifExists(() => process.cwd()) ?? ctx.cwd,
	};
	const env = {
		...process.env,
		// The reviewer runs in another folder, where a relative path would mean something else.
		PI_CODING_AGENT_DIR: resolve(getAgentDir()),
		PI_HINDSIGHT_DIR: store.folder,
		[KEY_VARIABLE]: await keyToPass(session, model.provider),
	};
	spawnReviewer(queue, launch, env, onFailure);
}
