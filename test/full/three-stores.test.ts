import { appendFileSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { purge } from "../../src/learn/purge.ts";
import { filesUnder } from "../support/sandbox.ts";
import { killed, machines, syncAll } from "../sync/machines.ts";

const TEXT_FILES = ["REVIEW.md", "INSTRUCTIONS.md", "PROJECTS.md"];

/** What the user did on any machine, from which the end state follows. */
class Ledger {
	helped = new Map();
	/** Every wording that no machine has knowingly replaced, with its lesson's id. */
	wordings = new Map();
	forgotten = new Set();
	restored = new Set();
	deleted = new Set();
	purged = new Set();
	lines = new Set();
	#serial = 0;

	unique(prefix) {
		return `${prefix}${++this.#serial}x`;
	}
}

async function failingSync(machine, hook) {
	machine.remote[hook] = killed;
	await machine.sync().catch((error) => expect(error.message).toBe("killed"));
	machine.remote[hook] = undefined;
}

/** The process dies after it has written one of the files. */
async function syncKilledWhileWriting({ machine }) {
	const { store } = machine;
	const { record } = store.history;
	store.history.record = (change, writeFiles) =>
		record.call(store.history, change, () => {
			let writes = 0;
			store.path = (file) => (++writes > 1 ? killed() : Object.getPrototypeOf(store).path.call(store, file));
			try {
				writeFiles();
			} finally {
				delete store.path;
			}
		});
	await machine.sync().catch((error) => expect(error.message).toBe("killed"));
	delete store.history.record;
}

async function learn({ machine, ledger, pick }) {
	const [id, summary] = [ledger.unique("hint_"), ledger.unique("Lesson ")];
	await machine.learn(id, summary, pick % 5 === 0 ? { status: "pending" } : {}, pick % 4 ? "MEMORY.md" : "USER.md");
	ledger.wordings.set(summary, id);
}

const ACTIONS = {
	learn,
	typeLesson({ machine, ledger }) {
		const summary = ledger.unique("Typed ");
		machine.store.create();
		appendFileSync(machine.store.path("MEMORY.md"), `\n§\n${summary}\n`);
		ledger.wordings.set(summary, machine.store.live().at(-1).id);
	},
	async rate({ machine, ledger, lesson }) {
		if (!lesson) return;
		await machine.rate(lesson.id);
		ledger.helped.set(lesson.id, (ledger.helped.get(lesson.id) ?? 0) + 1);
	},
	async reword({ machine, ledger, lesson }) {
		if (!lesson) return;
		const summary = ledger.unique("Reworded ");
		await machine.curator.edit(lesson.id, summary);
		ledger.wordings.delete(lesson.summary);
		ledger.wordings.set(summary, lesson.id);
	},
	pin: ({ machine, lesson }) => lesson && machine.curator.pin([lesson.id], !lesson.pinned),
	async forget({ machine, ledger, lesson }) {
		if (!lesson) return;
		await machine.curator.forget([lesson.id]);
		ledger.forgotten.add(lesson.id);
	},
	async restore({ machine, ledger, pick }) {
		const forgotten = machine.store.archived().filter((entry) => entry.reason === "forgotten" && !entry.hash);
		const { id } = forgotten[pick % forgotten.length] ?? {};
		if (!id) return;
		await machine.curator.restore(id);
		ledger.restored.add(id);
	},
	async deleteByHand({ machine, ledger, lesson }) {
		if (!lesson) return;
		await machine.store.change({}, (draft) => draft.remove(lesson));
		ledger.deleted.add(lesson.id);
	},
	async purge({ machine, ledger, lesson }) {
		if (!lesson) return;
		await purge(machine.store, [lesson.id]);
		ledger.purged.add(lesson.id);
	},
	writeLine({ machine, ledger, pick }) {
		const file = [...TEXT_FILES, "MEMORY.md"][pick % 4];
		const line = ledger.unique("## Note ");
		appendFileSync(machine.store.path(file), `\n${line}\n`);
		ledger.lines.add(line);
	},
	strikeLine({ machine, ledger, pick }) {
		const file = TEXT_FILES[pick % 3];
		const line = /## Note \w+/.exec(machine.content[file])?.[0];
		if (!line) return;
		machine.edit(file, `${line}\n`, "");
		ledger.lines.delete(line);
	},
	sync: ({ machine }) => machine.sync(),
	syncRefused: ({ machine }) => failingSync(machine, "beforePush"),
	syncKilledAfterPush: ({ machine }) => failingSync(machine, "afterPush"),
	syncKilledWhileWriting,
	async syncOvertaken({ machine, neighbour }) {
		machine.remote.beforePush = () => neighbour.sync();
		await machine.sync();
		machine.remote.beforePush = undefined;
	},
	async syncWhileRating(context) {
		context.machine.remote.afterPush = () => ACTIONS.rate(context);
		await context.machine.sync();
		context.machine.remote.afterPush = undefined;
	},
	async syncAndUndo({ machine }) {
		const [before, last] = [machine.content, machine.store.history.read().at(-1)?.id];
		await machine.sync();
		const change = machine.store.history.read().at(-1);
		if (!change?.sync || change.id === last) return;
		await machine.curator.undo();
		// A purge cannot be undone.
		if (!machine.content["ARCHIVE.md"].includes("(purged)")) expect(machine.content).toEqual(before);
	},
};
const OFTEN = ["learn", "rate", "rate", "rate", "reword", "reword", "sync", "sync", "sync", "sync"];

function checkEndState(all, remote, ledger) {
	const [first] = all;
	for (const machine of all) expect(machine.content).toEqual(remote.commits.at(-1).sources);
	const entries = [...first.store.live(), ...first.store.archived()];
	expect(new Set(entries.map(({ id }) => id)).size).toBe(entries.length);
	const isErased = (id) => ledger.purged.has(id) || ledger.deleted.has(id);
	const onDisk = all.flatMap(({ store }) => filesUnder(store.folder)).map((path) => readFileSync(path, "utf8"));

	for (const [summary, id] of ledger.wordings) {
		if (ledger.purged.has(id)) expect(onDisk.join("\n")).not.toContain(summary);
		if (!isErased(id)) expect(entries.map((entry) => entry.summary)).toContain(summary);
		const isGone = isErased(id) || ledger.forgotten.has(id);
		if (!ledger.restored.has(id)) expect(Boolean(first.get(id)), id).toBe(!isGone);
	}
	for (const id of ledger.purged) expect(entries.find((entry) => entry.id === id)).toHaveProperty("hash");
	for (const [id, helped] of ledger.helped) {
		if (!isErased(id)) expect(entries.find((entry) => entry.id === id)).toMatchObject({ helped });
	}
	const lines = Object.values(first.content).flatMap((text) => text.split("\n"));
	expect(lines.filter((line) => line.startsWith("## Note")).sort()).toEqual([...ledger.lines].sort());
}

test("three stores that change and sync in any order end up equal, and lose nothing", async () => {
	const step = fc.tuple(fc.constantFrom(...Object.keys(ACTIONS), ...OFTEN), fc.nat(2), fc.nat(59));
	const property = fc.asyncProperty(fc.array(step, { maxLength: 50, size: "max" }), async (steps) => {
		const { remote, all } = machines(3);
		const ledger = new Ledger();
		for (const pick of [1, 2]) await learn({ machine: all[0], ledger, pick });
		for (const machine of all) await machine.sync();
		for (const [action, index, pick] of steps) {
			const [machine, neighbour] = [all[index], all[(index + 1) % 3]];
			const live = machine.store.live();
			await ACTIONS[action]({ machine, neighbour, ledger, pick, lesson: live[pick % live.length] });
		}
		await syncAll(...all);
		const pushes = remote.commits.length;
		await syncAll(...all);
		expect(remote.commits.length).toBe(pushes);
		checkEndState(all, remote, ledger);
	});
	await fc.assert(property, { seed: 18, numRuns: 30, endOnFailure: true });
});
