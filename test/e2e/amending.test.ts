import { join } from "node:path";
import { expect } from "vitest";
import { localDay } from "../../src/base/time.ts";
import { learns, once, warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const PORT = {
	id: "hint_port",
	type: "common-error",
	summary: "Stop the compose database first",
	when: "run tests",
	error: "EADDRINUSE",
	files: ["old/db.ts", "compose.yml"],
};
const RESET = {
	id: "hint_reset",
	summary: "Never run db:reset",
	when: "reset the database",
	quote: "never run db:reset",
};

function seed(box, ...lessons) {
	write(join(box.project, "compose.yml"), "");
	box.seed("MEMORY.md", ...lessons.map((lesson) => ({ ...lesson, project: box.project })));
}

test("a second correction widens the lesson, arms it, puts it first, and offers enforce", async ({ box }) => {
	seed(box, RESET, { id: "hint_other", summary: "Lint first", quote: "lint first", confidence: 0.9 });
	const said = "I TOLD you already, never run db:reset";
	box.model.reviewer = learns({
		type: "workflow",
		summary: RESET.summary,
		detail: "",
		when: "page 500s",
		quote: said,
		check: "{run: [pnpm db:reset]}",
	});
	await box.ask(said);
	expect(box.store.entries("MEMORY.md")[0]).toMatchObject({
		id: "hint_reset",
		repeated: 1,
		when: "reset the database, page 500s",
		quote: `never run db:reset … ${said}`,
		check: { run: ["pnpm db:reset"] },
	});
	box.model.reviewer = () => "Nothing to save.";
	const pi = await box.rpc();
	expect(pi.notices.join()).toMatch(/had to repeat.*\/hindsight enforce hint_reset/s);
	box.model.agent = inTurn(call("bash", { command: "pnpm db:reset" }));
	await pi.prompt("hello");
	expect(box.model.prompts.at(-1).system.match(/hint_\w+/g)).toEqual(["hint_reset", "hint_other"]);
	expect(await pi.command("/hindsight stats")).toMatch(/^2 lessons taught · 1 mistake stopped · 1 correction repeated/);
	expect(await pi.command("/hindsight stats")).toMatch(/Repeated\n.* 1 █\n/s);
	expect(await pi.command("/hindsight show hint_reset")).toMatch(
		/^Never run db:reset.*checked, taught\nsaid +2 times.*stopped 1 time/s,
	);
});

test("the agent and the reviewer saving the same sentence is no second correction", async ({ box }) => {
	box.model.agent = box.model.reviewer = learns({
		type: "workflow",
		summary: RESET.summary,
		detail: "",
		quote: RESET.quote,
	});
	await box.ask(RESET.quote);
	expect(box.store.entries("MEMORY.md").map((entry) => entry.repeated)).toEqual([undefined]);
});

test("the reviewer sees a lesson whole, when it arrived and whether it was rated", async ({ box }) => {
	box.config({ alwaysShownChars: 0 });
	seed(box, PORT, RESET);
	box.model.agent = inTurn(call("bash", { command: "echo EADDRINUSE; exit 1" }));
	box.model.reviewer = inTurn(call("rate_pattern", { id: "hint_port", verdict: "helped" }));
	await box.ask("go");
	await box.ask("why did you run db:reset", { args: ["--continue"] });
	const { text } = box.model.reviews[1];
	expect(text).toMatch(
		/when: run tests\n {2}files: old\/db.ts \(gone\), compose.yml\n {2}error: EADDRINUSE\n {2}arrived: only after "bash echo.*\n {2}counted already.*helped/,
	);
	expect(text).toMatch(/hint_reset.*arrived: only with the prompt "why did you run db:reset"/s);
});

test("an amendment or a replacement keeps the fields that it does not name", async ({ box }) => {
	seed(box, PORT);
	box.model.reviewer = once("amend_lesson", { id: "hint_port", reason: "The file moved", files: ["compose.yml"] });
	await box.ask("I moved the db file");
	expect(box.store.entries("MEMORY.md")).toMatchObject([{ ...PORT, files: ["compose.yml"] }]);
	expect(box.log[0].changes).toEqual([expect.stringMatching(/Changed the triggers.*The file moved/)]);
	box.model.reviewer = learns({ type: "common-error", summary: "Use another port", detail: "", replaces: "hint_port" });
	await box.ask("use another port");
	expect(box.store.entries("MEMORY.md")).toMatchObject([
		{ summary: "Use another port", error: "EADDRINUSE", when: "run tests" },
	]);
});

test("what the user taught is reworded only on their word, and retired only on their yes", async ({ box }) => {
	seed(box, PORT, RESET);
	const reword = { id: "hint_reset", reason: "Narrower", summary: "Never run db:reset on staging" };
	box.model.reviewer = once("amend_lesson", reword);
	await box.ask("go");
	expect(box.summaries()[1]).toBe(RESET.summary);
	expect(await box.command("/hindsight pending")).toMatch(
		/Change this lesson\?.*New summary: .*on staging.*did not ask/s,
	);
	box.model.reviewer = once("amend_lesson", { ...reword, quote: "only staging matters" });
	await box.ask("only staging matters");
	expect(box.store.entries("MEMORY.md")[1]).toMatchObject({
		id: "hint_reset",
		summary: reword.summary,
		when: RESET.when,
		quote: "only staging matters",
	});

	box.model.reviewer = inTurn({
		calls: ["hint_port", "hint_reset"].map((id) => ({
			name: "retire_lesson",
			args: { id, reason: "AGENTS.md says it" },
		})),
	});
	await box.ask("go");
	expect(box.store.entries("ARCHIVE.md")).toMatchObject([
		{ amends: "hint_reset", reason: "overtaken by a later change" },
		{ id: "hint_port", reason: "retired: AGENTS.md says it" },
	]);
	expect(await box.command("/hindsight pending")).toMatch(/taught.*Retire this lesson\?.*AGENTS.md says it/s);
	await box.command("/hindsight pending approve all");
	expect(box.summaries()).toEqual([]);
});

test("the third time the user asks, the reviewer sees the first two, from other sessions but no private one", async ({
	box,
}) => {
	await box.ask("read the whole file, not 100 lines");
	await box.ask("read the whole confidential file", { env: { PI_HINDSIGHT: "read" } });
	await box.ask("again: the whole file please");
	box.model.reviewer = learns({ type: "workflow", summary: "Read files whole", detail: "", quote: "not 100 lines" });
	await box.ask("why don't you read the whole file");
	expect(box.store.live()[0].quote).toBe("read the whole file, not 100 lines");
	const [earlier] = box.model.reviews.at(-1).text.split("# New turns");
	expect(earlier).toMatch(/earlier words.*not 100 lines.*again: the whole file/s);
	expect(earlier).not.toContain("confidential");
});

test("tidy is given today's date and the project's instructions", async ({ box }) => {
	seed(box, PORT);
	write(join(box.project, "AGENTS.md"), "Stop compose before testing.");
	await box.command("/hindsight tidy");
	expect(box.model.reviews[0].text).toMatch(
		new RegExp(`Stop compose before testing.*Today is ${localDay()}.*error: EADDRINUSE`, "s"),
	);
});

test("beside an AGENTS.md, an exception in the user's words amends their rule and is no repetition", async ({
	box,
}) => {
	const said = "WIP commits on scratch branches are fine";
	write(join(box.project, "AGENTS.md"), "Build with make.");
	box.seed("USER.md", { id: "user_commit", summary: "Never commit unless I ask" });
	box.model.reviewer = once("amend_lesson", { id: "user_commit", reason: "An exception", detail: said, quote: said });
	await box.ask(said);
	expect(box.store.live().map(({ id, detail, repeated }) => [id, detail, repeated])).toEqual([
		["user_commit", said, undefined],
	]);
	expect(box.log.map(({ changes }) => changes)).toContainEqual([expect.stringMatching(/^Changed the explanation/)]);
});

test("after two misled verdicts a taught check still holds, and the user is asked", async ({ box }) => {
	seed(box, { ...RESET, check: { run: ["touch reset"] } });
	box.model.reviewer = once("rate_pattern", { id: RESET.id, verdict: "misled" });
	for (const prompt of ["fix the seed", "fix the page"]) await box.ask(prompt);
	box.model.agent = inTurn(call("bash", { command: "touch reset" }));
	await box.ask("go");
	expect(box.model.prompts.at(-1).system).toContain("[rule] Never run db:reset");
	expect(box.model.prompts.at(-1).last).toContain("This call was not run");
	expect(await box.command("/hindsight pending")).toMatch(/Retire this lesson\?.*misled the agent 2 times/s);
});
