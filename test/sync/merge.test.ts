import * as fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { forgottenIn, forgottenLike } from "../../src/learn/forgotten.ts";
import { purge } from "../../src/learn/purge.ts";
import { projectAt } from "../support/fixtures.ts";
import { filesUnder, ROOT } from "../support/sandbox.ts";
import { killed, MemoryRemote, machines, syncAll } from "./machines.ts";

/** Two machines that share one lesson. */
async function pair(more = {}) {
	const { remote, all } = machines(2);
	await all[0].learn("hint_a", "Use pnpm", more);
	await syncAll(...all);
	return [...all, remote];
}

function everything({ store }) {
	return filesUnder(store.folder)
		.map((path) => fs.readFileSync(path, "utf8"))
		.join("\n");
}

describe("one lesson, changed on both sides", () => {
	test("changes to different fields both hold, and verdicts add up", async () => {
		const [a, b] = await pair({ helped: 1 });
		await a.patch("hint_a", { pinned: true, helped: 3, confidence: 0.8, applied: "2026-02-01" });
		await b.patch("hint_a", { summary: "Use pnpm 9", helped: 2, misled: 1, confidence: 0.5, applied: "2026-01-01" });
		expect(await syncAll(a, b)).toBe("");
		const expected = { summary: "Use pnpm 9", pinned: true, helped: 4, misled: 1, confidence: 0.7 };
		expect(a.get("hint_a")).toMatchObject({ ...expected, applied: "2026-02-01" });
		expect(a.content).toEqual(b.content);
	});

	test("of two wordings one wins with its own quote, and restore swaps them", async () => {
		const [a, b] = await pair();
		await a.patch("hint_a", { summary: "Use bun", quote: "use bun" });
		await b.patch("hint_a", { summary: "Use yarn" });
		const [, id] = /Both sides edited hint_a[\s\S]*restore (\S+) swaps them: Use bun/.exec(await syncAll(a, b));
		expect([a.summaries(), a.summaries("ARCHIVE.md")]).toEqual([["Use yarn"], ["Use bun"]]);
		expect(a.get("hint_a").quote).toBeUndefined();
		await a.curator.restore(id);
		await syncAll(a, b);
		expect([b.summaries(), b.summaries("ARCHIVE.md")]).toEqual([["Use bun"], ["Use yarn"]]);
	});

	test.each([
		["forgets", (a) => a.curator.forget(["hint_a"]), "forgotten"],
		["deletes", (a) => a.write("MEMORY.md", "# Lessons\n"), "deleted on another machine"],
	])("an edit is kept in the archive when the other side %s the lesson", async (_name, remove, reason) => {
		const [a, b] = await pair();
		await remove(a);
		await b.curator.edit("hint_a", "Use pnpm 9");
		expect(await syncAll(a, b)).toContain("so it is in the archive: Use pnpm 9");
		expect([a.summaries(), a.store.archived()]).toMatchObject([[], [{ summary: "Use pnpm 9", reason }]]);
	});

	test("a held lesson stays held until one side approves it", async () => {
		const [a, b] = await pair({ status: "pending", asks: ["preference"] });
		expect(b.get("hint_a").status).toBe("pending");
		await b.curator.answer(["hint_a"], "approve");
		await a.patch("hint_a", { tags: ["npm"] });
		await syncAll(a, b);
		expect(a.store.live()).toMatchObject([{ file: "USER.md", tags: ["npm"] }]);
		expect(a.get("hint_a").status).toBeUndefined();
	});

	test("an entry that is dropped from the archive goes, unless the other side restored it", async () => {
		const [a, b] = await pair();
		await a.learn("hint_b", "Lint first");
		await a.curator.forget(["hint_a", "hint_b"]);
		await syncAll(a, b);
		a.write("ARCHIVE.md", "");
		await b.curator.restore("hint_b");
		await syncAll(a, b);
		expect([a.summaries(), b.summaries("ARCHIVE.md")]).toEqual([["Lint first"], []]);
	});
});

