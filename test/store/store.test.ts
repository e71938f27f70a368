import { spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { editText } from "../../src/base/files.ts";
import { RecordLog } from "../../src/base/record-log.ts";
import { tempFolder, tempStore } from "../support/fixtures.ts";
import { ROOT, write } from "../support/sandbox.ts";

const WRITER = join(ROOT, "test/support/endless-writer.ts");
const add = (store, summary, detail = "") =>
	store.change({}, (draft) => draft.add("MEMORY.md", { type: "workflow", confidence: 0.6, tags: [], summary, detail }));
const modeOf = (path) => fs.statSync(path).mode & 0o777;

test("a write that the system cuts short leaves the file as it was", async () => {
	const store = tempStore();
	for (const name of ["one", "two"]) await add(store, name, "x".repeat(3000));
	const before = fs.readFileSync(store.path("MEMORY.md"));
	const limited = spawnSync("bash", ["-c", 'ulimit -f 4; exec "$@"', "bash", process.execPath, WRITER, store.folder]);
	expect(String(limited.stderr)).toMatch(/Could not write .*MEMORY\.md: EFBIG.*then try again/);
	expect(fs.readFileSync(store.path("MEMORY.md"))).toEqual(before);
	expect(fs.readdirSync(store.folder).sort()).toEqual(["MEMORY.md", "USER.md", "state"]);
});

test.each([
	[
		"a merge conflict",
		"§ hint_a\n---\n<<<<<<< HEAD\nOne\n=======\nTwo\n>>>>>>> theirs\n",
		/MEMORY\.md:3 holds a merge-conflict marker/,
	],
	[
		"binary data",
		Buffer.from([0x89, 0x50, 0xff, 0xfe, 0xfd, 0x80, 0x81]),
		/MEMORY\.md:1 is not valid UTF-8.*Save it as UTF-8/,
	],
	["damaged UTF-8", Buffer.concat([Buffer.from("§ hint_a\n---\ncaf"), Buffer.from([0xe9])]), /Save it as UTF-8/],
	["33 MB", Buffer.alloc(33 * 1024 * 1024, "a"), /limit of 32 MB/],
])("a file with %s is neither empty nor overwritten", async (_name, content, message) => {
	const store = tempStore();
	write(store.path("MEMORY.md"), content);
	expect(await store.convertLegacyEncodings()).toEqual([]);
	expect(() => store.live()).toThrow(message);
	await expect(add(store, "New")).rejects.toThrow(message);
	expect(fs.readFileSync(store.path("MEMORY.md")).equals(Buffer.from(content))).toBe(true);
});

test("links and modes are kept, new files are private, and a read-only file is respected", async () => {
	const store = tempStore();
	const target = write(join(tempFolder(), "dotfiles.md"), "");
	fs.chmodSync(target, 0o640);
	fs.symlinkSync(target, store.path("MEMORY.md"));
	await add(store, "Through the link");
	expect(fs.readFileSync(target, "utf8")).toContain("Through the link");
	expect(fs.lstatSync(store.path("MEMORY.md")).isSymbolicLink()).toBe(true);
	expect([target, store.path("USER.md"), store.history.path, store.statePath()].map(modeOf)).toEqual([
		0o640, 0o600, 0o600, 0o700,
	]);
	fs.chmodSync(target, 0o444);
	await expect(add(store, "Refused")).rejects.toThrow(/read-only/);
});

test("an entry over 8 KB is refused", async () => {
	await expect(add(tempStore(), "Long", "字".repeat(3000))).rejects.toThrow(/8 KB/);
});

test("an editor's save between our read and our rename is kept", () => {
	const path = write(join(tempFolder(), "file.md"), "one\n");
	editText(path, (text) => {
		if (text === "one\n") fs.appendFileSync(path, "by hand\n");
		return `${text}ours\n`;
	});
	expect(fs.readFileSync(path, "utf8")).toBe("one\nby hand\nours\n");
});

test("a log drops its older half when full, and survives half a line", () => {
	const log = new RecordLog(join(tempFolder(), "log.jsonl"), 400);
	for (let number = 0; number < 100; number++) log.append({ number });
	fs.appendFileSync(log.path, '\n{"numb');
	log.append({ number: 100 });
	expect(log.read().slice(-2)).toEqual([{ number: 99 }, { number: 100 }]);
	expect(fs.statSync(log.path).size).toBeLessThan(450);
});

test("a log gives its recent records, and the rest when they are asked for", () => {
	const log = new RecordLog(join(tempFolder(), "log.jsonl"), 4000);
	for (const record of [9, 1, 5, 6].map((at) => ({ at, text: "消\n" }))) log.append(record);
	const times = (isRecent) => log.read(isRecent).map((record) => record.at);
	expect([times(({ at }) => at > 2), times(), times(({ at }) => at > 5)]).toEqual([[5, 6], [9, 1, 5, 6], [6]]);
	expect(log.read()[0].text).toBe("消\n");
});
