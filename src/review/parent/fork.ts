/** Starts a reviewer: a detached `pi -p` that shares no stream with us, so that nobody ever waits for it. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { getAgentDir, getPackageDir } from "@earendil-works/pi-coding-agent";
import { describe } from "../../base/errors.ts";
import { makeFolder } from "../../base/files.ts";
import { lazily, PACKAGE_ROOT } from "../../base/package.ts";
import { expandHome } from "../../base/project.ts";
import type { Session } from "../../core/session.ts";
import { hasRuntimeKey, runtimeKey } from "../../transcript/transcript.ts";
import type { Job } from "../job.ts";
import { batchKeyOf, JOB_KINDS, modelName } from "../job.ts";
import type { Launch } from "../launch.ts";
import { accessTo, KEY_VARIABLE, LAUNCH_VARIABLE, stderrTail, VIRTUAL_API } from "../launch.ts";
import type { Slots } from "../slots.ts";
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
	const tools = [
		...JOB_KINDS[job.kind].tools,
		...session.plugins.flatMap((plugin) => plugin.reviewerTools?.(job) ?? []),
	];
	return [
		...piArguments(),
		...["-p", "--no-builtin-tools", "--tools", tools.join(","), "--no-session", "--no-approve", "--offline"],
		...["--no-extensions", "--no-mcp", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files"],
		...(await extensionsFor(session, model)).flatMap((extension) => ["-e", extension]),
		...["--provider", model.provider, "--model", model.id, "--thinking", "off", "--append-system-prompt", ""],
		// Anyone can read argv. This stand-in outranks stored logins, and the reviewer swaps the real key in.
		...(hasRuntimeKey(session.ctx, model.provider) ? ["--api-key", "from-environment"] : []),
		// The reviewer replaces this prompt with the digest once it has a slot.
		"review",
	];
}

/** Does nothing when too many reviewers wait already. `onFailure` is called if the reviewer dies while we are there. */
export async function forkReviewer(
	session: Session,
	slots: Slots,
	job: Job,
	onFailure: (cause: string) => void,
): Promise<void> {
	const { ctx, store } = session;
	const model = ctx.modelRegistry.find(job.model.provider, job.model.id);
	if (!model) throw unknownModel(ctx, modelName(job.model));
	const cwd = store.statePath("reviewer");
	const stderr = join(cwd, `${randomUUID()}.stderr`);
	const launch: Launch = {
		batch: batchKeyOf(job),
		session: job.session,
		model: job.model,
		access: accessTo(ctx, model),
		stderr,
	};
	const env = {
		...process.env,
		// The reviewer runs in another folder, where a relative path would mean something else.
		PI_CODING_AGENT_DIR: resolve(getAgentDir()),
		PI_HINDSIGHT_DIR: store.folder,
		[LAUNCH_VARIABLE]: JSON.stringify(launch),
		[KEY_VARIABLE]: await runtimeKey(ctx, model.provider),
	};
	const args = await reviewerArguments(session, job, model);
	const end = (failure?: string): void => {
		if (failure) onFailure(`${failure} ${stderrTail(stderr)}`);
		rmSync(stderr, { force: true });
	};

	const ticket = slots.takeTicket(launch.batch);
	if (!ticket) return;
	let errors: number | undefined;
	try {
		makeFolder(cwd);
		errors = openSync(stderr, "w", 0o600);
		const child = spawn(process.execPath, args, {
			cwd,
			env,
			detached: true,
			windowsHide: true,
			stdio: ["ignore", "ignore", errors],
		});
		child.on("error", (error) => end(`The reviewer could not start: ${describe(error)}.`));
		child.on("exit", (code, signal) =>
			end(code === 0 ? undefined : `The reviewer ended with ${signal ?? `exit code ${code}`}.`),
		);
		child.unref();
		if (child.pid) ticket.handTo(child.pid);
	} finally {
		if (errors !== undefined) closeSync(errors);
		ticket.release();
	}
}
