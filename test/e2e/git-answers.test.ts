import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { PNPM, test } from "../support/fixtures.ts";
import { firstRequest, repository } from "../support/repositories.ts";
import { write } from "../support/sandbox.ts";

test("the first prompt in a clone through an alias has the lessons, and the next start runs no git", async ({
	box,
}) => {
	write(join(box.home, ".ssh/config"), "Host work\n  HostName example.com\n");
	const shop = repository(box, "shop", { origin: "git@work:acme/shop" });
	box.seed("MEMORY.md", { ...PNPM, id: "hint_pnpm", project: "example.com/acme/shop" });
	const trace = join(box.home, "git-ran");
	const spy = `#!/bin/sh\ntouch "${trace}"\nPATH="${box.env.PATH}" exec git "$@"\n`;
	chmodSync(write(join(box.home, "bin/git"), spy), 0o755);
	box.env.PATH = `${join(box.home, "bin")}:${box.env.PATH}`;
	const withLessons = { sent: expect.stringContaining(PNPM.summary), stderr: "" };

	expect([await firstRequest(box, shop), existsSync(trace)]).toEqual([withLessons, true]);
	rmSync(trace);
	expect([await firstRequest(box, shop), existsSync(trace)]).toEqual([withLessons, false]);
});
