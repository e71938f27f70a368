import { once } from "node:events";
import { createInterface } from "node:readline";

/** A client of `pi --mode rpc`, which is a UI as far as extensions can tell. */
export class RpcPi {
	events = [];
	stderr = "";
	/** Answers Pi's dialogs. */
	answer = () => ({ cancelled: true });
	#waiters = new Set();
	#requests = 0;
	#lines;

	constructor(child) {
		this.child = child;
		child.stderr.on("data", (data) => {
			this.stderr += data;
		});
		this.#lines = createInterface({ input: child.stdout }).on("line", (line) => {
			const event = JSON.parse(line);
			this.events.push(event);
			if (["confirm", "select", "editor", "input"].includes(event.method)) {
				this.#write({ type: "extension_ui_response", id: event.id, ...this.answer(event) });
			}
			for (const waiter of this.#waiters) waiter(event);
		});
	}

	#write(message) {
		this.child.stdin.write(`${JSON.stringify(message)}\n`);
	}

	next(test) {
		return new Promise((resolve) => {
			const waiter = (event) => test(event) && this.#waiters.delete(waiter) && resolve(event);
			this.#waiters.add(waiter);
		});
	}

	async send(command) {
		const id = `request-${++this.#requests}`;
		const response = this.next((event) => event.type === "response" && event.id === id);
		this.#write({ id, ...command });
		const { success, error, data } = await response;
		if (!success) throw new Error(`${command.type}: ${error}`);
		return data;
	}

	async prompt(message) {
		const settled = this.next((event) => event.type === "agent_settled");
		await this.send({ type: "prompt", message });
		await settled;
	}

	/** Runs a slash command, and gives what it said. */
	async command(message) {
		const before = this.notices.length;
		await this.send({ type: "prompt", message });
		return this.notices.slice(before).join("\n");
	}

	get notices() {
		return this.events.filter((event) => event.method === "notify").map((event) => event.message);
	}

	get statuses() {
		return this.events.filter((event) => event.method === "setStatus").map((event) => event.statusText);
	}

	get errors() {
		return this.events.filter((event) => event.type === "extension_error");
	}

	/** Stops listening, and drops what Pi still writes. */
	detach() {
		this.#lines.close();
		this.child.stdout.resume();
		this.child.stderr.removeAllListeners("data");
	}

	async quit() {
		this.child.stdin.end();
		await once(this.child, "close");
	}
}
