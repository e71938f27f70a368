import { expect } from "vitest";
import { PNPM, warmTest as test } from "../support/fixtures.ts";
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
