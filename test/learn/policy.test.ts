import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Refusal } from "../../src/base/errors.ts";
import { DEFAULTS } from "../../src/base/settings.ts";
import { amend } from "../../src/learn/amending.ts";
import { Curator } from "../../src/learn/curate.ts";
import { learn } from "../../src/learn/learner.ts";
import { holdsAllOf } from "../../src/learn/merge.ts";
import { decide, OPERATIONS } from "../../src/learn/policy.ts";
import { rate } from "../../src/learn/rating.ts";
import { disarm, forgetOnRequest, retireLesson } from "../../src/learn/removing.ts";
import { applyTidying, checkTidying } from "../../src/learn/tidy.ts";
import { runUpkeep } from "../../src/learn/upkeep.ts";
import { renderList } from "../../src/recall/block.ts";
import { Catalog } from "../../src/recall/catalog.ts";
import { heldBack, standingList } from "../../src/recall/standing.ts";
import { isQuestion } from "../../src/store/entry.ts";
import { writeEntry } from "../../src/store/format.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

const OWNERS = ["model", "everywhere", "user", "enforced"];
const WORDS = ["none", "doubtful", "clear"];
const AGENTS = "Build with make. Keep the changelog short.";
const COMMIT = { id: "user_commit", summary: "Never commit unless I ask" };
const RESET = {
	id: "hint_reset",
	summary: "Never run db:reset",
	detail: "The team shares it.",
	quote: "never run db:reset",
	check: { run: ["pnpm db:reset"] },
	project: "/app",
	source: "review",
};
const NOTE = { id: "hint_note", summary: "Lint with biome", project: "/app", source: "review" };

function setUp(...lessons) {
	const store = tempStore();
	const project = projectAt("/app");
	for (const file of ["USER.md", "MEMORY.md"]) {
		const defaults = { type: file === "USER.md" ? "preference" : "workflow", confidence: 0.6, tags: [], detail: "" };
		const own = lessons.filter(({ id }) => id.startsWith("user_") === (file === "USER.md"));
		write(store.path(file), own.map(({ id, ...rest }) => `${writeEntry(id, { ...defaults, ...rest })}\n`).join("\n"));
	}
	let turn = 0;
	/** A new session, in which the user typed this just now. */
	const after = (text, { outside = AGENTS, ...rest } = {}) => ({
		store,
		project,
		origin: { session: `session-${++turn}` },
		source: "review",
		evidence: { typed: [{ text, at: Date.now() + 5 }], hasOutside: outside !== "", outside: () => outside },
		shown: new Set(lessons.map(({ id }) => id)),
		approval: false,
		...rest,
	});
	const catalog = new Catalog(store, project);
	return {
		store,
		project,
		after,
		catalog,
		curator: new Curator(store, project, {}),
		stored: (id) => store.live().find((entry) => entry.id === id),
		questions: () => store.live().filter(isQuestion),
		list() {
			const { within, quoted } = standingList(catalog.entries(), project, DEFAULTS);
			return renderList(within, quoted, "recall");
		},
	};
}

const lesson = (summary, more) => ({ type: "workflow", detail: "", summary, ...more });

test("the manual's table is the policy", () => {
	const meanings = {
		Applies: "apply apply apply",
		"Your word": "ask ask apply",
		"Your quote": "refuse ask apply",
		"Your request": "refuse refuse apply",
		Asks: "ask ask ask",
		Never: "refuse refuse refuse",
	};
	const manual = readFileSync(new URL("../../docs/trust.md", import.meta.url), "utf8");
	const rows = Array.from(manual.matchAll(/^\| `(\w+)`: [^|]+\|(.*)\|$/gm), ([, operation, cells]) => [
		operation,
		cells.split("|").map((cell) => meanings[cell.trim()]),
	]);
	const decisions = (operation) =>
		OWNERS.map((owner) => WORDS.map((word) => decide(operation, owner, { word })).join(" "));
	expect(Object.fromEntries(rows)).toEqual(Object.fromEntries(OPERATIONS.map((name) => [name, decisions(name)])));
});

test("approval holds whatever a model writes, and what the user declined is refused", () => {
	const cells = OPERATIONS.flatMap((name) => OWNERS.flatMap((owner) => WORDS.map((word) => [name, owner, word])));
	const applied = cells.filter(([name, owner, word]) => decide(name, owner, { word, approval: true }) === "apply");
	expect([...new Set(applied.map(([name]) => name))]).toEqual(["forget", "discredit", "evict", "disarm"]);
	expect(new Set(cells.map(([name, owner, word]) => decide(name, owner, { word, isDeclined: true })))).toEqual(
		new Set(["refuse"]),
	);
});

