import { globSync, readFileSync } from "node:fs";
import { defineConfig } from "vitest/config";

const quick = globSync("test/**/*.test.ts", { exclude: ["test/full"] });
const mocking = quick.filter((file) => /\bvi\.|process\.env\.\w+ =/.test(readFileSync(file, "utf8")));

export default defineConfig({
	test: {
		globalSetup: "test/support/global-setup.ts",
		testTimeout: 90_000,
		hookTimeout: 60_000,
		// One more than a small machine has cores, as a test often waits for a process to notice something.
		maxWorkers: 3,
		projects: [
			// Files that mock nothing can share a worker, and with it its modules and a warm Pi.
			{ extends: true, test: { name: "shared", include: quick, exclude: mocking, isolate: false } },
			{ extends: true, test: { name: "isolated", include: mocking } },
			{ extends: true, test: { name: "full", include: ["test/full/**/*.test.ts"] } },
		],
	},
});
