/**
 * A model server on this machine often answers one request at a time, so a review would keep the user waiting. Each
 * run holds a lock that names its server, and a reviewer stays off a server while there is such a lock.
 */

import { randomUUID } from "node:crypto";
import { listFolder } from "../base/files.ts";
import { Lock } from "../base/lock.ts";
import { parseBoolean } from "../base/settings.ts";
import type { Store } from "../store/store.ts";

/** Set it to `off` for a local server that answers several requests at once, such as a proxy. */
const GIVE_WAY_VARIABLE = "PI_HINDSIGHT_GIVE_WAY";
const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])$/;

/** Names a server on this machine by its port, since `localhost` and `127.0.0.1` are the same. Undefined for others. */
export function localServer(baseUrl: string = ""): string | undefined {
	if (parseBoolean(process.env[GIVE_WAY_VARIABLE]) === false || !URL.canParse(baseUrl)) return undefined;
	const { hostname, port, protocol } = new URL(baseUrl);
	if (!LOOPBACK.test(hostname)) return undefined;
	return port || (protocol === "https:" ? "443" : "80");
}

export function newRunLock(store: Store, server: string): Lock {
	return new Lock(store.statePath("runs", `${server}-${randomUUID()}`));
}

export function isInUse(store: Store, server: string): boolean {
	// A name with a dot is a lock that is still being prepared.
	const runs = listFolder(store.statePath("runs")).filter(
		(name) => name.startsWith(`${server}-`) && !name.includes("."),
	);
	return runs.some((name) => new Lock(store.statePath("runs", name)).holder());
}
