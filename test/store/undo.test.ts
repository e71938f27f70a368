import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Curator } from "../../src/learn/curate.ts";
import { rate } from "../../src/learn/rating.ts";
import { FILES } from "../../src/store/entry.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";
import { filesUnder, ROOT, write } from "../support/sandbox.ts";

const TOKEN = `ghp_${"a1B2".repeat(9)}`;
const KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC";
const PRIVATE_KEY = `-----BEGIN PRIVATE KEY-----\n${KEY_LINE}\n-----END PRIVATE KEY-----`;

function setUp(memory = "") {
	const store = tempStore();
	write(store.path("MEMORY.md"), memory);
	const [here, there] = ["/here", "/there"].map((root) => new Curator(store, projectAt(root), {}));
	let sessions = 0;
	return {
		store,
		here,
		there,
		read: (file = "MEMORY.md") => (existsSync(store.path(file)) ? readFileSync(store.path(file), "utf8") : ""),
		summaries: (file = "MEMORY.md") => store.entries(file).map((entry) => entry.summary),
		learn: (summary, project) =>
			store.change({}, (draft) => {
				draft.notes.push(`Learned: ${summary}`);
				return draft.add("MEMORY.md", { type: "workflow", confidence: 0.6, tags: [], summary, detail: "", project });
			}),
		helped: (id) =>
			rate(id, "helped", undefined, { store, origin: { session: `s${sessions++}` }, shown: new Set([id]) }),
	};
}

