import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { registerCommands } from "./commands/register.ts";
import { Host } from "./core/core.ts";
import { registerInjection } from "./inject/hooks.ts";
import { registerRenderers } from "./inject/renderers.ts";
import { ORDER_VARIABLE } from "./review/parent/fork.ts";
import { registerSchedule } from "./review/parent/scheduler.ts";
import { registerAgentTools } from "./tools/agent.ts";
import { registerTypedWords } from "./transcript/typed-words.ts";

export async function hindsight(pi: ExtensionAPI): Promise<void> {
	const order = process.env[ORDER_VARIABLE];
	if (order) return (await import("./review/child/hooks.ts")).registerReviewer(pi, JSON.parse(order));

	const host = new Host(pi);
	registerCommands(host);
	if (host.mode === "off") return;
	registerRenderers(pi);
	registerAgentTools(host);
	registerTypedWords(host);
	registerInjection(host);
	registerSchedule(host);
}
