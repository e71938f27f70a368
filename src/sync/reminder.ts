/** Says when lessons have gone unsent for a week. It needs no network, and no start-up or prompt waits for it. */

import { existsSync } from "node:fs";
import { lazily } from "../base/package.ts";
import type { Session } from "../core/session.ts";

const IDLE_MS = 1000;

export function remindOfUnsent(session: Session): void {
	const remind = async (): Promise<void> => {
		const { store } = session;
		if (!existsSync(store.statePath("sync", "state.json")) || !session.mayWrite || !store.isReadable()) return;
		const notice = (await lazily(() => import("./unsent.ts"))).unsentNotice(store);
		if (notice) session.warn(notice);
	};
	session.on("session_start", () => {
		if (session.ctx.hasUI) setTimeout(() => session.inBackground(remind), IDLE_MS).unref();
	});
}
