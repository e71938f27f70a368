import { defineConfig } from "vitest/config";

export default defineConfig({
	test: {
		globalSetup: "test/support/global-setup.ts",
		testTimeout: 90_000,
		hookTimeout: 60_000,
		// One more than a small machine has cores, as a test often waits for a process to notice something.
		maxWorkers: 3,
		projects: [
			// These mock no module, so their files can share a worker, and with it a warm Pi.
			{ extends: true, test: { name: "e2e", include: ["test/e2e/**/*.test.ts"], isolate: false } },
			{ extends: true, test: { name: "unit", include: ["test/**/*.test.ts"], exclude: ["test/{e2e,full}/**"] } },
			{ extends: true, test: { name: "full", include: ["test/full/**/*.test.ts"] } },
		],
	},
});
