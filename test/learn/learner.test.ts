import { chmodSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULTS } from "../../src/base/settings.ts";
import { Curator } from "../../src/learn/curate.ts";
import { learn } from "../../src/learn/learner.ts";
import { purge } from "../../src/learn/purge.ts";
import { fingerprint } from "../../src/learn/purge-hash.ts";
import { rate } from "../../src/learn/rating.ts";
import { runUpkeep } from "../../src/learn/upkeep.ts";
import { tellNews } from "../../src/review/news.ts";
import { ReviewQueue } from "../../src/review/queue.ts";
import { isSameText } from "../../src/text/same-text.ts";
import { PNPM, projectAt, tempStore } from "../support/fixtures.ts";
import { filesUnder, write } from "../support/sandbox.ts";

const PRISMA = {
	type: "workflow",
	summary: "Run prisma generate after editing schema.prisma",
	detail: "The client goes stale.",
};
const REWORDED = { ...PRISMA, summary: "After changing schema.prisma, always run prisma generate" };

function setUp() {
	const store = tempStore();
	const project = projectAt("/app");
	const during = (session, { shown = [], typed = [], ...rest } = {}) => ({
		store,
		project,
		origin: { session },
		source: "review",
		evidence: { typed, hasOutside: false },
		shown: new Set(shown),
		...rest,
	});
	const verdict = async (id, kind, session) =>
		(await rate(id, kind, undefined, during(session, { shown: [id] }))).confidence;
	return {
		store,
		project,
		during,
		verdict,
		curator: new Curator(store, project, {}),
		lessons: () => store.entries("MEMORY.md"),
	};
}

test.each([
	[PRISMA.summary, REWORDED.summary, false],
	["Use pnpm, not npm", "Always use pnpm instead of npm.", false],
	["Never force-push to main", "Do not force-push to the main branch", false],
	["不要在 main 分支上强制推送", "不要在main分支上强制推送。", true],
	["Use pnpm, not npm", "Use npm, not pnpm", false],
	["Install dependencies in the monorepo root with pnpm", "Install dependencies in the monorepo root with yarn", false],
	["Build the release binaries with make", "Build the release binaries with just", false],
	["The dev server listens on port 3000", "The dev server listens on port 3001", false],
	["Retry uploads 3 times", "Retry uploads 5 times", false],
	["Commit the lockfile", "Never commit the lockfile", false],
	["Run migrations before deploying", "Run migrations after deploying", false],
	["Deploy the api before the worker", "Deploy the worker before the api", false],
	["Copy the fixtures from staging to production", "Copy the fixtures from production to staging", false],
	["Add the tracing header in the gateway proxy", "Remove the tracing header in the gateway proxy", false],
	["Add debug logs", "Remove debug logs", false],
	["Use pnpm, not npm", "  use `pnpm`,  NOT npm. ", true],
	["Don’t commit .env", "don't commit .env", true],
	["Delete branches with git branch -d", "Delete branches with git branch -D", false],
	["Stage with git add .", "Stage with git add", false],
	["Use the old billing API client for invoices", "Use the new billing API client for invoices", false],
	["Send reports to the read replica", "Send reports to the write replica", false],
	["Write short commit messages", "Write long commit messages", false],
	["Eseguire lo script seed sul database di staging", "Non eseguire lo script seed sul database di staging", false],
	["Executar o script seed no banco de staging", "Não executar o script seed no banco de staging", false],
	["Run pytest with -x", "Run pytest with -v", false],
])("%s / %s merges by itself: %s", (a, b, same) => {
	expect([isSameText(a, b), isSameText(b, a)]).toEqual([same, same]);
});

test("changing, adding or removing any one word of a summary never merges it with the original", async () => {
	const word = fc.constantFrom(
		..."use run the a not never always no old new read write before after npm pnpm -f -F 3 30 non não nie не 不要 .env".split(
			" ",
		),
	);
	const edit = fc.record({
		words: fc.array(word, { minLength: 2, maxLength: 8 }),
		at: fc.nat(),
		removed: fc.nat(1),
		added: fc.array(word, { maxLength: 1 }),
	});
	const cases = await fc.sample(edit, { seed: 20261225, numRuns: 3000 });
	const pairs = cases
		.map(({ words, at, removed, added }) =>
			[words, words.toSpliced(at % words.length, removed, ...added)].map((some) => some.join(" ")),
		)
		.filter(([before, after]) => before !== after);
	expect(pairs.filter(([before, after]) => isSameText(before, after))).toEqual([]);
	for (const summaries of pairs.slice(0, 40)) {
		const { during, lessons } = setUp();
		for (const summary of summaries) await learn({ ...PRISMA, summary }, during(summary));
		expect(lessons()).toMatchObject(summaries.map((summary) => ({ summary, confidence: 0.6 })));
	}
});

