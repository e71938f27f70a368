/**
 * Processes that run one Pi after another, as loading Pi's modules is most of the cost of a run. Each run reads its
 * arguments, environment and files anew, loads our bundle anew, and forks real reviewers.
 */

import { fork } from "node:child_process";
import { fstatSync, ftruncateSync, openSync, readSync, rmSync } from "node:fs";
import { join } from "node:path";
import { RpcPi } from "./rpc-pi.ts";

const SHUTDOWN_MS = 2000;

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

function start(cli, env, streams) {
	return fork(join(import.meta.dirname, "warm-pi-process.ts"), [cli], {
		env,
		execArgv: [],
		stdio: [...streams, "ipc"],
	});
}

/** Gives the exit code, whether or not the process outlives the run. */
async function endOfRun(child) {
	const { promise, resolve } = Promise.withResolvers();
	child.on("message", resolve).on("exit", resolve);
	const code = await promise;
	child.off("message", resolve).off("exit", resolve);
	return code;
}

const isAlive = (child) => child?.connected && !child.killed;

export class WarmPrint {
	isBusy = false;
	#child;
	/** It prints to files. Unlike pipes, they are known to be whole when a run has ended. */
	#outputs;

	async run(cli, { stdin = "", ...request }) {
		this.#outputs ??= ["stdout", "stderr"].map((name) =>
			namelessFile(join(request.env.TMPDIR, `${process.pid}.${name}`)),
		);
		if (!isAlive(this.#child)) this.#child = start(cli, request.env, ["ignore", ...this.#outputs]);
		this.isBusy = true;
		this.#child.send({ ...request, stdin });
		const code = await endOfRun(this.#child);
		this.isBusy = false;
		const [stdout, stderr] = this.#outputs.map(takeText);
		return { stdout, stderr, code };
	}

	/** Ends a run that a failed test has left behind. */
	release() {
		if (this.isBusy) this.#child.kill("SIGKILL");
	}
}

/** The process is the test's own, to quit or kill. If the test does neither, the next one gets it. */
export class WarmRpc {
	#child;
	#client;

	get isBusy() {
		return this.#client !== undefined && isAlive(this.#child);
	}

	run(cli, request) {
		if (!isAlive(this.#child)) this.#child = start(cli, request.env, ["pipe", "pipe", "pipe"]);
		this.#child.send(request);
		this.#client = new RpcPi(this.#child);
		return this.#client;
	}

	/** A Pi that is left with work in hand is not worth waiting for. */
	async release() {
		if (!this.isBusy) return;
		const timer = setTimeout(() => this.#child.kill("SIGKILL"), SHUTDOWN_MS);
		this.#child.send("release", () => {});
		await endOfRun(this.#child);
		clearTimeout(timer);
		this.#client.detach();
		this.#client = undefined;
	}
}
