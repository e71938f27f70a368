import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ROOT } from "../support/sandbox.ts";

test("the README's demo learns a lesson, and the next Pi is stopped by it", async () => {
	const { stdout } = await promisify(execFile)(process.execPath, ["scripts/demo.ts"], { cwd: ROOT });
	expect(stdout).toMatch(/check: {run.*checkout page 500s.*was stopped.*<hindsight>.*Never run db.sh reset/s);
});
