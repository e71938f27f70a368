import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { once, PNPM, warmTest as test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const RESET = {
	id: "hint_reset",
	summary: "Never run pnpm db:reset",
	detail: "It wipes the shared data.",
	quote: "do NOT reset the db",
};

test("lessons stand in the system prompt whatever is asked, the taught ones as the user's rules, and can be rated", async ({
	box,
}) => {
	box.seed(
		"MEMORY.md",
		{ id: "hint_pnpm", ...PNPM },
		RESET,
		{ id: "hint_weak", summary: "Discredited", confidence: 0.1 },
		{ id: "hint_far", summary: "Elsewhere", project: "example.com/other" },
	);
	box.model.reviewer = once("rate_pattern", { id: "hint_pnpm", verdict: "helped" });
	await box.ask("checkout page 500s on my machine");
	const [{ system, text }] = box.model.prompts;
	expect(system).toMatch(
		/user taught you.*\n\[rule\] Never run pnpm db:reset — The user said: "do NOT reset the db" \(hint_reset\)\n\n.*outdated.*\n\[note\] Use pnpm, not npm \(hint_pnpm\)/,
	);
	expect(system).not.toMatch(/Discredited|Elsewhere|shared data/);
	expect(text).toBe("checkout page 500s on my machine");
	expect(box.model.reviews[0].text).toContain("hint_pnpm");
	expect(box.store.entries("MEMORY.md")[0].helped).toBe(1);

	box.config({ autoReflect: false });
	await box.ask("run the pnpm db:reset script");
	expect(box.model.prompts[1].last).toMatch(/their rule.*\n\[taught\] Never run pnpm db:reset.*\n {2}It wipes/);
	box.config({ alwaysShownChars: 0, autoReflect: false });
	await box.ask("checkout page 500s on my machine");
	expect(box.model.prompts[2].system).not.toContain("hint_");
});

test("where not all fit, taught lessons go first and those that an error will bring go last", async ({ box }) => {
	box.config({ alwaysShownChars: 1000, autoReflect: false });
	const filler = Array.from({ length: 30 }, (_, at) => ({
		id: `hint_${at}`,
		summary: `Keep widget${at} tidy`,
		confidence: 0.5 + at / 100,
	}));
	box.seed(
		"MEMORY.md",
		{ ...RESET, confidence: 0.4 },
		{ id: "hint_error", summary: "Free the port", error: "EADDRINUSE", confidence: 0.95 },
		...filler,
	);
	await box.ask("look at widget0, keep it tidy");
	const block = /<hindsight>.*<\/hindsight>/s.exec(box.model.prompts[0].system)[0];
	const ids = block.match(/hint_\w+/g);
	expect(ids.slice(0, 3)).toEqual(["hint_reset", "hint_29", "hint_28"]);
	expect(block).toContain(`${32 - ids.length} more lessons`);
	expect([block.length <= 1000, ids.includes("hint_error"), ids.includes("hint_0")]).toEqual([true, false, false]);
	expect(box.model.prompts[0].last).toContain("(hint_0)");
});

test("news and withdrawals are added at the end, once, and the list is made anew after compaction", async ({ box }) => {
	box.config({ autoReflect: false });
	box.settings({ compaction: { keepRecentTokens: 1 } });
	box.seed("MEMORY.md", RESET);
	const pi = await box.rpc();
	await pi.prompt("hello");
	appendFileSync(box.store.path("MEMORY.md"), "\n§ hint_new\n---\nVacuum the ledger\n");
	await pi.command("/forget hint_reset");
	for (const prompt of ["go on", "and on"]) await pi.prompt(prompt);
	const [first, second, third] = box.model.prompts;
	expect(second.last).toMatch(/\[withdrawn\].*hint_reset.*\[note\] Vacuum the ledger/s);
	expect([third.system, third.last]).toEqual([first.system, "and on"]);
	await pi.send({ type: "compact" });
	await pi.prompt("once more");
	expect(box.model.prompts.at(-1).system.match(/hint_\w+/g)).toEqual(["hint_new"]);
});

function seedMoney(box) {
	box.config({ autoReflect: false });
	box.seed("MEMORY.md", {
		id: "hint_cents",
		summary: "Amounts are integer cents",
		detail: "Never floats.",
		files: ["src/*.ts"],
	});
	return write(join(box.project, "src/money.ts"), "old\n");
}

test.for(["cat src/money.ts", "cd src && sed -n 1,5p money.ts", "head -3 './src/money.ts' | wc -l"])(
	"%s brings the file's lesson",
	async (command, { box }) => {
		seedMoney(box);
		box.model.agent = inTurn(call("bash", { command }), call("write", { path: "src/money.ts", content: "new" }));
		const answer = await box.command(["go", "/hindsight why"]);
		expect(box.model.prompts[1].last).toContain("Never floats");
		expect(box.model.prompts[2].last).toContain("Successfully wrote");
		expect(answer).toMatch(/hint_cents\)\n +came with a tool call/);
		expect(answer).not.toContain("no lesson was");
	},
);

test.for([
	["write", { path: "src/money.ts", content: "new\n" }],
	["edit", { path: "src/money.ts", edits: [{ oldText: "old", newText: "new" }] }],
	["bash", { command: "sed -i s/old/new/ src/money.ts" }],
])("a file's lesson comes before the first change by %s", async ([name, args], { box }) => {
	seedMoney(box);
	box.model.agent = inTurn(
		call(name, args),
		call("read", { path: "src/money.ts" }),
		call(name, args),
		call("read", { path: "src/money.ts" }),
	);
	await box.ask("go");
	expect(box.model.prompts.slice(1).map((request) => request.last)).toEqual([
		expect.stringMatching(/not made yet.*Never floats/s),
		"old\n",
		expect.not.stringContaining("<hindsight>"),
		"new\n",
	]);
});

test("an empty store adds at most 2,300 characters to a request", async ({ box }) => {
	await box.ask("thanks");
	await box.ask("thanks", { args: ["--no-extensions"] });
	const [ours, bare] = box.model.prompts.map((request) => JSON.stringify(request.body).length);
	expect(ours - bare).toBeLessThanOrEqual(2300);
});
