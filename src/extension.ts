import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./pi/commands/register.ts";
import { Host } from "./pi/host.ts";
import { registerInjection } from "./pi/injection.ts";
import { registerRenderers } from "./pi/renderers.ts";
import { registerSchedule } from "./pi/schedule.ts";
import { registerAgentTools } from "./pi/tools/agent.ts";
import { registerTypedWords } from "./pi/typed-words.ts";
import { ORDER_VARIABLE } from "./review/fork.ts";

export async function hindsight(pi: ExtensionAPI): Promise<void> {
	const order = process.env[ORDER_VARIABLE];
	if (order) return (await import("./pi/reviewer/register.ts")).registerReviewer(pi, JSON.parse(order));

	const host = new Host(pi);
	registerCommands(host);
	if (host.mode === "off") return;
	registerRenderers(pi);
	registerAgentTools(host);
	registerTypedWords(host);
	registerInjection(host);
	registerSchedule(host);
}
