import { defineConfig } from "vitest/config";

export default defineConfig({
	test: {
		include: ["test/**/*.test.ts"],
		globalSetup: "test/support/global-setup.ts",
		testTimeout: 90_000,
		hookTimeout: 60_000,
		maxWorkers: 2,
		// Each file would load the source anew, and no test leaves anything in a module.
		isolate: false,
	},
});
