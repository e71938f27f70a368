import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { learns, PNPM, test } from "../support/fixtures.ts";
import { installerEnv } from "../support/installer-env.ts";
import { ROOT, write } from "../support/sandbox.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

async function installAndLearn(box, source) {
	box.settings({ packages: [] });
	const installed = await box.run(["install", source], { env: installerEnv() });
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

test("from the checkout", async ({ box }) => {
	await installAndLearn(box, ROOT);
});

test("from a git URL, which builds the bundle", { timeout: 300_000 }, async ({ box }) => {
	const tracked = execFileSync("git", ["ls-files", "-co", "--exclude-standard"], { cwd: ROOT, encoding: "utf8" });
	for (const file of tracked
		.trim()
		.split("\n")
		.filter((name) => existsSync(join(ROOT, name)))) {
		cpSync(join(ROOT, file), join(box.project, file));
	}
	box.git("init");
	box.git("add", ".");
	box.git("commit", "-m", "Release");
	const url = "https://git.example.invalid/team/pi-hindsight";
	box.git("config", "--global", `url.file://${box.project}.insteadOf`, url);
	await installAndLearn(box, url);
	const clone = join(box.agentDir, "git/git.example.invalid/team/pi-hindsight");
	write(join(clone, "src/extension.ts"), 'throw new Error("The source was loaded.");');
	expect(await box.command("/hindsight list")).toContain("2 total");

	// This is what an install with npm's scripts turned off leaves.
	cpSync(join(ROOT, "src/extension.ts"), join(clone, "src/extension.ts"));
	rmSync(join(clone, "dist"), { recursive: true });
	expect(await box.command("/hindsight list")).toContain("2 total");
});

test("from the npm pack tarball, which holds the bundle", { timeout: 300_000 }, async ({ box }) => {
	execFileSync("npm", ["pack", "--silent", "--pack-destination", box.home], { cwd: ROOT });
	const tarball = readdirSync(box.home).find((name) => name.endsWith(".tgz"));
	await installAndLearn(box, `npm:pi-hindsight@file:${join(box.home, tarball)}`);
	expect(readdirSync(join(box.agentDir, "npm/node_modules/pi-hindsight/src"))).toEqual(["index.ts"]);
});
