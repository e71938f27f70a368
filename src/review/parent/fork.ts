/** Starts a reviewer: a detached `pi -p` that shares no stream with us, so that nobody ever waits for it. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, readFileSync, rmSync } from "node:fs";
import { describe, ifExists } from "../../base/errors.ts";
import { makeFolder } from "../../base/files.ts";
import type { Job, ModelChoice } from "../job-files.ts";
import type { ReviewQueue } from "../queue.ts";
import { batchKeyOf } from "../slots.ts";

/** Makes a Pi a reviewer, and so keeps it from starting one. It holds the `Order` as JSON. */
export const ORDER_VARIABLE = "PI_HINDSIGHT_REVIEWER";
export const KEY_VARIABLE = "PI_HINDSIGHT_REVIEWER_API_KEY";

/** How a Pi reaches a model. The reviewer's must equal its parent's, or it would bill another account. */
export interface Access {
	baseUrl: string;
	source?: string;
	oauth: boolean;
	fromExtension: boolean;
}

export interface Route {
	/** The program and its leading arguments. */
	pi: [string, ...string[]];
	/** Ours first, then those that provide the model or its login. */
	extensions: string[];
	model: ModelChoice;
	access: Access;
	apiKey?: string;
	tools: string[];
	env: NodeJS.ProcessEnv;
}

export interface Order {
	lane: string;
	session: string;
	model: ModelChoice;
	access: Access;
	stderr: string;
}

export function stderrTail(stderr: string): string {
	return (ifExists(() => readFileSync(stderr, "utf8")) ?? "").trim().slice(-400);
}

function reviewerArguments({ extensions, model, apiKey, tools }: Route): string[] {
	return [
		...["-p", "--no-builtin-tools", "--tools", tools.join(","), "--no-session", "--no-approve", "--offline"],
		...["--no-extensions", "--no-mcp", "--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files"],
		...extensions.flatMap((extension) => ["-e", extension]),
		...["--provider", model.provider, "--model", model.id, "--thinking", "off", "--append-system-prompt", ""],
		// Anyone can read argv. This stand-in outranks stored logins, and the reviewer swaps the real key in.
		...(apiKey ? ["--api-key", "from-environment"] : []),
		// The reviewer replaces this prompt with the digest once it has a slot.
		"review",
	];
}

/** Gives false when the job has to stay on disk for now. `onEnd` is called if we are still there when it ends. */
export function forkReviewer(desk: ReviewQueue, job: Job, route: Route, onEnd: (failure?: string) => void): boolean {
	const lane = batchKeyOf(job);
	const ticket = desk.slots.takeTicket(lane);
	if (!ticket) return false;
	const cwd = desk.store.statePath("reviewer");
	const stderr = desk.store.statePath("reviewer", `${randomUUID()}.stderr`);
	const order: Order = { lane, session: job.session, model: route.model, access: route.access, stderr };
	const env = {
		...route.env,
		PI_HINDSIGHT_DIR: desk.store.folder,
		[ORDER_VARIABLE]: JSON.stringify(order),
		[KEY_VARIABLE]: route.apiKey,
	};
	const end = (failure?: string): void => {
		onEnd(failure && `${failure} ${stderrTail(stderr)}`);
		rmSync(stderr, { force: true });
	};
	let errors: number | undefined;
	try {
		makeFolder(cwd);
		errors = openSync(stderr, "w", 0o600);
		const [program, ...leading] = route.pi;
		const child = spawn(program, [...leading, ...reviewerArguments(route)], {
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
		return true;
	} finally {
		if (errors !== undefined) closeSync(errors);
		ticket.release();
	}
}
