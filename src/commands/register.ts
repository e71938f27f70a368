import { lazily } from "../base/package.ts";
import type { Host } from "../core/core.ts";

/** The commands' code is loaded when one is first used or completed. */
export function registerCommands(host: Host): void {
	const descriptions = {
		hindsight: "See and steer what Pi has learned",
		forget: "Make Pi forget an entry, by id or row number",
	};
	for (const [name, description] of Object.entries(descriptions)) {
		const lead = name === "forget" ? "forget " : "";
		host.pi.registerCommand(name, {
			description,
			handler: async (args, ctx) => (await lazily(() => import("./run.ts"))).run(lead + args, host.session(ctx)),
			getArgumentCompletions: async (typed) =>
				(await lazily(() => import("./run.ts"))).complete(lead, typed, host.current),
		});
	}
}
