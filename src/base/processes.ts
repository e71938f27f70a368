/** Tells whether a process id still means the process that it once did. */

import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { tolerate } from "./errors.ts";
import { hash } from "./strings.ts";

/** Only Linux has /proc, and a sandbox may hide it. */
function fromProc(read: () => string): string {
	return tolerate(["ENOENT", "ESRCH", "EACCES", "EPERM"], read) ?? "";
}

/** The fields after the command's name, which may hold spaces. The first is the state. */
function statusOf(pid: number): string[] {
	const text = fromProc(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
	return text.slice(text.lastIndexOf(")") + 2).split(" ");
}

export function isRunning(pid: number): boolean {
	if (tolerate(["ESRCH"], () => tolerate(["EPERM"], () => process.kill(pid, 0)) ?? true) === undefined) return false;
	// A zombie process still answers signals, and in a container nothing may ever reap it.
	return statusOf(pid)[0] !== "Z";
}

const START_TIME_FIELD = 19;
let knownSpace: string | undefined;

/** Names this boot and container, within which process ids are valid. Empty where the system does not tell. */
export function processSpace(): string {
	if (knownSpace !== undefined) return knownSpace;
	const boot = fromProc(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
	knownSpace = boot && hash(boot + fromProc(() => readlinkSync("/proc/self/ns/pid")), 8);
	return knownSpace;
}

/** Differs between two processes that had the same id. Empty where the system does not tell. */
export function startOf(pid: number): string {
	return statusOf(pid)[START_TIME_FIELD] ?? "";
}

const hostsSeen = new Set<string>();

/** A laptop's name can change with its network, so every name that this process has seen counts as its own. */
export function currentHost(): string {
	const host = hash(hostname(), 6);
	hostsSeen.add(host);
	return host;
}

export function isOwnHost(host: string): boolean {
	return host === currentHost() || hostsSeen.has(host);
}
