/**
 * A lock between processes that is free the moment its holder dies.
 *
 * A held lock is a folder with one file in it, named `<pid>.<host>.<label>.<space>.<start>`. It is taken by
 * renaming a prepared folder into place, which fails while a holder's file is there. A dead holder is removed by that
 * name, so two processes that both find it dead cannot remove each other's new lock.
 */

import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ifExists, tolerate } from "./errors.ts";
import { listFolder, makeFolder } from "./files.ts";
import { currentHost, isOwnHost, isRunning, processSpace, startOf } from "./processes.ts";

/** A holder touches its file this often, which exposes a dead holder on another machine or with a reused pid. */
export const HEARTBEAT_MS = 5000;
const ABANDONED_MS = 60_000;
/** How long a silent holder has to answer when it is challenged. */
const ANSWER_MS = 15_000;
const WAIT_MS = 20_000;

function isHere(name: string): boolean {
	const [, host = "", , space] = name.split(".");
	return (Boolean(space) && space === processSpace()) || isOwnHost(host);
}

function isAlive(path: string, name: string): boolean {
	const [id, , , space, start] = name.split(".");
	const pid = Number(id);
	const stats = fs.statSync(path, { throwIfNoEntry: false });
	const hasProcess = pid > 0 && isRunning(pid);
	if (!stats || (isHere(name) && !hasProcess)) return false;
	if (start && space && space === processSpace()) return startOf(pid) === start;

	const isChallenged = stats.size > 0;
	if (Date.now() - stats.mtimeMs < (isChallenged ? ANSWER_MS : ABANDONED_MS)) return true;
	if (isChallenged || !hasProcess) return false;
	// Either the pid was reused or the machine has slept. A holder that has slept empties its file at its next touch.
	ifExists(() => fs.writeFileSync(path, "?", { flag: "r+" }));
	return true;
}

export class Lock {
	readonly path: string;
	readonly #label: string;

	constructor(path: string, label: string = "held") {
		this.path = path;
		this.#label = label;
	}

	#name(pid: number = process.pid): string {
		return [pid, currentHost(), this.#label, processSpace(), startOf(pid)].join(".");
	}

	/** It is looked up, because the host's name may have changed since the lock was taken. */
	#ownFile(): string | undefined {
		return listFolder(this.path).find((name) => {
			const [pid, , label] = name.split(".");
			return Number(pid) === process.pid && label === this.#label && isHere(name);
		});
	}

	/** Gives the label of the living holder, and removes a dead one. */
	holder(): string | undefined {
		for (const name of listFolder(this.path)) {
			if (isAlive(join(this.path, name), name)) return name.split(".")[2];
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
		const name = this.#ownFile();
		if (name) fs.renameSync(join(this.path, name), join(this.path, this.#name(pid)));
	}

	touch(): void {
		const name = this.#ownFile();
		if (!name) return;
		ifExists(() => {
			fs.truncateSync(join(this.path, name));
			fs.utimesSync(join(this.path, name), new Date(), new Date());
		});
	}

	/** Does nothing unless this process is the holder. */
	release(): void {
		const name = this.#ownFile();
		if (name) this.#remove(name);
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