describe("one lesson under two ids", () => {
	test("becomes one, with the cues, the check and the verdicts of both", async () => {
		const [a, b] = machines(2).all;
		await a.learn("hint_a", "Use pnpm", { helped: 2, when: "installing" });
		await a.learn("hint_shop", "Use pnpm", { project: "/shop" });
		b.write("MEMORY.md", "§ hint_b\nhelped: 3\nwhen: adding\ncheck: {run: [npm install]}\n---\nuse `pnpm`.\n");
		expect(await syncAll(a, b)).toContain("hint_b was merged into hint_a");
		expect(b.store.live().map(({ id }) => id)).toEqual(["hint_a", "hint_shop"]);
		expect(a.get("hint_a")).toMatchObject({ helped: 5, when: "installing, adding", check: expect.anything() });
		await purge(a.store, ["hint_a", "hint_shop"]);
		await syncAll(a, b);
		expect(everything(a) + everything(b)).not.toContain("pnpm");
	});

	test.each([0, 1])("goes if it was forgotten under the other, whichever side syncs first (%i)", async (first) => {
		const { all } = machines(2);
		await all[0].learn("hint_a", "Use pnpm");
		await all[0].curator.forget(["hint_a"]);
		await all[1].learn("hint_b", "Use pnpm");
		await all[1].learn("user_c", "Use pnpm", { created: "2999-01-01" }, "USER.md");
		await syncAll(all[first], all[1 - first]);
		expect(all[0].store.live().map(({ id }) => id)).toEqual(["user_c"]);
	});
});

describe("a purge", () => {
	test("erases the lesson and its twin from every file on the other side, and bars it there", async () => {
		const [a, b, remote] = await pair({ detail: "Ask Zebedee", when: "quokka season" });
		await b.rate("hint_a");
		await b.learn("hint_twin", "Use pnpm");
		await purge(a.store, ["hint_a"]);
		expect(everything(a)).not.toMatch(/pnpm|Zebedee|quokka/);
		const sentBefore = remote.commits.length;
		await syncAll(a, b);
		expect(everything(b) + JSON.stringify(remote.commits.slice(sentBefore))).not.toMatch(/pnpm|Zebedee|quokka/);
		expect(forgottenLike("use PNPM", forgottenIn(b.store, projectAt("/shop")))).toBeDefined();
	});

	test("takes the version that lost a conflict with it", async () => {
		const [a, b] = await pair();
		await a.curator.edit("hint_a", "Ask Zebedee");
		await b.curator.edit("hint_a", "Ask Quentin");
		await syncAll(a, b);
		await purge(a.store, ["hint_a"]);
		await syncAll(a, b);
		expect(everything(a) + everything(b)).not.toMatch(/Zebedee|Quentin/);
	});

	test("does not bar a lesson that the user types in again", async () => {
		const [a, b] = machines(2).all;
		a.write("MEMORY.md", "§\nUse pnpm\n");
		await syncAll(a, b);
		await purge(a.store, [a.store.live()[0].id]);
		await syncAll(a, b);
		a.write("MEMORY.md", "§\nUse pnpm\n");
		await syncAll(a, b);
		expect([b.summaries(), b.summaries("ARCHIVE.md")]).toEqual([["Use pnpm"], ["(purged)"]]);
	});
});

