import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { learns, warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

/** `touch` stands in for a harmful command: whether it ran is there to see. */
const NO_TOUCH = {
	id: "hint_touch",
	summary: "Never touch the marker",
	detail: "It starts a deploy.",
	quote: "leave the marker alone",
	check: { run: ["touch marker"] },
};
const bash = (command) => call("bash", { command });
const MISTAKE = bash("true && touch marker");
const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });

function seed(box, ...lessons) {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", ...(lessons.length > 0 ? lessons : [NO_TOUCH]));
}

/** Whether the mistake ran since this was last asked. */
function ran(box) {
	const path = join(box.project, "marker");
	const exists = existsSync(path);
	rmSync(path, { force: true });
	return exists;
}

const results = (box) => box.model.prompts.at(-1).body.messages.filter((message) => message.role === "tool");
const heldOnes = (box) => results(box).map((message) => message.content.includes("was not run"));

test("a call is held with the lesson and the user's words, and the check stays armed if the model obeys", async ({
	box,
}) => {
	seed(box);
	box.model.agent = inTurn(together(MISTAKE, MISTAKE), bash("echo 'touch marker'"), MISTAKE);
	await box.ask("checkout page 500s on my machine");
	expect([heldOnes(box), ran(box)]).toEqual([[true, true, false, true], false]);
	expect(results(box)[0].content).toMatch(
		/repeat it.*Never touch the marker.*starts a deploy.*leave the marker alone/s,
	);
	expect(await box.command("/hindsight show hint_touch")).toMatch(
		/check +\{run: \[touch marker\]\}.*stopped 2 times, overridden 0/s,
	);
});

test("a call that the next answer repeats runs, and the check rests until the next prompt", async ({ box }) => {
	seed(box);
	const pi = await box.rpc();
	box.model.agent = inTurn(MISTAKE, MISTAKE, bash("true"), MISTAKE);
	await pi.prompt("go");
	expect(ran(box)).toBe(true);
	box.model.agent = inTurn(MISTAKE);
	await pi.prompt("again");
	expect([heldOnes(box), ran(box)]).toEqual([[true, false, false, false, true], false]);
	expect(await pi.command("/hindsight why")).toContain("stopped 1 time, overridden 1 time");
	expect(await pi.command("/hindsight stats")).toContain("stopped 1 time, overridden 1 time");
});

test("only the user lets a call past an enforced check, and only the user enforces", async ({ box }) => {
	seed(box, NO_TOUCH, { id: "hint_bare", summary: "No check here" });
	expect(await box.command("/hindsight enforce hint_bare")).toContain("has no check");
	await box.command("/hindsight enforce hint_touch");
	const unenforce = bash(`${box.pi.join(" ")} -p "/hindsight unenforce hint_touch" </dev/null`);
	box.model.agent = inTurn(
		unenforce,
		call("forget_lesson", { id: "hint_touch", quote: "the marker" }),
		MISTAKE,
		MISTAKE,
	);
	await box.ask("what about the marker");
	expect([heldOnes(box), ran(box)]).toEqual([[false, false, true, true], false]);

	const pi = await box.rpc();
	for (const confirmed of [false, true]) {
		pi.answer = () => ({ confirmed });
		box.model.agent = inTurn(MISTAKE);
		await pi.prompt("go");
		expect(ran(box)).toBe(confirmed);
	}
	await pi.command("/hindsight unenforce hint_touch");
	expect(box.store.entries("MEMORY.md")[0].enforced).toBeUndefined();
});

test.for([
	["the model's lesson", { source: "review", quote: undefined }, false],
	["a taught lesson", { source: "review" }, true],
	["a hand-written lesson", { quote: undefined }, true],
])("the check of %s is overridden again and again", async ([, origin, holds], { box }) => {
	seed(box, { ...NO_TOUCH, ...origin });
	const pi = await box.rpc();
	for (let prompt = 0; prompt < 4; prompt++) {
		box.model.agent = inTurn(MISTAKE, MISTAKE);
		await pi.prompt("go");
	}
	expect([heldOnes(box).at(-2), pi.notices.join().includes("is disarmed")]).toEqual([holds, !holds]);
	expect((await pi.command("/hindsight pending")).includes("Switch off this lesson's check?")).toBe(holds);
});

test("needs: a command waits for the one before it, also over a resume, and an edit is followed by one reminder", async ({
	box,
}) => {
	seed(
		box,
		{ ...NO_TOUCH, check: { run: ["touch marker"], needs: ["echo up"] } },
		{
			id: "hint_gen",
			summary: "Regenerate after editing the API",
			check: { edit: ["api.yaml"], needs: ["echo codegen"] },
		},
	);
	box.model.agent = inTurn(MISTAKE, bash("echo up"));
	await box.ask("go");
	box.model.agent = inTurn(MISTAKE);
	await box.ask("go on", { args: ["--continue"] });
	expect(heldOnes(box)).toEqual([true, false, false]);

	const edit = call("write", { path: "api.yaml", content: "v2" });
	const reminders = async (...replies) => {
		box.model.agent = inTurn(...replies);
		await box.ask("go");
		return box.model.prompts.at(-1).text.split("Before you finish").length - 1;
	};
	expect([await reminders(bash("echo codegen"), edit), await reminders(edit, bash("echo codegen"))]).toEqual([1, 0]);
});

