/** Joins our hooks to one Pi runtime. Pi makes a new one for every session, and so do we. */

import { join, resolve } from "node:path";
import { type ExtensionAPI, type ExtensionContext, getAgentDir } from "@earendil-works/pi-coding-agent";
import { describe } from "../base/errors.ts";
import { expandHome } from "../base/project.ts";
import { Session } from "./session.ts";
import { type Mode, parseMode } from "./switches.ts";

/** The pid of the Pi that a process descends from. Subagents that extensions start have no other mark. */
const PARENT_VARIABLE = "PI_HINDSIGHT_PARENT";

export function storeFolder(): string {
	const chosen = process.env.PI_HINDSIGHT_DIR?.trim();
	return chosen ? resolve(expandHome(chosen)) : join(getAgentDir(), "extensions", "hindsight");
}

export class Host {
	readonly pi: ExtensionAPI;
	readonly mode: Mode;
	readonly isSubagent: boolean;
	#session?: Session;

	constructor(pi: ExtensionAPI) {
		this.pi = pi;
		// Whoever sets an unknown value wants less than the default, so nothing is written.
		this.mode = parseMode(process.env.PI_HINDSIGHT) ?? "read";
		process.env[PARENT_VARIABLE] ??= String(process.pid);
		this.isSubagent = Boolean(process.env.PI_SESSION_ID) || process.env[PARENT_VARIABLE] !== String(process.pid);
	}

	get current(): Session | undefined {
		return this.#session;
	}

	session(ctx: ExtensionContext): Session {
		this.#session ??= new Session(this, ctx, storeFolder());
		this.#session.ctx = ctx;
		return this.#session;
	}

	/** Wraps an event handler, so that a fault of ours is one clear warning and Pi goes on. */
	hook<Event, Result>(
		handler: (event: Event, session: Session) => Result | Promise<Result>,
	): (event: Event, ctx: ExtensionContext) => Promise<Result | undefined> {
		return async (event, ctx) => {
			try {
				return await handler(event, this.session(ctx));
			} catch (error) {
				if (!this.#session) throw error;
				this.#session.warn(describe(error));
				return undefined;
			}
		};
	}
}
