import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Lock } from "../../src/base/lock.ts";
import { tempFolder } from "../support/fixtures.ts";

const machine = vi.hoisted(() => ({ host: "home", hasProc: true, start: undefined }));
vi.mock("node:os", async (original) => ({ ...(await original()), hostname: () => machine.host }));
vi.mock("../../src/base/processes.ts", async (original) => {
	const real = await original();
	return {
		...real,
		processSpace: () => (machine.hasProc ? real.processSpace() : ""),
		startOf: (pid) => (machine.hasProc ? (machine.start ?? real.startOf(pid)) : ""),
	};
});

function heldLock(hasProc) {
	Object.assign(machine, { host: "home", hasProc, start: undefined });
	const lock = new Lock(join(tempFolder(), "lock"));
	expect(lock.tryTake()).toBe(true);
	return lock;
}

function age(lock, seconds) {
	const then = new Date(Date.now() - seconds * 1000);
	utimesSync(join(lock.path, readdirSync(lock.path)[0]), then, then);
}

describe.for([
	["with /proc", existsSync("/proc/self")],
	["without /proc", false],
])("%s", ([, hasProc]) => {
	test("a holder keeps its lock through one sleep after another", () => {
		const lock = heldLock(hasProc);
		for (const seconds of [65, 36_000]) {
			age(lock, seconds);
			expect([lock.holder(), new Lock(lock.path).tryTake()]).toEqual(["held", false]);
			lock.touch();
		}
	});

	test("a lock whose pid went to another process is freed", () => {
		const lock = heldLock(hasProc);
		machine.start = "1";
		age(lock, 65);
		if (lock.holder()) age(lock, 16);
		expect(lock.holder()).toBeUndefined();
	});

	test("after the host's name has changed, the holder can release its lock", () => {
		const lock = heldLock(hasProc);
		machine.host = "cafe";
		lock.release();
		expect(existsSync(lock.path)).toBe(false);
	});

	test("after the host's name has changed, a dead holder is seen at once", async () => {
		const lock = heldLock(hasProc);
		const child = spawn("sleep", ["60"]);
		onTestFinished(() => child.kill());
		lock.handTo(child.pid);
		machine.host = "office";
		expect(lock.holder()).toBe("held");
		child.kill();
		await once(child, "exit");
		expect(lock.holder()).toBeUndefined();
	});
});
