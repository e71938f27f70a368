import { fork } from "node:child_process";
import { fstatSync, ftruncateSync, openSync, readSync, rmSync } from "node:fs";
import { join } from "node:path";

function namelessFile(path) {
	const file = openSync(path, "a+");
	rmSync(path);
	return file;
}

function takeText(file) {
	const bytes = Buffer.alloc(fstatSync(file).size);
	readSync(file, bytes, { position: 0 });
	ftruncateSync(file);
	return bytes.toString();
}

/**
 * Runs one `pi -p` after another in the same process, as loading Pi is most of the cost of a run. Each run reads its
 * arguments, environment and files anew, loads our bundle anew, and forks real reviewers.
 */
export class WarmPi {
	isBusy = false;
	#child;
	/** It prints to files. Unlike pipes, they are known to be whole when a run has ended. */
	#outputs;

	#start(cli, env) {
		this.#outputs ??= ["stdout", "stderr"].map((name) => namelessFile(join(env.TMPDIR, `${process.pid}.${name}`)));
		const script = join(import.meta.dirname, "warm-pi-process.ts");
		return fork(script, [cli], { env, execArgv: [], stdio: ["ignore", ...this.#outputs, "ipc"] });
	}

	async run(cli, request) {
		if (!this.#child?.connected) this.#child = this.#start(cli, request.env);
		const child = this.#child;
		const { promise, resolve } = Promise.withResolvers();
		this.isBusy = true;
		child.on("message", resolve).on("exit", resolve).send(request);
		const code = await promise;
		child.off("message", resolve).off("exit", resolve);
		this.isBusy = false;
		const [stdout, stderr] = this.#outputs.map(takeText);
		return { stdout, stderr, code };
	}

	/** Ends a run that a failed test has left behind. */
	interrupt() {
		if (this.isBusy) this.#child.kill("SIGKILL");
	}
}
