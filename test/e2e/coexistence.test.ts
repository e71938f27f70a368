import { join } from "node:path";
import { expect } from "vitest";
import { learns, PNPM, warmTest as test } from "../support/fixtures.ts";
import { PACKAGE, until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const THEIRS = `pi.registerTool({ name: "recall", label: "Theirs", description: "Theirs", parameters: { type: "object", properties: {} }, execute: async () => ({ content: [{ type: "text", text: "from the other one" }] }) })`;

test.for([
	["at load", THEIRS],
	["at session start", `pi.on("session_start", () => { ${THEIRS} })`],
])("beside an extension that registers recall %s, both tools work", async ([, source], { box }) => {
	box.config({ autoReflect: false });
	box.extension("other", `export default (pi) => { ${source}; };`);
	box.seed("MEMORY.md", { id: "hint_pnpm", ...PNPM, quote: "pnpm please" });
	box.model.agent = inTurn(call("recall", {}), call("hindsight_recall", { query: "lockfile" }));
	expect(await box.ask("hello")).toMatchObject({ code: 0, stderr: "" });
	const [first, second, third] = box.model.prompts;
	expect([first.system, second.last, third.last]).toEqual([
		expect.stringContaining("`hindsight_recall`"),
		"from the other one",
		expect.stringContaining("second lockfile"),
	]);
	await box.command("/hindsight off");
	await box.ask("hello");
	expect(box.model.prompts.at(-1).tools.filter((name) => /recall/.test(name))).toEqual(["recall"]);
});

test.for([
	["before", 2],
	["after", 1],
])("beside an extension with our commands that loads %s us, we name ours as Pi does", async ([order, n], { box }) => {
	const other = write(
		join(box.home, "other.ts"),
		`export default (pi) => { for (const name of ["hindsight", "forget"]) pi.registerCommand(name, { handler() {} }); };`,
	);
	box.settings({ packages: order === "before" ? [other, PACKAGE] : [PACKAGE, other] });
	const ours = `/hindsight:${n}`;
	const summary = "Run /hindsight sync before you /forget anything";
	box.model.reviewer = learns({ ...PNPM, summary });
	const pi = await box.rpc();
	expect(await pi.command(`${ours} list`)).toContain(`${ours} learn`);
	await pi.prompt("no, type /hindsight status at dawn");
	await until(() => pi.notices.join().includes("💾"));
	const [{ id }] = box.store.live();
	expect(pi.notices.at(-1)).toBe(`💾 Learned: ${summary}\n   For this project. Take it back with /forget:${n} ${id}.`);
	expect(await pi.command(`${ours} path`)).toContain(box.store.path("MEMORY.md"));
	expect(await pi.command(`${ours} why`)).toContain("type /hindsight status");
	expect(await pi.command(`${ours} show 7`)).toContain(`Run ${ours} list`);
	expect(await pi.command(`${ours} help`)).not.toMatch(/\/(?:hindsight|forget)(?!:)/);
	expect(await pi.command(`/forget:${n} ${id}`)).toBe(`Forgot ${id}: ${summary}\n${ours} undo brings it back.`);

	write(box.store.path("USER.md"), "- a list, with no entry\n");
	expect((await box.ask("hello")).stderr).toContain(`${ours} import`);
});