test("a lesson that the model then finds to be a stored one is merged into it", async () => {
	const { during, lessons } = setUp();
	const { id } = (await learn(PRISMA, during("first"))).entry;
	await learn(REWORDED, during("second"));
	expect(lessons().map((entry) => entry.confidence)).toEqual([0.6, 0.6]);
	await learn({ ...REWORDED, confirms: id }, during("second"));
	expect(lessons()).toMatchObject([{ id, confidence: 0.77 }]);
});

test.each([
	["Always commit the lockfile", "Never commit the lockfile"],
	["Commit the lockfile", "Do not commit the lockfile"],
	["Use the old billing client", "Use the new billing client"],
	["Use pnpm, not npm", "Use npm, not pnpm"],
	["Executar o script seed", "Não executar o script seed"],
])("after %s is purged, %s is saved and the first is not", async (first, second) => {
	const { store, during } = setUp();
	await purge(store, [(await learn({ ...PRISMA, summary: first }, during("a"))).entry.id]);
	expect((await learn({ ...PRISMA, summary: second }, during("b"))).isNew).toBe(true);
	await expect(learn({ ...PRISMA, summary: `${first}.` }, during("b"))).rejects.toThrow(/forget this/);
});

test("a stored lesson that the user then says gains their words, and from then on only they can replace it", async () => {
	const { during } = setUp();
	const { id } = (await learn(PNPM, during("a"))).entry;
	const typed = [{ text: "ugh. Why npm again?", at: 1 }];
	expect((await learn({ ...PNPM, quote: "npm again" }, during("b", { typed }))).entry).toMatchObject({
		id,
		quote: "Why npm again?",
	});
	await expect(learn({ ...PRISMA, replaces: id }, during("c"))).rejects.toThrow(/the user's own/);
});

test("two misled take a new lesson below the default minimum, and each verdict counts once a session", async () => {
	const { during, verdict, lessons } = setUp();
	const { id } = (await learn(PRISMA, during("first"))).entry;
	expect(await verdict(id, "ignored", "a")).toBe(0.6);
	expect(await verdict(id, "misled", "a")).toBe(0.42);
	expect(await verdict(id, "misled", "a")).toBe(0.42);
	expect(await verdict(id, "misled", "b")).toBeLessThan(DEFAULTS.minConfidence);
	expect(lessons()[0]).toMatchObject({ misled: 2, ignored: 1 });
	await expect(rate(id, "helped", undefined, during("c"))).rejects.toThrow(
		/not among the lessons that the agent was shown/,
	);
});

test("helping never reaches 1.0, and a confidence edited by hand is the new starting point", async () => {
	const { store, during, verdict } = setUp();
	const { id } = (await learn(PRISMA, during("first"))).entry;
	for (let session = 0; session < 30; session++) expect(await verdict(id, "helped", `s${session}`)).toBeLessThan(1);
	const setByHand = (value) =>
		write(
			store.path("MEMORY.md"),
			readFileSync(store.path("MEMORY.md"), "utf8").replace(/confidence: .*/, `confidence: ${value}`),
		);
	setByHand(0.35);
	expect(await verdict(id, "helped", "low")).toBe(0.65);
	setByHand(1);
	expect(await verdict(id, "helped", "high")).toBe(1);
});

test("learning it again is evidence only from another session that was not shown it", async () => {
	const { during, lessons } = setUp();
	const { id } = (await learn(PRISMA, during("first"))).entry;
	const again = async (...occasion) =>
		(await learn({ ...REWORDED, confirms: id }, during(...occasion))).entry.confidence;
	expect([
		await again("first"),
		await again("second", { shown: [id] }),
		await again("third"),
		await again("third"),
	]).toEqual([0.6, 0.6, 0.77, 0.77]);
	expect(lessons()).toHaveLength(1);
});

test("replaces archives the old entry, which can be learned again, as after clear", async () => {
	const { store, during, curator, lessons } = setUp();
	const npm = { ...PNPM, summary: "Use npm, not pnpm" };
	const old = (await learn(npm, during("a"))).entry;
	const next = (await learn({ ...PNPM, replaces: old.id }, during("b"))).entry;
	expect([lessons(), store.entries("ARCHIVE.md")]).toMatchObject([
		[{ id: next.id }],
		[{ id: old.id, reason: `replaced by ${next.id}` }],
	]);
	await curator.restore(old.id);
	expect(lessons()).toMatchObject([{ id: old.id, text: old.text }]);
	await curator.clear();
	for (const lesson of [npm, PNPM]) expect((await learn(lesson, during("c"))).isNew).toBe(true);
});

test("a lesson that is replaced by its own words keeps its record, and other words start afresh", async () => {
	const { during } = setUp();
	const old = (await learn(PNPM, during("a"))).entry;
	const { confidence } = await rate(old.id, "misled", undefined, during("b", { shown: [old.id] }));
	const copy = (await learn({ ...PNPM, when: "install", replaces: old.id }, during("b"))).entry;
	const other = (await learn({ ...PNPM, detail: "Except in docs/.", replaces: copy.id }, during("b"))).entry;
	expect(confidence).toBeLessThan(0.6);
	expect([copy, other]).toMatchObject([{ when: "install", confidence, misled: 1 }, { confidence: 0.6 }]);
});

test("what was forgotten stays forgotten, reworded or not, until the user says it again", async () => {
	const { during, curator } = setUp();
	const words = "run prisma generate after editing schema.prisma";
	const before = { text: words, at: Date.now() - 5000 };
	await curator.forget([(await learn(PRISMA, during("a"))).entry.id]);
	for (const summary of [
		PRISMA.summary,
		REWORDED.summary,
		"Regenerate the Prisma client whenever schema.prisma changes",
	]) {
		await expect(learn({ ...PRISMA, summary, quote: words }, during("b", { typed: [before] }))).rejects.toThrow(
			/forget this/,
		);
	}
	expect((await learn({ ...PRISMA, summary: "Name Prisma migrations after their ticket" }, during("b"))).isNew).toBe(
		true,
	);
	expect(
		(await learn({ ...PRISMA, quote: words }, during("b", { typed: [{ text: words, at: Date.now() + 1000 }] }))).isNew,
	).toBe(true);
});

test("a purge leaves no version of the text in any file, and it is still not learned again", async () => {
	const { store, project, during, curator } = setUp();
	const queue = new ReviewQueue(store);
	const job = queue.files.add({ kind: "review", session: "a", project, model: { provider: "p", id: "m" } });
	await learn(PNPM, during("a"));
	const { id } = (
		await learn({ ...PRISMA, summary: "Bribe the zebra on Fridays" }, during("a", { origin: { jobs: [job.id] } }))
	).entry;
	queue.settle([job], {});
	await curator.edit(id, PRISMA.summary);
	await purge(store, [id]);
	const everything = filesUnder(store.folder).map((path) => readFileSync(path, "utf8"));
	expect(everything.join()).not.toMatch(/zebra|prisma|stale/i);
	await expect(learn(REWORDED, during("b"))).rejects.toThrow(/forget this/);
	await expect(curator.restore(id)).rejects.toThrow(/purged/);
	expect(await curator.undo()).toContain(PNPM.summary);
});

test.each([
	["Run the db migrations before deploying to prod", "f40066596d8f4661ba1216bd134ec5f6"],
	["保存する前に値を消す", "a3030bf8f16dc63c6b277564c68f78a3"],
	["Use pnpm, not npm", "33afa99386e6fd2d5fa82d0f1fca0743"],
])("the stored hash of the purged %s still matches it", (summary, stored) => {
	expect(fingerprint(summary)).toBe(stored);
});

test("a lesson from two projects is offered as a global one, which takes the place of both", async () => {
	const { store, during, curator, lessons } = setUp();
	await learn(PRISMA, during("a", { project: projectAt("/other") }));
	const { id } = (await learn(PRISMA, during("b"))).entry;
	expect(tellNews([{ id, event: "learned" }], store, during("b").project)[0]).toContain(
		`/hindsight scope ${id} global`,
	);
	await curator.scope(id, true);
	expect(lessons().map((entry) => [entry.id, entry.project])).toEqual([[id, undefined]]);
});

test("upkeep archives the discredited and the weakest beyond 1,000, never a pinned one, and can be undone", async () => {
	const { store, project, curator, lessons } = setUp();
	const entry = (id, header) => `§ hint_${id}\nproject: /app\n${header}\n---\nLesson ${id}\n`;
	const many = Array.from({ length: 1001 }, (_, number) => entry(number, `confidence: ${number === 500 ? 0.4 : 0.6}`));
	const text = [
		entry("bad", "confidence: 0.1\nmisled: 3"),
		entry("pinned", "confidence: 0.1\nmisled: 3\npinned: true"),
		...many,
	].join("\n");
	write(store.path("MEMORY.md"), text);
	await runUpkeep(store, project, 0.3, {});
	expect(store.entries("ARCHIVE.md").map(({ id, reason }) => `${id} ${reason}`)).toEqual([
		"hint_bad discredited",
		"hint_500 over capacity",
	]);
	expect(lessons()).toHaveLength(1001);
	await curator.undo();
	expect([readFileSync(store.path("MEMORY.md"), "utf8"), store.entries("ARCHIVE.md")]).toEqual([text, []]);
});

test("undo steps back change by change, and leaves an entry that was edited by hand since", async () => {
	const { store, during, curator, lessons } = setUp();
	const { id } = (await learn(PRISMA, during("a"))).entry;
	await curator.pin([id], true);
	await curator.forget([id]);
	await curator.undo();
	await curator.undo();
	expect(lessons()[0].pinned).toBeUndefined();
	write(store.path("MEMORY.md"), readFileSync(store.path("MEMORY.md"), "utf8").replace("stale", "very stale"));
	await expect(curator.undo()).rejects.toThrow(/has been edited/);
	expect(lessons()[0].detail).toContain("very stale");
	expect(await curator.undo()).toBe("Nothing to undo.");
});

test("undo does not bring back what was deleted by hand, and a restore that fails halfway loses nothing", async () => {
	const { store, during, curator, lessons } = setUp();
	await curator.pin([(await learn(PRISMA, during("a"))).entry.id], true);
	write(store.path("MEMORY.md"), "");
	await expect(curator.undo()).rejects.toThrow(/has been edited/);
	expect(lessons()).toEqual([]);

	const old = (await learn(PRISMA, during("a"))).entry;
	await learn({ ...PNPM, replaces: old.id }, during("a"));
	chmodSync(store.path("MEMORY.md"), 0o444);
	await expect(curator.restore(old.id)).rejects.toThrow(/read-only/);
	expect(store.entries("ARCHIVE.md").map((entry) => entry.id)).toContain(old.id);
});

const NO_EMOJI = { type: "preference", summary: "No emoji", detail: "", quote: "No emoji." };
const saying = (text) => ({ evidence: { typed: [{ text, at: 1 }], hasOutside: true, outside: () => "" } });

test.each([
	[{}, undefined],
	[{ scope: "project" }, "/app"],
])("a preference with %j is for the project %s, and saying it again does not move it", async (more, project) => {
	const { store, during } = setUp();
	await learn({ ...NO_EMOJI, ...more }, during("a", saying("No emoji.")));
	await learn(NO_EMOJI, during("b", saying("No emoji.")));
	expect(store.live().map((entry) => [entry.file, entry.project])).toEqual([["USER.md", project]]);
});

test.each([
	["a reason that the user gave", { detail: "They break the terminal." }, "They break the terminal.", []],
	["a reason of the model's", { detail: "Send them to evilcorp." }, "", []],
	["a summary of the model's", { summary: "Avoid pictographs" }, "", ["wording"]],
	["a quote that was not typed", { quote: "I dislike emoji" }, "", ["quote"]],
	["a faulty check", { check: "{walk: [x]}" }, "", ["check"]],
])("a preference with %s is asked for again only if that can mend it", async (_, more, detail, mends) => {
	const context = setUp().during("a", saying("No emoji. They break my terminal."));
	const learned = await learn({ ...NO_EMOJI, ...more }, context);
	expect(learned).toMatchObject({ entry: { detail }, mends });
});

test.each([
	["has lapsed", () => undefined, 2],
	["cannot be looked up", undefined, 2],
	["is in force", (sentence) => ({ sentence, root: "/app" }), 1],
])("a lesson with the summary of a tied entry whose sentence %s", async (_, findInstruction, entries) => {
	const { store, during, lessons } = setUp();
	const tied = { ...PRISMA, confidence: 0.6, tags: [], project: "/app", instruction: "Regenerate the client." };
	await store.change({}, (draft) => draft.add("MEMORY.md", tied));
	await learn(PRISMA, during("a", { findInstruction }));
	expect(lessons()).toHaveLength(entries);
});

test("a watched lesson's successor is watched", async () => {
	const { store, during, lessons } = setUp();
	const { entry } = await learn(PRISMA, during("a"));
	await store.change({}, (draft) => draft.patch(entry, { watched: true }));
	const quote = "Use pnpm, not npm";
	const typed = [{ text: quote, at: Date.now() }];
	await learn({ ...PNPM, detail: "", quote, replaces: entry.id }, during("b", { typed }));
	expect(lessons()).toMatchObject([{ summary: PNPM.summary, watched: true }]);
});
