import { defineConfig } from "tsup";

export default defineConfig([
	{
		entry: ["src/extension.ts"],
		format: "cjs",
		target: "node22",
		shims: true,
		removeNodeProtocol: false,
		noExternal: ["nanoid"],
		// The bundle is a function of `require`, through which src/index.ts hands it Pi's own modules.
		// The brackets make V8 compile it at once, which puts it in Node's compile cache.
		banner: { js: "module.exports = (function (require) { const module = {};" },
		footer: { js: "return module.exports; });" },
	},
	{ entry: ["src/meaning/model-process.ts"], format: "esm", target: "node22", removeNodeProtocol: false },
]);
