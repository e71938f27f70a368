/** Builds dist/, which starts several times faster than the source. It is plain JavaScript because npm runs it on install. */

import { build } from "esbuild";

const common = { bundle: true, platform: "node", target: "node22", logLevel: "warning" };

await build({
	...common,
	entryPoints: ["src/extension.ts"],
	outfile: "dist/extension.cjs",
	format: "cjs",
	external: ["@earendil-works/*", "typebox"],
	// Without this, a late import of one of Pi's modules would bypass the `require` below.
	supported: { "dynamic-import": false },
	define: { "import.meta.url": "bundleUrl" },
	// The bundle is a function of `require`, through which src/index.ts hands it Pi's own modules.
	// The brackets make V8 compile it at once, which puts it in Node's compile cache.
	banner: {
		js: `const bundleUrl = require("node:url").pathToFileURL(__filename).href;
module.exports = (function (require) { "use strict"; const module = {};`,
	},
	footer: { js: "return module.exports; });" },
});

await build({
	...common,
	entryPoints: ["src/meaning/model-process.ts"],
	outfile: "dist/model-process.js",
	format: "esm",
	packages: "external",
});
