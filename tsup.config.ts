import { defineConfig } from "tsup";

export default defineConfig({
	entry: { index: "src/index.ts" },
	format: "esm",
	target: "node22",
	// Commands, screens and the reviewer are chunks of their own, which Pi does not load at start-up.
	splitting: true,
	clean: true,
	removeNodeProtocol: false,
	noExternal: ["nanoid", "porter2"],
});