describe("hand-written text", () => {
	test("keeps its place, and entries without ids keep their bytes", async () => {
		const [a, b] = machines(2).all;
		a.write(
			"MEMORY.md",
			"# Mine\n\nRead this.\n\n## Build\n\n§\nOne\n§ Two\n\n## Tests\n\n§ hint_t\nowner: me\ntype: workflow\n---\nThree\n",
		);
		await syncAll(a, b);
		a.edit("MEMORY.md", "§ Two\n", "§ Two\n\n§\nFrom A\n");
		b.edit("MEMORY.md", "Read this.", "Read this first.");
		b.edit("MEMORY.md", "Three\n", "Three\n\n<!-- the end -->\n");
		await syncAll(a, b);
		expect(a.read("MEMORY.md")).toBe(
			"# Mine\n\nRead this first.\n\n## Build\n\n§\nOne\n§ Two\n\n§\nFrom A\n\n## Tests\n\n§ hint_t\nowner: me\ntype: workflow\n---\nThree\n\n<!-- the end -->\n",
		);
		expect(b.content).toEqual(a.content);
	});

	test("above the entries of two stores stays above them when they are joined", async () => {
		const [a, b] = machines(2).all;
		a.write("USER.md", "Laptop notes\n\n§\nBe brief\n");
		b.write("USER.md", "Desktop notes\n\n§\nBe kind\n\n§\nBe brief\n");
		await syncAll(a, b);
		expect(a.read("USER.md")).toBe("Laptop notes\nDesktop notes\n\n§\nBe kind\n\n§\nBe brief\n");
	});

	test("a lesson that is moved under another heading moves on the other side, and undo moves it back", async () => {
		const [a, b] = machines(2).all;
		const before = "# A\n\n§\nOne\n\n§\nTwo\n\n# B\n\n§\nThree\n";
		const after = "# A\n\n§\nTwo\n\n# B\n\n§\nThree\n\n§\nOne\n";
		a.write("MEMORY.md", before);
		await syncAll(a, b);
		a.write("MEMORY.md", after);
		await syncAll(a, b);
		expect(b.read("MEMORY.md")).toBe(after);
		await b.curator.undo();
		expect(b.read("MEMORY.md")).toBe(before);
	});

	test("an entry that is too large to use, and one with a borrowed id, travel too", async () => {
		const [a, b] = machines(2).all;
		const large = `§ hint_large\n---\nLarge\n\n${"word ".repeat(3000)}end`;
		a.write("MEMORY.md", `§ hint_a\n---\nOne\n\n${large}\n\n§ hint_a\n---\nTwo\n`);
		await syncAll(a, b);
		expect([b.summaries(), b.read("MEMORY.md").includes(large)]).toEqual([["One", "Two"], true]);
		expect(b.content).toEqual(a.content);
	});

	test.each([
		["PROJECTS.md", "a = b\nc = d\ne = f", "a = b\ne = f\ng = h", "a = b\nc = d\ne = x\ng = h", "a = b\ne = x\ng = h"],
		["REVIEW.md", "Be brief", "Be very brief", "Be brief, always", "Be very brief\nBe brief, always"],
		[
			"INSTRUCTIONS.md",
			"Run\n```\nmake\n```",
			"First\n```\nlint\n```\n\nRun\n```\nmake\n```",
			"Run\n```\nmake\n```\n\nThen\n```\nship\n```",
			"First\n```\nlint\n```\n\nRun\n```\nmake\n```\n\nThen\n```\nship\n```",
		],
	])("in %s is merged as lines with a base", async (file, base, first, second, merged) => {
		const [a, b] = machines(2).all;
		a.write(file, base);
		await syncAll(a, b);
		a.write(file, first);
		b.write(file, second);
		await syncAll(a, b);
		expect([a.read(file), b.read(file)]).toEqual([`${merged}\n`, `${merged}\n`]);
	});

	test.each(["utf8", "utf16le"])(
		"a %s file with a byte-order mark and CRLF keeps them, and they do not travel",
		async (encoding) => {
			const [a, b, remote] = await pair();
			const saved = (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, encoding);
			b.write("MEMORY.md", saved(b.read("MEMORY.md")));
			b.write("REVIEW.md", saved("One\nTwo\n"));
			await syncAll(b, a);
			expect(remote.text).not.toMatch(/\\r|\uFEFF/);
			await a.learn("hint_b", "Café");
			await a.rate("hint_a");
			a.edit("MEMORY.md", /^/, "# Mine\n\n");
			a.edit("REVIEW.md", "Two", "Three");
			expect(await syncAll(a, b)).toBe("");
			for (const file of ["MEMORY.md", "REVIEW.md"])
				expect(fs.readFileSync(b.store.path(file))).toEqual(saved(a.read(file)));
		},
	);
});

