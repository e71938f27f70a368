import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { learns, PNPM, test } from "../support/fixtures.ts";
import { ROOT } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

/** Installs another version of Pi into .cache, once. */
function usePi(box, version) {
	const folder = join(ROOT, ".cache", `pi-${version}`);
	const home = join(folder, "node_modules/@earendil-works/pi-coding-agent");
	const args = [
		"install",
		"--prefix",
		folder,
		"--ignore-scripts",
		"--no-audit",
		`@earendil-works/pi-coding-agent@${version}`,
	];
	if (!existsSync(join(folder, "package-lock.json"))) execFileSync("npm", args, { stdio: "pipe" });
	box.pi = [process.execPath, join(home, JSON.parse(readFileSync(join(home, "package.json"), "utf8")).bin.pi)];
}

test.for(["0.87.1", "1.6.0"])(
	"Pi %s is told in one line which version is needed, and works on",
	{ timeout: 300_000 },
	async (version, { box }) => {
		usePi(box, version);
		box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM });
		const { stdout, stderr, code } = await box.ask("install lodash");
		expect([stdout, code, box.model.requests.length]).toEqual(["Done.\n", 0, 1]);
		expect(stderr).toMatch(/^hindsight: it needs Pi 1\.8\.0 or later.*\n$/);
	},
);

test("the loop and the checks work on Pi 1.9.1", { timeout: 300_000 }, async ({ box }) => {
	usePi(box, "1.9.1");
	box.model.reviewer = learns({ ...PNPM, check: "{run: [npm install]}" });
	expect((await box.ask("no, use pnpm")).stderr).toBe("");
	box.model.agent = inTurn(call("bash", { command: "npm install --offline" }));
	await box.ask("hello");
	expect(box.model.prompts.at(-1).last).toMatch(/was not run.*Use pnpm/s);
});
