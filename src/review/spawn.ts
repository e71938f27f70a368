/** Starts a reviewer: a detached `pi -p` that shares no stream with us, so that nobody ever waits for it. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe } from "../base/errors.ts";
import { makeFolder } from "../base/files.ts";
import { LAUNCH_VARIABLE, type Launch, stderrTail } from "./launch.ts";
import type { ReviewQueue } from "./queue.ts";

/** Does nothing when too many reviewers wait already. `onFailure` is called if the reviewer dies while we are there. */
export function spawnReviewer(
	{ store, slots }: ReviewQueue,
	launch: Omit<Launch, "stderr">,
	env: NodeJS.ProcessEnv,
	onFailure: (cause: string) => void,
): void {
	const cwd = store.statePath("reviewer");
	const stderr = join(cwd, `${randomUUID()}.stderr`);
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
		const child = spawn(process.execPath, launch.args, {
			cwd,
			env: { ...env, [LAUNCH_VARIABLE]: JSON.stringify({ ...launch, stderr }) },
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