describe("counts add up once", () => {
	test("after a kill that followed the push, and many refused pushes after that", async () => {
		const [a, b, remote] = await pair();
		await a.rate("hint_a");
		remote.afterPush = killed;
		await expect(a.sync()).rejects.toThrow("killed");
		await b.rate("hint_a");
		await b.sync();
		await a.rate("hint_a");
		for (let attempt = 0; attempt < 5; attempt++) {
			remote.beforePush = killed;
			await expect(a.sync()).rejects.toThrow("killed");
		}
		await syncAll(a, b);
		expect([a.get("hint_a").helped, b.get("hint_a").helped]).toEqual([3, 3]);
	});

	test("when a sync is undone after a later rating, which deletes nothing elsewhere", async () => {
		const [a, b] = await pair();
		await a.rate("hint_a");
		await a.learn("hint_b", "Lint first");
		await syncAll(a, b);
		await b.rate("hint_a");
		await b.curator.undo();
		expect(b.summaries()).toEqual(["Use pnpm"]);
		await syncAll(b, a);
		expect([a.get("hint_a").helped, a.summaries(), b.content]).toEqual([2, ["Use pnpm", "Lint first"], a.content]);
	});

	test("when state/ was deleted", async () => {
		const [a, b] = await pair({ helped: 4 });
		fs.rmSync(b.store.statePath(), { recursive: true });
		await b.rate("hint_a");
		await syncAll(b, a);
		expect([a.get("hint_a").helped, a.summaries("ARCHIVE.md")]).toEqual([5, []]);
	});

	test("when both machines move to a new, empty repository", async () => {
		const [a, b] = await pair({ helped: 4 });
		a.remote = b.remote = Object.assign(new MemoryRemote(), { url: "other" });
		for (const machine of [a, b]) await machine.rate("hint_a");
		await syncAll(a, b);
		expect(a.get("hint_a").helped).toBe(6);
	});

	test("when the repository is set back, which deletes and revives nothing", async () => {
		const [a, b, remote] = await pair();
		await a.learn("hint_old", "Old");
		await syncAll(a, b);
		const kept = remote.commits.length;
		await a.rate("hint_a");
		await a.learn("hint_new", "New");
		await a.curator.forget(["hint_old"]);
		a.write("REVIEW.md", "A rule\n");
		await syncAll(a, b);
		remote.commits.length = kept;
		await syncAll(b, a);
		expect([a.get("hint_a").helped, a.summaries(), a.read("REVIEW.md")]).toEqual([1, ["Use pnpm", "New"], "A rule\n"]);
		expect(b.content).toEqual(a.content);
	});
});

test.each([
	["MEMORY.md", `§ hint_s\n---\nDeploy\n\nUse ghp_${"a1B2".repeat(9)}\n`, 5],
	["USER.md", `Notes\nDB_PASSWORD=hunter2hunter2X9\n\n§\nBe brief\n`, 2],
	["INSTRUCTIONS.md", `Connect to postgres://app:s3cr3tPassw0rd@db/app\n`, 1],
])("a secret in %s stops the push, and is not repeated", async (file, text, line) => {
	const { remote, all } = machines(1);
	all[0].write(file, text);
	const { message } = await all[0].sync().catch((error) => error);
	expect(message).toContain(`${file}:${line}\n`);
	expect(message + everything({ store: { folder: all[0].store.statePath() } })).not.toMatch(/a1B2|hunter2|s3cr3t/);
	expect(remote.commits).toHaveLength(1);
});

test("a store in format 1 syncs as it is", async () => {
	const [a, b] = machines(2).all;
	const sample = join(ROOT, "test/samples/format-1");
	fs.cpSync(sample, a.store.folder, { recursive: true });
	await syncAll(a, b);
	for (const file of ["MEMORY.md", "USER.md", "ARCHIVE.md"]) {
		const released = fs.readFileSync(join(sample, file), "utf8");
		expect([a.read(file), b.read(file)]).toEqual([released, released]);
	}
	expect(fs.readdirSync(b.store.folder).sort()).toEqual(["ARCHIVE.md", "MEMORY.md", "USER.md", "state"]);
});