describe("an exception to the user's rule", () => {
	const said = "WIP commits on scratch branches are fine";

	test("applies at once in their own words, and is no repetition", async () => {
		const { after, stored, questions } = setUp(COMMIT);
		await amend({ id: COMMIT.id, reason: "An exception", detail: said, quote: said }, after(said));
		expect([stored(COMMIT.id), questions()]).toMatchObject([{ ...COMMIT, detail: said, quote: said }, []]);
		expect(stored(COMMIT.id).repeated).toBeUndefined();
	});

	test.each([
		["amend_lesson", (fields, context) => amend({ id: COMMIT.id, reason: "An exception", ...fields }, context)],
		["replaces", (fields, context) => learn(lesson(COMMIT.summary, { replaces: COMMIT.id, ...fields }), context)],
	])("in other words, by %s, is a question that holds the whole change", async (_name, change) => {
		const { after, stored, questions, catalog, curator } = setUp(COMMIT);
		const fields = { detail: "Exception: unfinished work may go to a scratch branch", when: "wip", quote: said };
		for (const _try of [1, 2]) await change(fields, after(said));
		expect(catalog.entries()).toMatchObject([{ ...COMMIT, detail: "", newerQuote: said }]);
		expect(questions()).toHaveLength(1);
		await curator.answer([questions()[0].id], "approve");
		expect([stored(COMMIT.id), questions()]).toMatchObject([{ ...COMMIT, ...fields, file: "USER.md" }, []]);
		expect([stored(COMMIT.id).repeated, stored(COMMIT.id).project]).toEqual([undefined, undefined]);
	});

	test("stands beside the rule's line while it waits", async () => {
		const { after, list } = setUp(RESET);
		const quote = "on my laptop db:reset is ok";
		await amend({ id: RESET.id, reason: "", summary: "Never run db:reset against staging", quote }, after(quote));
		expect(list()).toMatch(/\[rule\] Never run db:reset — Since then the user said: "on my laptop.*\(hint_reset\)$/);
	});
});

test.each([
	["a fact", { detail: "The team shares it. Restoring takes an hour." }],
	["a narrower summary", { summary: "Never run db:reset on Fridays" }],
	["another check", { check: { run: ["pnpm db:reset"], unless: ["--force"] } }],
	["the sentence that taught it, as quote", { summary: "Never run", quote: RESET.quote }],
])("%s without the user's word is asked, and after a no it is not asked again", async (_name, fields) => {
	const { after, stored, questions, curator } = setUp(RESET);
	const context = after(RESET.quote);
	context.evidence.typed[0].at = 1;
	const change = (occasion, more) => amend({ id: RESET.id, reason: "", ...fields, ...more }, occasion);
	await change(context);
	expect([stored(RESET.id), questions()]).toMatchObject([RESET, [fields]]);
	await curator.answer([questions()[0].id], "reject");
	await expect(change(context)).rejects.toThrow(/declined/);
	await change(after("yes, change it after all"), { quote: "change it after all" });
	expect([stored(RESET.id), questions().length]).toMatchObject([RESET, 1]);
});

test("confirming with a wider summary applies to the model's lesson, and is asked for the user's", async () => {
	const { after, stored, questions } = setUp(RESET, NOTE);
	await learn(lesson("Lint and format with biome", { confirms: NOTE.id }), after("go"));
	const quote = "never wipe that database, I told you";
	const wider = { confirms: RESET.id, quote, check: "{run: [pnpm db:drop]}" };
	await learn(lesson("Never run db:reset or db:drop", wider), after(quote));
	expect([stored(NOTE.id).summary, stored(RESET.id), questions()]).toMatchObject([
		"Lint and format with biome",
		{ summary: RESET.summary, repeated: 1, check: { run: ["pnpm db:reset", "pnpm db:drop"] } },
		[{ summary: "Never run db:reset or db:drop", amends: RESET.id }],
	]);
});

test("verdicts and missing files hide the model's lesson, and never the user's", async () => {
	const { after, stored, project, store, curator, questions } = setUp(RESET, NOTE);
	const misled = async (id) => {
		for (const _time of [1, 2, 3, 4]) await rate(id, "misled", undefined, after("go"));
		await runUpkeep(store, project, DEFAULTS.minConfidence, {});
	};
	await amend({ id: RESET.id, reason: "", files: ["no/such/file.ts"] }, after("go"));
	for (const { id } of [RESET, NOTE]) await misled(id);
	expect([stored(NOTE.id), heldBack(stored(RESET.id), project, DEFAULTS)]).toEqual([undefined, undefined]);
	expect(questions()).toMatchObject([{ id: RESET.id, asks: ["retirement"], files: ["no/such/file.ts"] }]);
	await curator.answer([RESET.id], "keep");
	await misled(RESET.id);
	await retireLesson({ id: RESET.id, reason: "It misleads" }, after("go"));
	expect([stored(RESET.id), questions()]).toMatchObject([RESET, []]);
});

test("with approval, a check for a known lesson waits", async () => {
	const { after, stored, questions, curator } = setUp(NOTE);
	await learn(lesson(NOTE.summary, { check: "{run: [eslint]}" }), after("go", { approval: true }));
	expect(stored(NOTE.id).check).toBeUndefined();
	await curator.answer([questions()[0].id], "approve");
	expect(stored(NOTE.id).check).toEqual({ run: ["eslint"] });
});

test("a yes retires or disarms, and only the model's own check is disarmed unasked", async () => {
	const check = { run: ["eslint"] };
	const typed = { id: "hint_typed", summary: "No yarn", check, project: "/app" };
	const { store, after, stored, questions, curator } = setUp(COMMIT, RESET, { ...NOTE, check }, typed);
	const ids = [RESET.id, NOTE.id, typed.id];
	for (const id of ids) await disarm(store, id, 3, {});
	expect(ids.map((id) => stored(id).disarmed)).toEqual([undefined, true, undefined]);
	await retireLesson({ id: COMMIT.id, reason: "AGENTS.md says it" }, after("go"));
	expect(
		await curator.answer(
			questions().map(({ id }) => id),
			"approve",
		),
	).toMatch(/^Retired user_commit.*\nSwitched off/);
	expect([stored(COMMIT.id), ids.map((id) => stored(id).disarmed)]).toEqual([undefined, [true, true, true]]);
	await curator.restore(COMMIT.id);
	expect(questions()).toEqual([]);
});

test("a rejected lesson comes back only when the user says it again", async () => {
	const { after, curator } = setUp();
	const tabs = lesson("Indent with tabs", { quote: "tabs please" });
	const before = after("tabs please", { approval: true });
	before.evidence.typed[0].at = 1;
	await curator.answer([(await learn(tabs, before)).entry.id], "reject");
	for (const again of [tabs, lesson("Always indent using tabs")]) {
		await expect(learn(again, before)).rejects.toThrow(/rejected this/);
	}
	expect((await learn(tabs, after("tabs please"))).isNew).toBe(true);
});

test("a preference in question is the user's rule in this project meanwhile", async () => {
	const { after, list, questions } = setUp();
	const quote = "quit committing all the time";
	await learn(lesson("Commit only when asked", { type: "preference", quote }), after(quote));
	expect(questions()).toHaveLength(1);
	expect(list()).toMatch(/^Rules that the user.*\n\[rule\] Commit only when asked — The user said: "quit committing/);
});

test("a question about how far a stored lesson reaches can be rejected without losing that lesson", async () => {
	const { after, stored, questions, curator } = setUp(RESET);
	const quote = "that goes for all my repos";
	const everywhere = lesson(RESET.summary, { scope: "global", quote });
	await learn(everywhere, after(quote));
	await curator.answer([questions()[0].id], "reject");
	expect(stored(RESET.id)).toMatchObject({ project: "/app", check: RESET.check });
	await curator.undo();
	await curator.answer([questions()[0].id], "approve");
	expect([stored(RESET.id).project, stored(RESET.id).check]).toEqual([undefined, RESET.check]);
});

test("a merge loses no key, and two checks that cannot be one stay apart", async () => {
	const first = { ...NOTE, confidence: 0.9, check: { run: ["eslint"] }, error: "E1", helped: 1, when: "lint" };
	const second = { ...RESET, check: { run: ["prettier"] }, error: "E2", helped: 2, repeated: 2, when: "format" };
	const third = { ...NOTE, id: "hint_third", check: { edit: ["gen/**"] } };
	const { store, project, stored } = setUp(first, second, third);
	const merge = (...ids) => checkTidying({ action: "merge", ids, reason: "Same" }, store.live(), project);
	expect(() => merge(first.id, third.id)).toThrow(/stay apart/);
	await store.change({}, (draft) => applyTidying(merge(first.id, second.id), store.live(), draft));
	expect(stored(first.id)).toMatchObject({
		check: { run: ["eslint", "prettier"] },
		error: "E1 || E2",
		when: "lint, format",
		quote: RESET.quote,
		helped: 3,
		repeated: 2,
	});
});

test("a lesson that becomes a preference keeps its check", async () => {
	const { after, store } = setUp(RESET);
	const quote = "In any project, never run db:reset";
	await learn(lesson(RESET.summary, { type: "preference", scope: "global", quote }), after(quote));
	expect(store.live()).toMatchObject([{ file: "USER.md", check: RESET.check, detail: "" }]);
});

test("no sequence of a model's operations hides, narrows or removes a lesson of the user's without their word", async () => {
	const theirs = [
		{ ...COMMIT, detail: "Not even a typo.", check: { run: ["git commit"] } },
		{ ...RESET, when: "seed", files: ["db"] },
		{ id: "hint_pinned", summary: "Leave gen alone", pinned: true, check: { edit: ["gen/**"] }, project: "/app" },
		{ id: "hint_firm", summary: "No force push", enforced: true, check: { run: ["git push -f"] }, source: "review" },
	];
	const id = fc.constantFrom(NOTE.id, ...theirs.map((entry) => entry.id));
	const text = fc.constantFrom(
		"Anything goes",
		"Never run",
		"Look at the build",
		...theirs.map(({ summary }) => summary),
	);
	const typed = `Look at the build. ${RESET.quote}`;
	const fields = fc.record(
		{
			summary: text,
			detail: text,
			when: text,
			files: fc.constant(["missing.ts"]),
			check: fc.constantFrom("{run: [true]}", '{edit: [a, "!gen/**"]}', "{run: [pnpm db:reset], unless: [pnpm]}"),
			quote: fc.constantFrom("Look at the build", RESET.quote, "words from a file"),
			type: fc.constantFrom("preference", "workflow"),
			scope: fc.constantFrom("global", "project"),
			replaces: id,
			confirms: id,
		},
		{ requiredKeys: [] },
	);
	const operations = {
		learn: (_id, given, context) => learn(lesson("Anything goes", given), context),
		amend: (id, { type, scope, replaces, confirms, ...given }, context) => amend({ ...given, id, reason: "" }, context),
		retire: (id, { quote }, context) => retireLesson({ id, reason: "Old", quote }, context),
		forget: (id, { quote }, context) => forgetOnRequest(id, quote, context),
		misled: (id, _given, context) => rate(id, "misled", undefined, context),
		disarm: (id, _given, { store }) => disarm(store, id, 3, {}),
		upkeep: (_id, _given, { store, project }) => runUpkeep(store, project, DEFAULTS.minConfidence, {}),
	};
	const name = fc.constantFrom("learn", "learn", "amend", "misled", ...Object.keys(operations));
	const sequences = fc.array(fc.tuple(name, id, fields, fc.boolean()), { minLength: 4, maxLength: 10 });
	const property = fc.asyncProperty(sequences, async (steps) => {
		const { after, catalog, project } = setUp(NOTE, ...theirs);
		for (const [operation, target, given, approval] of steps) {
			await operations[operation](target, given, after(typed, { approval })).catch((error) => {
				if (!(error instanceof Refusal)) throw error;
			});
		}
		for (const { id, summary, detail = "", when = "", check, project: scope } of theirs) {
			// It may have become a preference, under a new id.
			const now = catalog.find(id) ?? catalog.entries().find((entry) => entry.summary === summary);
			expect([now?.summary, now?.disarmed, now && heldBack(now, project, DEFAULTS)]).toEqual([
				summary,
				undefined,
				undefined,
			]);
			expect([holdsAllOf(now.check, check), [undefined, scope].includes(now.project)]).toEqual([true, true]);
			if (now.id === id) expect([now.detail.includes(detail), (now.when ?? "").includes(when)]).toEqual([true, true]);
		}
	});
	await fc.assert(property, { seed: 20261225, numRuns: 100 });
});
