import { join } from "node:path";
import { expect } from "vitest";
import { warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const SWALLOW = { id: "hint_swallow", summary: "Never swallow an error", quote: "stop swallowing errors", repeated: 2 };
const REMINDER = /<hindsight>\nReminder:.*?<\/hindsight>/gs;
const filler = (size) => `${"x".repeat(99)}\n`.repeat(size / 100);
const remindersIn = (text) => text.match(REMINDER) ?? [];
const linesIn = (text) => text.match(/(?<=^\[again\] ).*/gm) ?? [];
const read = (size) => call("read", { path: `${size}.txt` });

function seed(box, config, ...entries) {
	box.config({ autoReflect: false, offerRules: false, ...config });
	box.seed("MEMORY.md", ...entries);
	for (const size of [3000, 8000, 45_000]) write(join(box.project, `${size}.txt`), filler(size));
}

test("a repeated rule comes again by distance, keeps the prefix, shows in why, and stays out of the review", async ({
	box,
}) => {
	const checked = { id: "hint_checked", summary: "Use pnpm", repeated: 5, check: { run: ["npm install"] } };
	seed(box, { autoReflect: true }, SWALLOW, checked, { id: "hint_once", summary: "Tabs, not spaces" });
	box.model.agent = inTurn(...Array(6).fill(read(8000)));
	const pi = await box.rpc();
	await pi.prompt("look around");
	const { prompts } = box.model;
	expect(prompts.map(({ last }) => linesIn(last).join())).toEqual([
		"",
		"",
		"",
		SWALLOW.summary,
		"",
		"",
		SWALLOW.summary,
	]);
	for (const [at, { body }] of prompts.slice(0, -1).entries())
		expect(prompts[at + 1].body.messages.slice(0, body.messages.length)).toEqual(body.messages);
	expect(JSON.stringify(await pi.command("/hindsight why"))).toMatch(/hint_swallow\).{1,8}given again.*20,000/);

	await pi.prompt(`and this?\n${filler(21_000)}`);
	expect(linesIn(prompts.at(-1).last)).toEqual([SWALLOW.summary]);
	await pi.quit();
	await box.idle();
	expect(box.model.reviews.length).toBeGreaterThan(0);
	for (const { text } of box.model.reviews) expect(text).not.toMatch(/\[again\]|Reminder:/);
});

test("five rules at most, the most repeated first, and a rule of AGENTS.md is not called the user's", async ({
	box,
}) => {
	const rules = [1, 6, 3, 5, 2, 4].map((repeated) => ({
		id: `hint_${repeated}`,
		summary: `Rule ${repeated}`,
		repeated,
	}));
	const tied = (id, instruction) => ({ id, summary: instruction, instruction, repeated: 9 });
	const disarmed = { ...rules[1], check: { run: ["make"] }, disarmed: true };
	const sentences = [
		tied("hint_dead", "Remove dead code."),
		tied("hint_gone", "Write haiku."),
		tied("hint_push", "Never push."),
	];
	seed(box, {}, ...rules.with(1, disarmed), ...sentences);
	write(join(box.project, "AGENTS.md"), "- Remove dead code.\n- Never push. <!-- check: {run: [git push]} -->\n");
	box.model.agent = inTurn(read(45_000));
	await box.ask("look around");
	const { last } = box.model.prompts[1];
	expect(linesIn(last)).toEqual(["Rule 6", "Rule 5", "Rule 4", "Rule 3", "Remove dead code."]);
	expect(last).toMatch(/instruction files were broken before.*\n\[again\] Remove dead code/);
});

test("long rules and a short distance stay under 3%, and 0 turns it off", async ({ box }) => {
	const rules = [1, 2, 3, 4, 5].map((n) => ({
		id: `hint_${n}`,
		summary: `Rule ${n} ${"word ".repeat(n * 30)}`,
		repeated: n,
	}));
	seed(box, { remindAfterChars: 1 }, ...rules);
	box.model.agent = inTurn(
		...Array(10)
			.fill([read(3000), read(8000)])
			.flat(),
	);
	await box.ask("look around");
	for (const { text } of box.model.prompts) expect(remindersIn(text).join("").length).toBeLessThan(text.length * 0.03);
	expect(remindersIn(box.model.prompts.at(-1).text).length).toBeGreaterThan(3);

	seed(box, { remindAfterChars: 0 }, ...rules);
	box.model.agent = inTurn(read(45_000));
	await box.ask("look around");
	expect(remindersIn(box.model.prompts.at(-1).text)).toEqual([]);
});

test("parallel results add up and get one reminder, and a script sees none", async ({ box }) => {
	seed(box, {}, SWALLOW);
	const code = `const text = await tools.read({ path: "45000.txt" }); return text.includes("again") ? "seen" : text.slice(0, 25000);`;
	box.model.agent = inTurn({ calls: Array(7).fill(read(8000).calls[0]) }, read(45_000), call("codemode", { code }));
	await box.ask("look around", { args: ["--tools", "+codemode"] });
	expect(box.model.prompts.map(({ text }) => remindersIn(text).length)).toEqual([0, 1, 2, 3]);
	expect(box.model.prompts.at(-1).last).not.toContain("seen");
});

test("the distance is right after a resume, on another branch and after compaction", async ({ box }) => {
	seed(box, {}, SWALLOW);
	box.settings({ compaction: { keepRecentTokens: 100 } });
	box.extension(
		"back",
		`export default (pi) => pi.registerCommand("back", { handler: (_, ctx) =>
			ctx.navigateTree(ctx.sessionManager.getBranch().findLast((entry) => entry.message?.role === "user").id) });`,
	);
	await box.ask(`start\n${filler(15_000)}`);
	let pi = await box.rpc({ args: ["--continue"] });
	const isReminded = async (size) => {
		await pi.prompt(`go on\n${filler(size)}`);
		return linesIn(box.model.prompts.at(-1).last).length > 0;
	};
	expect(await isReminded(6000)).toBe(true);
	await pi.command("/back");
	expect([await isReminded(1000), await isReminded(5000)]).toEqual([false, true]);
	pi = await pi.quit().then(() => box.rpc({ args: ["--continue"] }));
	expect([await isReminded(15_000), await isReminded(1000)]).toEqual([false, false]);
	await pi.send({ type: "compact" });
	expect([await isReminded(10_000), await isReminded(11_000)]).toEqual([false, true]);
});
