import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { isRunning } from "../../src/base/processes.ts";
import { until } from "./sandbox.ts";

export const HAS_TMUX = spawnSync("tmux", ["-V"]).status === 0;

/** Pi's TUI in a tmux server of its own. */
export class Terminal {
	#socket;

	constructor(box, columns, rows = 24) {
		this.#socket = join(box.home, `tmux-${box.onDispose.length}`);
		const env = Object.entries({ ...box.env, TERM: "xterm-256color" }).map((pair) => pair.join("="));
		this.#tmux("new-session", "-d", "-x", columns, "-y", rows, "-c", box.project, "env", "-i", ...env, ...box.pi);
		const pid = Number(this.#tmux("display-message", "-p", "#{pane_pid}"));
		box.onDispose.push(() => {
			// Left to shut down by itself, Pi would write to the home while it is being removed.
			if (isRunning(pid)) process.kill(pid, "SIGKILL");
			spawnSync("tmux", ["-S", this.#socket, "kill-server"]);
		});
	}

	#tmux(...args) {
		return execFileSync("tmux", ["-u", "-f", "/dev/null", "-S", this.#socket, ...args.map(String)], {
			encoding: "utf8",
		});
	}

	get screen() {
		return this.#tmux("capture-pane", "-p");
	}

	/** With the escape sequences of its colours. */
	get colouredScreen() {
		return this.#tmux("capture-pane", "-p", "-e");
	}

	async shows(pattern) {
		await until(() => pattern.test(this.screen), pattern, 30).catch((error) => {
			throw new Error(`${error.message} in:\n${this.screen}`);
		});
		return this.screen;
	}

	type(text) {
		this.#tmux("send-keys", "-l", "--", text);
	}

	press(...keys) {
		this.#tmux("send-keys", ...keys);
	}

	async enter(line) {
		this.type(line);
		await until(() => this.screen.includes(line), `the editor to show ${line}`);
		this.press("Enter");
	}
}
