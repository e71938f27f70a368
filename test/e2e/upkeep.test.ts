import { expect } from "vitest";
import { learns, once, PNPM, warmTest as test } from "../support/fixtures.ts";
import { until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

test("a shown lesson is rated at the end of the run, and not before", async ({ box }) => {
	box.config({ reviewEvery: 1 });
	box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM });
	box.model.reviewer = once("rate_pattern", { id: "(hint_pnpm)", verdict: "Helpful" });
	box.model.agent = inTurn(call("bash", { command: "true" }), () =>
		until(() => box.log.length === 1).then(() => "Installed."),
	);
	await box.ask("install lodash");
	expect(box.model.reviews[0].text).toContain("rate none");
	expect(box.log.map((review) => review.changes)).toEqual([[], [expect.stringContaining("Rated helped, 60% → 77%")]]);
	expect(box.store.entries("MEMORY.md")[0]).toMatchObject({ helped: 1, applied: expect.any(String) });
});

test("the reviewer gets REVIEW.md, AGENTS.md and the nearest entries, and sloppy arguments are forgiven", async ({
	box,
}) => {
	box.seed("MEMORY.md", { id: "hint_npm", summary: "Use npm ci in this repository", confidence: 0.2 });
	write(box.store.path("REVIEW.md"), "Write lessons in French.");
	write(`${box.project}/AGENTS.md`, "Indent with tabs.");
	box.config({ offerRules: false });
	box.model.reviewer = learns({
		Summary: "Use pnpm",
		type: "Anti_Pattern",
		tags: "a, b",
		when: ["install", "add"],
		scope: "repo",
		error: "",
		replaces: "4.1.0",
		files: null,
	});
	await box.ask("no, use pnpm, not npm");
	expect(box.model.reviews[0].text).toMatch(/in French.*Indent with tabs.*# Stored lessons.*hint_npm/s);
	expect(box.store.entries("MEMORY.md")[1]).toMatchObject({
		summary: "Use pnpm",
		type: "anti-pattern",
		tags: ["a", "b"],
		when: "install, add",
	});
	expect(box.model.reviews).toHaveLength(1);
});

test("the log and Pi's totals show a review's cost once, and the daily budget makes reviews wait", async ({ box }) => {
	box.config({ dailyReviewTokens: 100 });
	box.model.reviewer = learns(PNPM);
	await box.ask("no, use pnpm");
	const pi = await box.rpc({ args: ["--continue"] });
	expect(await pi.command("/hindsight log")).toMatch(
		/saved · scripted\/main · 110 tokens · \$0\.0001\n {2}Learned: Use pnpm/,
	);
	expect((await pi.send({ type: "get_session_stats" })).tokens.total).toBe(220);
	await pi.prompt("no, use yarn");
	expect([box.reviewers(), box.jobs.length, pi.notices.at(-1)]).toEqual([
		[],
		1,
		expect.stringContaining("dailyReviewTokens"),
	]);
	await pi.command("/hindsight config set dailyReviewTokens 1000");
	await until(() => pi.statuses.includes("hindsight: review waiting") && pi.statuses.at(-1) === undefined);
	expect((await pi.send({ type: "get_session_stats" })).tokens.total).toBe(440);
});

test("tidy applies the proposals that the user accepts, as one change", async ({ box }) => {
	const entries = ["Lint first", "Run the linter early", "Finished step 2"].map((summary, at) => ({
		id: `hint_${at}`,
		summary,
		helped: 1,
	}));
	box.seed("MEMORY.md", ...entries);
	box.seed("USER.md", { id: "user_a", summary: "Answer briefly" });
	const proposals = [
		{ action: "merge", ids: ["hint_0", "hint_1"], reason: "Same rule", summary: "Run the linter first" },
		{ action: "retire", ids: ["hint_2"], reason: "Progress note" },
		{ action: "retire", ids: ["user_a"], reason: "Not the reviewer's to touch" },
	];
	box.model.reviewer = inTurn({ calls: proposals.map((args) => ({ name: "propose_change", args })) });
	const before = box.read("MEMORY.md");
	const pi = await box.rpc();
	pi.answer = ({ title }) => ({ confirmed: title.startsWith("Merge") });
	await pi.command("/hindsight tidy");
	expect(pi.events.filter((event) => event.method === "confirm")).toHaveLength(2);
	expect(box.store.entries("MEMORY.md")).toMatchObject([
		{ summary: "Run the linter first", helped: 2 },
		{ id: "hint_2" },
	]);
	await pi.command("/hindsight undo");
	expect(box.read("MEMORY.md")).toBe(before);
});