test("undo passes over another project's change, says what it reverted and where, and redo takes it back", async () => {
	const { here, there, learn, summaries } = setUp();
	const { id } = await learn("Ours", "/here");
	await here.forget([id]);
	await learn("Theirs", "/there");
	expect(await here.undo()).toBe(
		`Undone: Forgot ${id}: Ours\nThat was in MEMORY.md and ARCHIVE.md, for this project. /hindsight redo takes this back.`,
	);
	expect(summaries()).toEqual(["Theirs", "Ours"]);
	expect(await there.redo()).toBe("Nothing to redo.");
	await learn("Everyone's");
	expect(await here.redo()).toContain(`Redone: Forgot ${id}: Ours`);
	expect(await there.undo()).toMatch(/Learned: Everyone's\n.*for every project/);
	expect(summaries()).toEqual(["Theirs"]);
});

test("a change to another project's lesson is undone where it was asked for", async () => {
	const { here, summaries } = setUp("§ hint_a\nproject: /there\n---\nTheirs\n");
	await here.forget(["hint_a"]);
	expect(await here.undo()).toContain("for other projects");
	expect(summaries()).toEqual(["Theirs"]);
});

test("undo finds the project of each change in the history of release 1.0", async () => {
	const { store, summaries } = setUp();
	cpSync(join(ROOT, "test/samples/format-1"), store.folder, { recursive: true });
	const shop = new Curator(store, projectAt("/shop", "example.com/team/shop"), {});
	for (const note of ["Squash commits", "Promoted", "Forgot"]) expect(await shop.undo()).toContain(note);
	expect(summaries()).toContain("Compress images before publishing");
	expect(summaries("ARCHIVE.md")).toEqual(["Install packages with yarn", "(purged)"]);
});

test("undo passes over ratings, and the lesson keeps them", async () => {
	const { store, here, learn, helped, summaries } = setUp();
	const [kept, forgotten] = [await learn("Kept"), await learn("Forgotten")];
	await here.pin([kept.id], true);
	await here.forget([forgotten.id]);
	const { confidence } = await helped(kept.id);
	expect(await here.undo()).toContain("Forgot ");
	expect(await here.undo()).toContain("Pinned");
	expect(store.live()[0]).toMatchObject({ helped: 1, confidence });
	expect(store.live()[0].pinned).toBeUndefined();
	await here.undo();
	await here.undo();
	expect(summaries()).toEqual([]);
	await here.redo();
	expect(store.live()).toMatchObject([{ summary: "Kept", helped: 1 }]);
});

test.each(["undo", "restore"])("with one id on two entries, forget and then %s keeps both", async (command) => {
	const { here, summaries, read } = setUp("§ hint_a\n---\nOriginal\n\n§ hint_a my copy\n---\nCopy\n");
	await here.forget(["hint_a"]);
	await here[command]("hint_a");
	expect([summaries().toSorted(), summaries("ARCHIVE.md")]).toEqual([["Copy", "Original"], []]);
	expect(read()).toContain(" my copy\n");
});

test("an entry does not overwrite another that has taken its id", async () => {
	const { store, here, summaries } = setUp("§ hint_a\n---\nFirst\n");
	await here.forget(["hint_a"]);
	write(store.path("MEMORY.md"), "§ hint_a\n---\nSecond\n");
	await here.forget(["hint_a"]);
	expect(summaries("ARCHIVE.md")).toEqual(["First", "Second"]);
	write(store.path("MEMORY.md"), "§ hint_a\n---\nThird\n");
	await here.restore("hint_a");
	expect(summaries()).toEqual(["Third", "Second"]);
});

test("a returning entry overwrites neither of two that have taken its id", async () => {
	const { store, here, summaries } = setUp("§ hint_a\n---\nFirst\n");
	await here.forget(["hint_a"]);
	write(store.path("MEMORY.md"), "§ hint_a\n---\nSecond\n\n§ hint_a\n---\nThird\n");
	await here.undo();
	expect([summaries(), store.problems()]).toEqual([["Second", "Third", "First"], []]);
});

test.each([
	["the summary", `§ hint_a\n---\nPush with ${TOKEN}\n`],
	["the header", `§ hint_a\nwhen: pushing with ${TOKEN}\n---\nPush gently\n`],
	["several lines", `§ hint_a\n---\nSign with this\n\n${PRIVATE_KEY}\n`],
	["an entry of one line", `§ Push with ${TOKEN}\n`],
	["a Windows file", `§\r\nPush with ${TOKEN}\r\n\r\nIt prints \x1b[1mdone\r\n`],
])("a secret in %s survives pin, undo and redo, and stays out of the history", async (_place, text) => {
	const { store, here, read } = setUp(text);
	await here.pin([store.live()[0].id], true);
	const pinned = read();
	await here.undo();
	expect(read()).toBe(text);
	await here.redo();
	expect(read()).toBe(pinned);
	const state = filesUnder(store.statePath()).map((path) => readFileSync(path, "utf8"));
	expect(state.join()).not.toMatch(new RegExp(`${TOKEN}|${KEY_LINE}`));
});

test("undo says so when a forgotten lesson comes back without its secret", async () => {
	const { here } = setUp(`§ hint_a\n---\nPush with ${TOKEN}\n`);
	await here.forget(["hint_a"]);
	expect(await here.undo()).toContain("[secret] stands where one was");
});

test("a clear of 10,000 entries can be undone after later changes, and so can what came before", {
	timeout: 120_000,
}, async () => {
	const entry = (_, number) => `§ hint_${number}\n---\nLesson ${number}\n\n${"Some detail. ".repeat(35).trim()}\n`;
	const text = Array.from({ length: 10_000 }, entry).join("\n");
	const { store, here, learn, read } = setUp(text);
	await here.pin(["hint_7"], true);
	await here.clear();
	expect(readFileSync(store.history.path).length).toBeGreaterThan(8 * 1024 * 1024);
	await learn("Later");
	for (const note of ["Later", "Cleared 10,000", "Pinned"]) expect(await here.undo()).toContain(note);
	expect(read() === text).toBe(true);
});

const CHANGES = ["learn", "forget", "restore", "pin", "edit", "clear"];
const sequences = (kinds) =>
	fc.array(fc.record({ kind: fc.constantFrom(...kinds), pick: fc.nat(20), elsewhere: fc.boolean() }), {
		minLength: 10,
		maxLength: 30,
	});

/** Each text is a word that occurs nowhere else, so it can be followed through the files. */
function player(box) {
	let words = 0;
	const word = () => `word${words++}x`;
	return async ({ kind, pick, elsewhere }) => {
		const { store, read } = box;
		const curator = elsewhere ? box.there : box.here;
		const choose = (entries) => entries[pick % entries.length];
		const [live, archived] = [choose(store.live()), choose(store.archived())];
		const append = (text) => write(store.path("MEMORY.md"), `${read()}\n${text}\n`);
		const actions = {
			learn: () => box.learn(word(), [undefined, "/here", "/there"][pick % 3]),
			forget: () => live && curator.forget([live.id]),
			restore: () => archived && curator.restore(archived.id),
			pin: () => live && curator.pin([live.id], !live.pinned),
			edit: () => live && curator.edit(live.id, word()),
			clear: () => curator.clear(),
			rate: () => live && box.helped(live.id),
			undo: () => curator.undo(),
			redo: () => curator.redo(),
			type: () => append(`§ ${word()} by hand`),
			copyLive: () => live && append(`§ ${live.id}\n---\n${word()}`),
			copyArchived: () => archived && append(`§ ${archived.id}\n---\n${word()}`),
			extend: () => live && write(store.path("MEMORY.md"), read().replace(live.summary, `$& ${word()}`)),
		};
		try {
			return await actions[kind]();
		} catch (error) {
			if (!/has been edited/.test(error.message)) throw error;
			return error;
		}
	};
}

test("undo and redo move through the same states as two stacks of snapshots", { timeout: 120_000 }, async () => {
	const property = fc.asyncProperty(sequences([...CHANGES, "undo", "undo", "redo"]), async (actions) => {
		const box = setUp("§ hint_a\n---\nFirst\n\n# Heading\n\n§\nSecond, without an id\n");
		const play = player(box);
		const snapshot = () => FILES.map((file) => box.store.entries(file).map((entry) => entry.text));
		const stacks = { undo: [], redo: [] };
		for (const { kind, pick } of actions) {
			// What redo does after a new change has no counterpart in this model.
			if (kind === "redo" && stacks.redo.length === 0) continue;
			const before = snapshot();
			await play({ kind, pick: pick * (kind === "learn" ? 3 : 1) });
			if (kind in stacks) {
				const expected = stacks[kind].pop();
				expect(snapshot()).toEqual(expected ?? before);
				if (expected) stacks[kind === "undo" ? "redo" : "undo"].push(before);
			} else if (String(snapshot()) !== String(before)) {
				stacks.undo.push(before);
				stacks.redo = [];
			}
		}
	});
	await fc.assert(property, { seed: 15, numRuns: 40 });
});

test("no sequence of changes, hand edits, undos and redos in two projects loses text", {
	timeout: 120_000,
}, async () => {
	const kinds = [...CHANGES, "rate", "type", "copyLive", "copyArchived", "extend", "undo", "undo", "undo", "redo"];
	const property = fc.asyncProperty(sequences(kinds), async (actions) => {
		const box = setUp();
		const play = player(box);
		const stored = () =>
			new Set(
				FILES.map(box.read)
					.join()
					.match(/word\d+x/g),
			);
		// Only these may take a word out of the files, and their opposite must bring it back.
		const opposites = { edit: "undo", undo: "redo", redo: "undo" };
		for (const action of actions) {
			const before = stored();
			await play(action);
			if (before.isSubsetOf(stored())) continue;
			expect(Object.keys(opposites)).toContain(action.kind);
			const after = stored();
			const opposite = opposites[action.kind];
			await play({ ...action, kind: opposite });
			expect([...before.difference(stored())]).toEqual([]);
			await play({ ...action, kind: opposites[opposite] });
			expect(stored()).toEqual(after);
		}
	});
	await fc.assert(property, { seed: 15, numRuns: 80 });
});
