/**
 * A lock between processes that is free the moment its holder dies.
 *
 * A held lock is a folder with one file in it, named `<pid>.<host>.<label>`. It is taken by renaming a prepared
 * folder into place, which fails while a holder's file is there. A dead holder is removed by that name, so two
 * processes that both find it dead cannot remove each other's new lock.
 */

import * as fs from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ifExists, tolerate } from "./errors.ts";
import { listFolder, makeFolder } from "./files.ts";
import { hash } from "./strings.ts";

/** A holder touches its file this often, which exposes a dead holder on another machine or with a reused pid. */
export const HEARTBEAT_MS = 10_000;
const ABANDONED_MS = 60_000;
const WAIT_MS = 20_000;

export function isRunning(pid: number): boolean {
	if (tolerate(["ESRCH"], () => tolerate(["EPERM"], () => process.kill(pid, 0)) ?? true) === undefined) return false;
	// A zombie process still answers signals, and in a container nothing may ever reap it.
	return !/\) Z /.test(
		tolerate(["ENOENT", "ESRCH", "EACCES"], () => fs.readFileSync(`/proc/${pid}/stat`, "utf8")) ?? "",
	);
}

export class Lock {
	readonly path: string;
	readonly #label: string;

	constructor(path: string, label: string = "held") {
		this.path = path;
		this.#label = label;
	}

	#name(pid: number = process.pid): string {
		return `${pid}.${hash(hostname(), 6)}.${this.#label}`;
	}

	/** Gives the label of the living holder, and removes a dead one. */
	holder(): string | undefined {
		for (const name of listFolder(this.path)) {
			const [pid, host, label] = name.split(".");
			const touched = ifExists(() => fs.statSync(join(this.path, name)).mtimeMs) ?? 0;
			const died = host === hash(hostname(), 6) && !(Number(pid) > 0 && isRunning(Number(pid)));
			if (!died && Date.now() - touched < ABANDONED_MS) return label;
			this.#remove(name);
		}
		return undefined;
	}

	tryTake(): boolean {
		if (this.holder()) return false;
		makeFolder(dirname(this.path));
		const prepared = fs.mkdtempSync(`${this.path}.${process.pid}.`);
		let isTaken = false;
		try {
			fs.writeFileSync(join(prepared, this.#name()), "", { mode: 0o600 });
			this.#removeIfEmpty();
			tolerate(["ENOTEMPTY", "EEXIST", "EPERM"], () => {
				fs.renameSync(prepared, this.path);
				isTaken = true;
			});
			return isTaken;
		} finally {
			if (!isTaken) fs.rmSync(prepared, { recursive: true, force: true });
		}
	}

	handTo(pid: number): void {
		fs.renameSync(join(this.path, this.#name()), join(this.path, this.#name(pid)));
	}

	touch(): void {
		ifExists(() => fs.utimesSync(join(this.path, this.#name()), new Date(), new Date()));
	}

	/** Does nothing unless this process is the holder. */
	release(): void {
		this.#remove(this.#name());
	}

	#remove(name: string): void {
		ifExists(() => fs.unlinkSync(join(this.path, name)));
		this.#removeIfEmpty();
	}

	#removeIfEmpty(): void {
		tolerate(["ENOENT", "ENOTEMPTY", "EEXIST"], () => fs.rmdirSync(this.path));
	}
}

/** Runs `action` while no other process changes the files of `folder`. It is synchronous, to keep the hold short. */
export async function withFolderLock<T>(folder: string, action: () => T): Promise<T> {
	const lock = new Lock(join(folder, "state", "locks", "write"));
	const deadline = Date.now() + WAIT_MS;
	while (!lock.tryTake()) {
		if (Date.now() > deadline) throw new Error(`Another Pi holds ${lock.path}. Try again in a minute.`);
		await sleep(2 + Math.random() * 20);
	}
	try {
		return action();
	} finally {
		lock.release();
	}
}
