/** The tools that the working agent has. */

import type { Host } from "../core/core.ts";
import type { Session } from "../core/session.ts";
import { isOff } from "../core/switches.ts";
import { evidenceIn, OWN_TOOLS, shownIn } from "../transcript/transcript.ts";
import { learnPatternTool } from "./learn-pattern.ts";
import { recallTool } from "./recall.ts";

/** Takes our tools away where hindsight is off. Only `/hindsight on` adds them, so the user's own choice stands. */
export function setToolsActive({ pi }: Session, active: boolean): void {
	const others = pi.getActiveTools().filter((name) => !OWN_TOOLS.includes(name));
	pi.setActiveTools(active ? [...others, ...OWN_TOOLS] : others);
}

export function registerAgentTools(host: Host): void {
	const { pi } = host;
	const learnPattern = learnPatternTool((ctx) => {
		const session = host.session(ctx);
		session.requireWritable();
		const { store, project, settings } = session;
		const shown = new Set(shownIn(session).ids());
		const origin = { session: session.id };
		return {
			store,
			project,
			origin,
			source: "agent",
			evidence: evidenceIn(session),
			shown,
			approval: settings.approval,
			likenesses: async (summary) =>
				(await session.sense.get(settings))?.likenesses(summary, session.catalog.entries()),
		};
	});
	if (host.mode === "on") pi.registerTool(learnPattern);
	pi.registerTool(
		recallTool((ctx) => {
			const session = host.session(ctx);
			if (isOff(session.situation)) throw new Error("Hindsight is off in this project.");
			// An unreadable file is an error here, not an empty result.
			session.store.live();
			return session;
		}),
	);
	pi.on(
		"session_start",
		host.hook((_event, session) => {
			if (isOff(session.situation)) setToolsActive(session, false);
		}),
	);
}
