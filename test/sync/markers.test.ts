import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { purge } from "../../src/learn/purge.ts";
import { applyResolution, planResolution } from "../../src/sync/markers.ts";
import { tempFolder } from "../support/fixtures.ts";
import { Machine } from "./machines.ts";

/** A store in a repository of its own, after git has merged two branches of it. */
async function afterGitMerge(style, { base, ours, theirs }) {
	const machine = new Machine();
	const settings = ["user.name=test", "user.email=test@example.invalid", `merge.conflictStyle=${style}`];
	const options = { cwd: machine.store.folder, env: { PATH: process.env.PATH, HOME: tempFolder() }, stdio: "pipe" };
	const flags = settings.flatMap((setting) => ["-c", setting]);
	const git = (...args) => execFileSync("git", [...flags, ...args], options);
	const commit = async (change) => {
		await change(machine);
		git("add", "--all");
		git("commit", "-m", "Lessons");
	};
	git("init", "-b", "ours");
	await commit(base);
	git("checkout", "-b", "theirs");
	await commit(theirs);
	git("checkout", "ours");
	await commit(ours);
	expect(spawnSync("git", [...flags, "merge", "theirs"], options).status).toBe(1);
	return machine;
}

async function resolve({ store }) {
	const resolution = planResolution(store);
	await applyResolution(store, { project: "/shop" }, resolution);
	return resolution.notices.join("\n");
}

const STYLES = ["merge", "diff3", "zdiff3"];
const base = (machine) => machine.learn("hint_a", "Use pnpm", { helped: 1 });

test.each(STYLES)("in the %s style, both new lessons stay, and undo brings the markers back", async (style) => {
	const adds = (id, summary) => async (machine) => {
		await machine.learn(id, summary, { detail: "The same reason" });
		machine.write("REVIEW.md", `Title\n=====\n${summary}\n`);
	};
	const machine = await afterGitMerge(style, { base, ours: adds("hint_o", "Ours"), theirs: adds("hint_t", "Theirs") });
	const conflicted = [machine.read("MEMORY.md"), machine.read("REVIEW.md")];
	expect(() => machine.store.live()).toThrow(/merge-conflict marker.*\/hindsight sync/);
	expect(await resolve(machine)).toBe("");
	expect(machine.store.live().map(({ summary, detail, helped }) => [summary, detail, helped])).toEqual([
		["Use pnpm", "", 1],
		["Theirs", "The same reason", undefined],
		["Ours", "The same reason", undefined],
	]);
	expect(machine.read("REVIEW.md")).toBe("Title\n=====\nTheirs\nOurs\n");
	await machine.curator.undo();
	expect([machine.read("MEMORY.md"), machine.read("REVIEW.md")]).toEqual(conflicted);
	await machine.curator.redo();
	expect(machine.summaries()).toHaveLength(3);
});

test.each([
	["merge", 4],
	["diff3", 6],
])("in the %s style, counts come to %i and one wording is archived", async (style, helped) => {
	const machine = await afterGitMerge(style, {
		base,
		ours: (side) => side.patch("hint_a", { helped: 3, summary: "Use bun" }),
		theirs: (side) => side.patch("hint_a", { helped: 4, summary: "Use yarn" }),
	});
	expect(await resolve(machine)).toContain("Both sides edited hint_a");
	expect([machine.store.live(), machine.summaries("ARCHIVE.md")]).toMatchObject([
		[{ summary: "Use bun", helped }],
		["Use yarn"],
	]);
});

test.each(STYLES)("in the %s style, what the other side forgot or purged is gone", async (style) => {
	const machine = await afterGitMerge(style, {
		base: (side) => base(side).then(() => side.learn("hint_b", "Ask Zebedee")),
		ours: (side) => side.rate("hint_a").then(() => side.rate("hint_b")),
		theirs: (side) => side.curator.forget(["hint_a"]).then(() => purge(side.store, ["hint_b"])),
	});
	await resolve(machine);
	expect([machine.summaries(), machine.summaries("ARCHIVE.md")]).toEqual([[], ["Use pnpm", "(purged)"]]);
	expect(machine.read("state/history.jsonl")).not.toContain("Zebedee");
});

test("CRLF and a byte-order mark are kept", async () => {
	const machine = new Machine();
	machine.write("USER.md", "\uFEFF<<<<<<< HEAD\r\n§\r\nOne\r\n=======\r\n§\r\nTwo\r\n>>>>>>> other\r\n");
	await resolve(machine);
	expect(machine.read("USER.md")).toBe("\uFEFF§\r\nTwo\r\n\r\n§\r\nOne\r\n");
});

test("settings are merged key by key", async () => {
	const machine = new Machine();
	const side = (project, more) => `"disabledProjects": ["${project}"], ${more}\n`;
	const [ours, theirs] = [side("/a", '"inject": true'), side("/b", '"inject": false, "autoReflect": false')];
	machine.write("config.json", `{\n<<<<<<< HEAD\n${ours}=======\n${theirs}>>>>>>> other\n}\n`);
	expect(await resolve(machine)).toBe("Both sides set inject. It is now true, not false.");
	expect(JSON.parse(machine.read("config.json"))).toEqual({
		disabledProjects: ["/a", "/b"],
		inject: true,
		autoReflect: false,
	});
});

test.each([
	["never closed", "§\nOne\n<<<<<<< HEAD\n§\nTwo\n=======\n", 3],
	["never opened", "§\nOne\n=======\n>>>>>>> other\n", 4],
	["nested", "<<<<<<< HEAD\n<<<<<<< HEAD\n=======\n>>>>>>> other\n=======\n>>>>>>> other\n", 1],
])("a conflict that is %s is left to the user", (_name, text, line) => {
	const machine = new Machine();
	machine.write("MEMORY.md", text);
	expect(() => planResolution(machine.store)).toThrow(`MEMORY.md:${line} has a conflict marker without its partners`);
});

test("a file that is edited while the question is open is left alone", async () => {
	const machine = new Machine();
	machine.write("MEMORY.md", "<<<<<<< HEAD\n§\nOne\n=======\n§\nTwo\n>>>>>>> other\n");
	const resolution = planResolution(machine.store);
	machine.write("MEMORY.md", "§\nBy hand\n");
	await expect(applyResolution(machine.store, {}, resolution)).rejects.toThrow("has been edited");
	expect(machine.summaries()).toEqual(["By hand"]);
});
