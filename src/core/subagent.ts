/** Tells the user's session from a subagent's, whose prompts a model writes. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

/** Holds the pid of the first Pi in a process tree. Subagents that extensions start have no other mark. */
const PARENT_VARIABLE = "PI_HINDSIGHT_PARENT";
/** Pi evaluates our modules anew for each session, so what sessions share has to be global. */
const USERS_SESSION = Symbol.for("pi-hindsight.users-session");
const shared = globalThis as { [USERS_SESSION]?: { id?: string } };

/**
 * Pi's own program gives its user one session at a time: the first that it loads us for, and then each that replaces
 * it. An extension has made any other. A program that embeds Pi may have many users, so there every session is theirs.
 */
export function watchForSubagent(pi: ExtensionAPI): () => boolean {
	process.env[PARENT_VARIABLE] ??= String(process.pid);
	if (process.env.PI_SESSION_ID || process.env[PARENT_VARIABLE] !== String(process.pid)) return () => true;
	if (!process.env.PI_CODING_AGENT) return () => false;

	const isFirst = !shared[USERS_SESSION];
	shared[USERS_SESSION] ??= {};
	let isUsers = false;
	// Pi always sends this to its user's session. An extension need not send it to its own.
	pi.on("session_start", ({ reason }, { sessionManager }) => {
		const id = sessionManager.getSessionId();
		const isSuccessor = reason === "reload" ? id === shared[USERS_SESSION]?.id : reason !== "startup";
		isUsers = isFirst || isSuccessor;
		if (isUsers) shared[USERS_SESSION] = { id };
	});
	return () => !isUsers;
}
