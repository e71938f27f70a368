import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tempStore } from "../support/fixtures.ts";
import { ROOT } from "../support/sandbox.ts";

const WRITER = join(ROOT, "test/support/endless-writer.ts");

test("after SIGKILL at 200 random points, every acknowledged entry is there", { timeout: 300_000 }, async () => {
	const store = tempStore();
	const acknowledged = [];
	const killAfter = async (delay) => {
		const env = { ...process.env, NODE_COMPILE_CACHE: join(ROOT, ".cache", "compiled") };
		const writer = spawn(process.execPath, [WRITER, store.folder], { env, stdio: ["ignore", "pipe", "inherit"] });
		writer.stdout.on("data", (data) => acknowledged.push(...String(data).trim().split("\n")));
		await once(writer.stdout, "data");
		await sleep(delay);
		writer.kill("SIGKILL");
		await once(writer, "close");
	};
	const delays = await fc.sample(fc.integer({ min: 0, max: 15 }), { seed: 3, numRuns: 200 });
	for (let round = 0; round < delays.length; round += 2)
		await Promise.all(delays.slice(round, round + 2).map(killAfter));

	const next = { type: "workflow", confidence: 0.6, tags: [], summary: "The next writer", detail: "" };
	await store.change({}, (draft) => draft.add("MEMORY.md", next));
	const ids = new Set(store.entries("MEMORY.md").map((entry) => entry.id));
	expect(acknowledged.length).toBeGreaterThanOrEqual(200);
	expect(acknowledged.filter((id) => !ids.has(id))).toEqual([]);
	expect(store.problems()).toEqual([]);
});
