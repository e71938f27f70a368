import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox.ts";

test("the README's demo learns a lesson, and the next Pi acts on it", async () => {
	const { stdout } = await promisify(execFile)(process.execPath, ["scripts/demo.ts"], { cwd: ROOT });
	expect(stdout).toMatch(/pnpm add lodash.*<hindsight>.*Use pnpm, not npm/s);
});
