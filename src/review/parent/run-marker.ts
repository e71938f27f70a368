/** Tells the reviewers of this store when the user's run needs a model server on this machine. */

import { existsSync } from "node:fs";
import { tolerate } from "../../base/errors.ts";
import { HEARTBEAT_MS, type Lock } from "../../base/lock.ts";
import type { Session } from "../../core/session.ts";
import { localServer, newRunLock } from "../local-server.ts";

export function markRuns(session: Session): void {
	const { store } = session;
	let held: { server: string; lock: Lock; heartbeat: NodeJS.Timeout } | undefined;

	const end = (): void => {
		clearInterval(held?.heartbeat);
		held?.lock.release();
		held = undefined;
	};
	const begin = (): void => {
		const server = localServer(session.ctx.model?.baseUrl);
		if (server === held?.server) return;
		end();
		// A store that nothing has written to has no reviewers, and one that we cannot write to is not ours to mark.
		if (!server || !existsSync(store.statePath())) return;
		const lock = newRunLock(store, server);
		if (!tolerate(["EROFS", "EACCES"], () => lock.tryTake())) return;
		// A prompt can fail before its run starts, and then nothing says that it has ended.
		const beat = (): void => (session.ctx.isIdle() ? end() : lock.touch());
		held = { server, lock, heartbeat: setInterval(() => session.inBackground(beat), HEARTBEAT_MS).unref() };
	};

	session.on("before_agent_start", begin);
	// This covers a run that an extension starts, and a change of model during a run.
	session.on("turn_start", begin);
	session.on("agent_settled", end);
	session.on("session_shutdown", end);
}
