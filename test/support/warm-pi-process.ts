/** Does what Pi's command does, once for each request, so that Pi's modules are loaded only once. */

import { once } from "node:events";
import { enableCompileCache } from "node:module";
import { PassThrough } from "node:stream";
import { pathToFileURL } from "node:url";

enableCompileCache();
const cli = process.argv[2];
const { main } = await import(new URL("index.js", pathToFileURL(cli)).href);
const { stdin: realStdin, exit: realExit } = process;
process.emitWarning = () => {};

/** Without `stdin`, Pi reads the process's own. */
async function run({ args, cwd, env, stdin }) {
	for (const name of Object.keys(process.env)) delete process.env[name];
	Object.assign(process.env, env, { PI_CODING_AGENT: "true" });
	// Or every run after the first would count as a subagent that an extension made.
	delete globalThis[Symbol.for("pi-hindsight.users-session")];
	process.chdir(cwd);
	Object.assign(process, { argv: [process.execPath, cli, ...args], exit: realExit, exitCode: 0 });
	const value = stdin === undefined ? realStdin.pipe(new PassThrough()) : new PassThrough().end(stdin);
	Object.defineProperty(process, "stdin", { value, configurable: true });

	// The run is over when a process of its own would end, so whatever keeps Pi alive still hangs the test.
	process.channel.unref();
	main(args);
	await once(process, "beforeExit");
	process.channel.ref();
	process.send(process.exitCode);
}

/** Pi shuts down in RPC mode when its input ends. */
function release() {
	process.exit = () => {};
	realStdin.unpipe();
	process.stdin.end();
}

process.on("message", (request) => (request === "release" ? release() : run(request)));
