import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { installerEnv } from "../support/installer-env.ts";
import { installAndLearn } from "../support/installing.ts";
import { ROOT, write } from "../support/sandbox.ts";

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
	await installAndLearn(box, url, installerEnv());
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
	await installAndLearn(box, `npm:pi-hindsight@file:${join(box.home, tarball)}`, installerEnv());
	expect(readdirSync(join(box.agentDir, "npm/node_modules/pi-hindsight/src"))).toEqual(["index.ts"]);
});
