import { expect } from "vitest";
import { learns, PNPM, warmTest as test } from "../support/fixtures.ts";
import { until } from "../support/sandbox.ts";
import { call, inTurn, never } from "../support/scripted-model.ts";

const reviewed = (box) => box.model.reviews.map((request) => request.text).join("\n");

/** Kills Pi while the model is working on the prompt. */
async function killDuring(box, message, { afterWork = true, ...options } = {}) {
	const requests = box.model.prompts.length + (afterWork ? 2 : 1);
	box.model.agent = afterWork ? inTurn(call("bash", { command: "true" }), never) : inTurn(never);
	const pi = await box.rpc(options);
	await pi.send({ type: "prompt", message });
	await until(() => box.model.prompts.length === requests);
	const exited = new Promise((resolve) => pi.child.on("exit", resolve));
	pi.child.kill("SIGKILL");
	await exited;
	box.model.agent = () => "Done.";
}

test.for([
	["a typo", (text) => text.replace("{", '{ "minConfidence": 0,5,')],
	["a merge conflict", (text) => `<<<<<<< ours\n${text}=======\n{}\n>>>>>>> theirs\n`],
	["a value that makes no sense", () => '{"disabledProjects": {"shop": true}}'],
])("with %s in config.json nothing is reviewed or written, then or later", async ([, damage], { box }) => {
	await box.command("/hindsight off");
	box.config(damage(box.read("config.json")));
	box.model.agent = learns(PNPM);
	expect((await box.ask("confidential talk")).stderr).toContain("nothing is saved");
	expect(await box.command("/hindsight prefer Tabs")).toContain("Nothing is saved");
	box.config({});
	expect(await box.command("/hindsight learn --yes")).toContain("No session");
	expect([box.model.reviews, box.jobs, box.store.live()]).toEqual([[], [], []]);
});

test.for(["read", "off"])(
	"turns under PI_HINDSIGHT=%s stay private after a kill, for pi -c and for learn",
	async (mode, { box }) => {
		await killDuring(box, "confidential talk", { env: { PI_HINDSIGHT: mode } });
		await box.ask("confidential and finished", { env: { PI_HINDSIGHT: mode }, args: ["--continue"] });
		await box.ask("public work", { args: ["--continue"] });
		expect(await box.command("/hindsight learn --yes")).toContain("No session");
		expect(reviewed(box)).toContain("public work");
		expect(reviewed(box) + box.everything()).not.toContain("confidential");
	},
);

test.for([
	["during a run", true, []],
	["during a run, and resumed", true, ["--continue"]],
	["before the session has a file", false, []],
])("a correction in a Pi that is killed %s is reviewed once", async ([, afterWork, args], { box }) => {
	await killDuring(box, "no, use pnpm", { afterWork });
	await box.ask("something else", { args });
	await box.command("/hindsight learn --yes");
	const newTurns = box.model.reviews.map((request) => request.text.split("# New turns")[1]).join();
	expect(newTurns.match(/no, use pnpm/g)).toHaveLength(1);
});

test("with autoReflect off, learn finds the turns of a killed Pi", async ({ box }) => {
	box.config({ autoReflect: false });
	await killDuring(box, "no, use pnpm");
	await box.command("/hindsight learn --yes");
	expect(reviewed(box)).toContain("no, use pnpm");
});

test.for([
	["turn_end", "null"],
	["agent_before_settle", '{ content: "(redacted)" }'],
])("output that another extension removes at %s reaches no review", async ([event, replacement], { box }) => {
	box.config({ reviewContext: "full" });
	box.extension(
		"redact",
		`export default (pi) => pi.on("${event}", (event, ctx) => {
			const results = ctx.sessionManager.getBranch().filter((entry) => entry.message?.role === "toolResult");
			return { entries: [...event.entries, ...results.map(({ id }) => ({ type: "context_edit", targetId: id, replacement: ${replacement} }))] };
		});`,
	);
	box.model.agent = inTurn(call("bash", { command: "echo patient-$((6*7)); exit 1" }));
	await box.ask("look it up");
	await box.ask("and go on", { args: ["--continue"] });
	expect(reviewed(box)).toContain("look it up");
	expect(reviewed(box)).not.toContain("patient-42");
});

test("a key at the start of a line in a tool's arguments is masked", async ({ box }) => {
	box.config({ reviewContext: "full" });
	box.model.agent = inTurn(call("write", { path: "keys.txt", content: `first\nghp_${"Zq8L".repeat(9)}\n` }));
	await box.ask("save the keys");
	expect(reviewed(box)).toMatch(/keys\.txt.*\[secret\]/);
	expect(reviewed(box)).not.toContain("Zq8L");
});
