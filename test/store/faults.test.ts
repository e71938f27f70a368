import * as fs from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { editText, realTarget, replaceFile } from "../../src/base/files.ts";
import { Curator } from "../../src/learn/curate.ts";
import { Store } from "../../src/store/store.ts";
import { projectAt, tempFolder, tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

/** `faults.before` runs ahead of each of these calls, and may throw in its place. */
const faults = vi.hoisted(() => ({ before: undefined }));
vi.mock("node:fs", async (original) => {
	const real = await original();
	const names = ["renameSync", "writeFileSync", "appendFileSync", "rmSync", "unlinkSync", "realpathSync"];
	const watched =
		(name) =>
		(...args) => {
			faults.before?.(name, ...args);
			return real[name](...args);
		};
	return { ...real, ...Object.fromEntries(names.map((name) => [name, watched(name)])) };
});
afterEach(() => {
	faults.before = undefined;
});

const systemError = (code) => Object.assign(new Error(code), { code });

function failRenames(code, times, meanwhile = () => {}) {
	let left = times;
	faults.before = (name) => {
		if (name !== "renameSync" || left-- <= 0) return;
		meanwhile();
		throw systemError(code);
	};
}

test.each(["EPERM", "EBUSY", "EACCES"])("a rename that gives %s for a moment is tried again", (code) => {
	const path = write(join(tempFolder(), "file.md"), "old");
	failRenames(code, 3);
	replaceFile(path, "new");
	expect(fs.readFileSync(path, "utf8")).toBe("new");
});

test("a file that stays open is left whole, with the next step", () => {
	const folder = tempFolder();
	const path = write(join(folder, "file.md"), "old");
	failRenames("EBUSY", Number.POSITIVE_INFINITY);
	expect(() => replaceFile(path, "new")).toThrow(/Could not write .*file\.md.*close it/);
	expect([fs.readFileSync(path, "utf8"), fs.readdirSync(folder)]).toEqual(["old", ["file.md"]]);
});

test("what the program that had the file open saved is kept", () => {
	const path = write(join(tempFolder(), "file.md"), "one\n");
	failRenames("EPERM", 1, () => fs.appendFileSync(path, "theirs\n"));
	editText(path, (text) => `${text}ours\n`);
	expect(fs.readFileSync(path, "utf8")).toBe("one\ntheirs\nours\n");
});

test("a path whose root is missing resolves to itself", () => {
	const path = join(tempFolder(), "notes", "file.md");
	faults.before = (name) => {
		if (name === "realpathSync") throw systemError("ENOENT");
	};
	expect(realTarget(path)).toBe(path);
});

const NEW = { type: "workflow", confidence: 0.6, tags: [], summary: "New", detail: "" };
const texts = (store) => ["MEMORY.md", "ARCHIVE.md"].map((file) => store.entries(file).map((entry) => entry.text));

/** A kill leaves the disk as it is at that moment, so this copies the folder before each write, and during each append. */
async function atEveryPoint(store, change) {
	const copies = [];
	const copy = () => {
		const folder = tempFolder();
		fs.cpSync(store.folder, folder, { recursive: true, filter: (path) => !path.endsWith("locks") });
		copies.push(new Store(folder));
		return folder;
	};
	const observe = (name, path, data) => {
		if (name === "realpathSync") return;
		faults.before = undefined;
		copy();
		if (name === "appendFileSync") fs.appendFileSync(path.replace(store.folder, copy()), data.slice(0, 50));
		faults.before = observe;
	};
	faults.before = observe;
	await change();
	faults.before = undefined;
	return copies;
}

test.each([
	["a new lesson", ["absent", "whole"], (draft) => draft.add("MEMORY.md", NEW)],
	["a patch", ["absent", "whole"], (draft, old) => draft.patch(old, { pinned: true })],
	["a removal", ["absent", "whole"], (draft, old) => draft.remove(old)],
	[
		"a replacement",
		["absent", "partial", "whole"],
		(draft, old) => draft.archive(old, `replaced by ${draft.add("MEMORY.md", NEW).id}`),
	],
])(
	"a writer of %s that is killed at any point leaves a true history, and can be undone",
	async (_name, outcomes, plan) => {
		const store = tempStore();
		write(store.path("MEMORY.md"), "§ hint_old\n---\nOld\n");
		const before = texts(store);
		const copies = await atEveryPoint(store, () =>
			store.change({ jobs: ["job"] }, (draft) => {
				plan(draft, store.live()[0]);
				draft.notes.push("Changed");
			}),
		);
		const notes = { absent: [], partial: ["Interrupted, and only partly done: Changed"], whole: ["Changed"] };
		const seen = new Set();
		for (const copy of copies) {
			const matches = (state) => JSON.stringify(texts(copy)) === JSON.stringify(state);
			const outcome = matches(before) ? "absent" : matches(texts(store)) ? "whole" : "partial";
			seen.add(outcome);
			const announced = () =>
				copy.history
					.read()
					.filter((change) => change.jobs?.includes("job"))
					.flatMap((change) => change.notes);
			expect(announced()).toEqual(notes[outcome]);
			await new Curator(copy, projectAt("/app"), {}).undo();
			expect([texts(copy), announced()]).toEqual([before, notes[outcome]]);
		}
		expect([...seen]).toEqual(outcomes);
	},
);
