import { lazily } from "../base/package.ts";
import { COMMANDS } from "../core/command-names.ts";
import { QUESTIONS_KEY } from "../review/parent/status-display.ts";
import type { Command, Features } from "./invocation.ts";
import type { CommandRunner } from "./run.ts";

/** The commands' code is loaded when one is first used or completed. */
export function registerCommands(features: Features, loadFeatureCommands: () => Promise<Command[]>): void {
	const { session } = features;
	let loading: Promise<CommandRunner> | undefined;
	const runner = (): Promise<CommandRunner> => {
		loading ??= lazily(async () => new (await import("./run.ts")).CommandRunner(features, await loadFeatureCommands()));
		return loading;
	};
	session.pi.registerShortcut(QUESTIONS_KEY, {
		description: "Answer hindsight's reports and questions",
		async handler(ctx) {
			session.bind(ctx);
			await (await runner()).run("pending ask");
		},
	});
	for (const [name, description] of Object.entries(COMMANDS)) {
		const lead = name === "forget" ? "forget " : "";
		session.pi.registerCommand(name, {
			description,
			async handler(args, ctx) {
				session.bind(ctx);
				session.instructions.take(ctx.getSystemPromptOptions());
				await (await runner()).run(lead + args);
			},
			getArgumentCompletions: async (typed) => (await runner()).complete(lead, typed),
		});
	}
}