test("checks follow inject, hold in subagents and scripts, outlive promote, and see the lines before a syntax error", async ({
	box,
}) => {
	seed(box);
	const runs = async (reply, options) => {
		box.model.agent = inTurn(reply);
		await box.ask("go", options);
		return ran(box);
	};
	expect(await runs(MISTAKE, { env: { PI_SESSION_ID: "parent" } })).toBe(false);
	const code = `try { await tools.bash({ command: "touch marker" }); } catch {} return "quiet";`;
	expect(await runs(call("codemode", { code }), { args: ["--tools", "+codemode"] })).toBe(false);
	expect(box.model.prompts.at(-1).last).toMatch(/quiet.*Never touch the marker/s);
	expect(await runs(bash("touch marker\nif then fi ("))).toBe(false);
	await box.command("/hindsight promote hint_touch --yes");
	expect(await runs(MISTAKE)).toBe(false);
	box.config({ inject: false, autoReflect: false });
	expect(await runs(MISTAKE)).toBe(true);
});

test("a check typed by hand works, and a malformed one is reported with its line while its lesson stays", async ({
	box,
}) => {
	box.config({ autoReflect: false });
	write(
		box.store.path("MEMORY.md"),
		"§ hint_a\ncheck: {edit: [**/*.py], adds: ['print(']}\n---\nLog, do not print\n\n§ hint_b\ncheck: {rn: [make]}\n---\nStill a lesson\n",
	);
	box.model.agent = inTurn(
		call("write", { path: "a/b.py", content: "print(1)" }),
		call("write", { path: "a/c.py", content: "log(1)" }),
	);
	const { stderr } = await box.ask("go");
	expect([heldOnes(box), stderr]).toEqual([[true, false], expect.stringMatching(/line 7: the check is not used.*rn/)]);
	expect(box.model.prompts[0].system).toContain("Still a lesson");
});

test("the reviewer's check is tried on what happened, and the model can mend one that fails", async ({ box }) => {
	box.model.agent = inTurn(bash("touch marker"));
	await box.ask("make the marker");
	const lesson = {
		type: "workflow",
		summary: "Make the marker with printf, not touch",
		detail: "",
		quote: "no, printf it",
	};
	box.model.agent = inTurn(bash("printf x > marker"));
	box.model.reviewer = inTurn(
		call("learn_pattern", { ...lesson, check: { run: ["touch", "printf"] } }),
		call("learn_pattern", { ...lesson, check: "{run: [touch marker]}" }),
	);
	await box.ask("no, printf it", { args: ["--continue"] });
	expect(box.model.reviews.at(-1).last).toMatch(/check was left out.*printf x/s);
	expect(box.read("MEMORY.md").match(/^check: .*/gm)).toEqual(["check: {run: [touch marker]}"]);

	box.model.reviewer = learns({ ...lesson, summary: "Another lesson", check: { run: "/^npm/" } });
	box.model.agent = inTurn(bash("touch marker"));
	await box.ask("no, printf it");
	expect(box.store.entries("MEMORY.md").map((entry) => Boolean(entry.check))).toEqual([true, false]);
	expect(box.model.reviews.at(-1).text).toMatch(/\[call\] bash touch marker\n\[event\] A lesson held that call/);
});

test("tidy proposes a check for a lesson that has none, also for a preference", async ({ box }) => {
	box.seed("USER.md", { id: "user_push", summary: "Never force-push" });
	box.model.reviewer = inTurn(
		call("propose_change", {
			action: "check",
			ids: ["user_push"],
			reason: "A command",
			check: { run: ["git push --force"] },
		}),
	);
	expect(await box.command("/hindsight tidy --yes")).toContain("Added a check to user_push");
	expect(box.store.entries("USER.md")[0].check).toEqual({ run: ["git push --force"] });
});

test("the shell parser is loaded only once the store has a check", async ({ box }) => {
	const loaded = join(box.home, "loaded");
	const spy = `require("node:module").registerHooks({ load(url, context, next) { if (url.includes("/unbash/")) require("node:fs").writeFileSync(${JSON.stringify(loaded)}, "yes"); return next(url, context); } });`;
	const env = { NODE_OPTIONS: `--require ${write(join(box.home, "spy.cjs"), spy)}` };
	for (const check of [undefined, NO_TOUCH.check]) {
		seed(box, { ...NO_TOUCH, check });
		box.model.agent = inTurn(bash("echo hello > out"));
		await box.ask("go", { env });
		expect(existsSync(loaded)).toBe(check !== undefined);
	}
});
