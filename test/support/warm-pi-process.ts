/** Does what Pi's command does, once for each message, so that Pi's modules are loaded only once. */

import { once } from "node:events";
import { enableCompileCache } from "node:module";
import { Readable } from "node:stream";
import { pathToFileURL } from "node:url";

enableCompileCache();
const cli = process.argv[2];
const { main } = await import(new URL("index.js", pathToFileURL(cli)).href);
process.emitWarning = () => {};

process.on("message", async ({ args, cwd, env, stdin = "" }) => {
	for (const name of Object.keys(process.env)) delete process.env[name];
	Object.assign(process.env, env);
	process.chdir(cwd);
	process.argv = [process.execPath, cli, ...args];
	Object.defineProperty(process, "stdin", { value: Readable.from([stdin]), configurable: true });
	process.exitCode = 0;

	// The run is over when a process of its own would end, so whatever keeps Pi alive still hangs the test.
	process.channel.unref();
	await Promise.all([main(args), once(process, "beforeExit")]);
	process.channel.ref();
	process.send(process.exitCode);
});
