import { expect } from "vitest";
import { learns, PNPM } from "./fixtures.ts";
import { write } from "./sandbox.ts";
import { HAS_TMUX, Terminal } from "./terminal.ts";

export async function installAndLearn(box, source, env) {
	box.settings({ packages: [] });
	const installed = await box.run(["install", source], { env });
	expect(installed.code, installed.stderr).toBe(0);
	// Quoted YAML and a comment make both lazily loaded libraries load.
	write(box.store.path("USER.md"), "§ user_a\ntags: ['style']\n---\nAnswer briefly\n");
	box.config('{ // mine\n"maxInjected": 2 }');
	box.model.reviewer = learns(PNPM);
	expect(await box.ask("no, use pnpm")).toEqual({ stdout: "Done.\n", stderr: "", code: 0 });
	await box.ask("install lodash");
	expect(box.model.prompts[1].last).toContain("[60%] Use pnpm, not npm");
	expect(box.model.prompts[1].system).toContain("Answer briefly");

	const pi = await box.rpc();
	const { commands } = await pi.send({ type: "get_commands" });
	expect(commands.filter((command) => command.source === "prompt")).toEqual([]);
	expect(await pi.command("/hindsight list")).toContain("2 total: 1 user, 1 learned");
	expect(pi.stderr).toBe("");
	if (HAS_TMUX) await new Terminal(box, 200, 50).shows(/\[Extensions\]\s+(?:\S+:)?hindsight\s/);
}
