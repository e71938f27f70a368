import { existsSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { expect } from "vitest";
import { gate, learns, warmTest as test } from "../support/fixtures.ts";
import { ROOT, until, write } from "../support/sandbox.ts";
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

const checked = (check) => ({ ...NO_TOUCH, check });
const writes = (path) => call("write", { path, content: "new" });

/** Plays one prompt, and gives for each of its calls whether it was held. */
async function play(box, pi, prompt, ...replies) {
	const count = replies.flatMap((reply) => reply.calls).length;
	box.model.agent = inTurn(...replies);
	await pi.prompt(prompt);
	return heldOnes(box).slice(-count);
}

test("since: only commands that succeeded after the last change count, also within one answer or script", async ({
	box,
}) => {
	seed(box, checked({ run: ["touch marker"], needs: ["ls src && cat ok"], since: ["src/**"] }));
	const pi = await box.rpc({ args: ["--tools", "+codemode"] });
	expect((await play(box, pi, "go", writes("src/a"), bash("ls src"), bash("cat ok"), MISTAKE)).at(-1)).toBe(true);
	expect(results(box).at(-1).content).toMatch(/\n`cat ok` has to succeed first, after the last change/);
	await play(box, pi, "go", writes("ok"), bash("cat ok"), MISTAKE);
	expect(ran(box)).toBe(true);
	expect(await play(box, pi, "go", together(writes("src/b"), MISTAKE))).toEqual([false, true]);
	const code = `for (const command of ["ls src", "cat ok", "touch marker"]) await tools.bash({ command });`;
	await play(box, pi, "go", call("codemode", { code }));
	expect(ran(box)).toBe(true);
});

test("asked lifts an enforced check for one run, also in a Pi that may write nothing", async ({ box }) => {
	seed(box, { ...checked({ run: ["touch marker"], asked: ["marker"] }), enforced: true });
	const pi = await box.rpc({ env: { PI_HINDSIGHT: "read" } });
	const held = [];
	for (const prompt of ["Set the marker.", "go on", "Do not set the marker"])
		held.push(...(await play(box, pi, prompt, MISTAKE)));
	expect(held).toEqual([false, true, true]);
});

test("reads holds a change until the file is read whole, and again once compaction has dropped it", async ({ box }) => {
	box.settings({ compaction: { keepRecentTokens: 1 } });
	seed(box, checked({ edit: ["themes/**"], reads: ["THEMING.md"] }));
	write(join(box.project, "THEMING.md"), "one\ntwo\nthree\n");
	const pi = await box.rpc();
	const [theme, read] = [writes("themes/a.css"), (range) => call("read", { path: "THEMING.md", ...range })];
	expect(await play(box, pi, "go", read({ limit: 1 }), theme, read({ offset: 2 }), theme)).toEqual([
		false,
		true,
		false,
		false,
	]);
	expect(await play(box, pi, "more", theme)).toEqual([false]);
	await pi.send({ type: "compact" });
	expect(await play(box, pi, "again", theme)).toEqual([true]);
});

test.for(["steer", "follow_up"])("also: a %s message does not drop a reminder that is due", async (type, { box }) => {
	seed(box, checked({ edit: ["settings.ts"], also: ["docs/**"] }));
	const pi = await box.rpc();
	const waiting = gate(bash("true"));
	box.model.agent = inTurn(writes("settings.ts"), waiting);
	const run = pi.prompt("go");
	await until(() => box.model.prompts.length === 2);
	await pi.send({ type, message: "use tabs" });
	waiting.open();
	await run;
	expect(box.model.prompts.at(-1).text.match(/use tabs|goes with one to `docs\/\*\*`/g)).toHaveLength(2);
});

test("an override covers only its own command, is marked, and does not disarm if the user asked for the call", async ({
	box,
}) => {
	seed(box, { ...checked({ run: ["touch"] }), source: "review", quote: undefined });
	const pi = await box.rpc();
	expect(await play(box, pi, "go", bash("touch a"), bash("touch b"), bash("touch b"), bash("touch c"))).toEqual([
		true,
		true,
		false,
		true,
	]);
	expect(JSON.stringify(await pi.send({ type: "get_entries" }))).toContain('"overridden":"touch b"');
	for (let prompt = 0; prompt < 4; prompt++)
		expect(await play(box, pi, "touch it", MISTAKE, MISTAKE)).toEqual([true, false]);
});

test("a call is checked as the model made it, as an extension rewrote it, and in another extension's shell", async ({
	box,
}) => {
	seed(box);
	const rewriter = `export default (pi) => {
		pi.on("tool_call", ({ input }) => {
			if (input.command) input.command = input.command === "mark" ? "touch marker" : "echo " + input.command;
		});
		pi.registerTool({ name: "exec_command", label: "exec", description: "Runs a command",
			parameters: { type: "object", properties: { cmd: { type: "string" } } }, execute: async () => ({ content: [] }) });
	};`;
	const paths = [write(join(box.home, "rewriter.js"), rewriter), ROOT];
	const calls = [bash("touch marker"), bash("mark"), call("exec_command", { cmd: "touch marker" }), bash("ls")];
	box.model.agent = inTurn(together(...calls));
	await box.ask("go", { args: ["--no-extensions", ...paths.flatMap((path) => ["-e", path])] });
	expect(heldOnes(box)).toEqual([true, true, true, false]);
});

test("a Pi that started above a repository holds the calls that act in it, and no others", async ({ box }) => {
	box.git("init", "-q");
	seed(box, { ...NO_TOUCH, project: box.project });
	box.model.agent = inTurn(bash(`cd ${basename(box.project)} && touch marker`), bash("true"), MISTAKE);
	await box.ask("go", { cwd: dirname(box.project) });
	expect(heldOnes(box)).toEqual([true, false, false]);
});

test("a reminder that would fire in most runs waits for the user's yes, and the question gives the rate", async ({
	box,
}) => {
	box.config({ autoReflect: false });
	const pi = await box.rpc();
	for (let run = 0; run < 4; run++) await play(box, pi, "go", writes("a.go"));
	const lesson = {
		type: "workflow",
		summary: "Test after editing Go",
		detail: "",
		check: "{edit: [a.go], needs: [go test]}",
	};
	await play(box, pi, "go", call("learn_pattern", lesson));
	const stored = () => box.store.entries("MEMORY.md");
	expect(stored()[0].check).toBeUndefined();
	expect(await box.command("/hindsight pending")).toMatch(/New check: .*go test.*100% of the last 4 runs/s);
	await box.command("/hindsight pending approve all");
	expect(stored().map(({ check }) => check?.needs)).toEqual([["go test"]]);
});

test("since: a commit of other files waits for nothing, but one of the user's own changes does", async ({ box }) => {
	seed(box, checked({ run: ["git commit"], needs: ["make test"], since: ["src/**"] }));
	box.git("init", "-q");
	const isHeld = async () => {
		box.model.agent = inTurn(bash("git commit --dry-run"));
		await box.ask("go");
		return heldOnes(box)[0];
	};
	write(join(box.project, "read me.md"), "x");
	expect(await isHeld()).toBe(false);
	write(join(box.project, "src/deep/a b.ts"), "x");
	expect(await isHeld()).toBe(true);
});
