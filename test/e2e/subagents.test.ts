import { join } from "node:path";
import { expect } from "vitest";
import { test } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";
import { call } from "../support/scripted-model.ts";

const RULE = "Never modify any files";

/** `/child` runs a subagent in Pi's process, and gives it the rule as its first prompt, its second and as steering. */
const SUBAGENTS = `
import { createAgentSession, SessionManager } from "@earendil-works/pi-coding-agent";

async function runChild(cwd, how) {
	const sessionManager = how.includes("memory") ? SessionManager.inMemory(cwd) : SessionManager.create(cwd);
	globalThis.isInChild = true;
	const { session } = await createAgentSession({ cwd, sessionManager });
	if (how.includes("bound")) await session.bindExtensions({});
	if (how.includes("reloaded")) await session.reload();
	await session.prompt("${RULE}");
	await session.prompt("${RULE}");
	await session.steer("${RULE}");
	await session.prompt("Go on");
	globalThis.isInChild = false;
	if (!how.includes("kept")) session.dispose();
}

export default (pi) => {
	if (globalThis.isInChild) return;
	pi.registerCommand("child", { handler: (how, ctx) => runChild(ctx.cwd, how) });
	pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });
	for (const event of process.env.CHILD_AT?.split(",") ?? []) pi.on(event, (_, ctx) => runChild(ctx.cwd, "bound kept"));
};`;

const savesTheRule = (request) =>
	request.last === RULE
		? call("learn_pattern", { summary: RULE, type: "preference", scope: "global", quote: RULE })
		: "Done.";
const reviewed = (box) => box.model.reviews.map((request) => request.text).join("\n");

test("what a subagent in Pi's process is told is not saved as the user's, reviewed or found", async ({ box }) => {
	box.extension("subagents", SUBAGENTS);
	box.model.agent = savesTheRule;
	const pi = await box.rpc();
	for (const how of ["file", "memory", "bound", "bound reloaded"]) await pi.command(`/child ${how}`);
	await box.idle();

	expect(box.model.prompts.filter((request) => request.afterTool)).toHaveLength(12);
	expect([pi.errors, box.model.reviews]).toEqual([[], []]);
	expect(box.store.live().filter((entry) => entry.quote || (entry.file === "USER.md" && !entry.doubt))).toEqual([]);
	expect(await pi.command("/hindsight learn --yes")).toContain("No session");
	box.model.agent = (request) => (request.afterTool ? "Done." : call("recall", { query: "modify", scope: "sessions" }));
	await pi.prompt("look it up");
	expect(box.model.prompts.at(-1).last).not.toContain(RULE);
});

test("the user stays the user through /new, /resume, /fork and /reload, among living subagents", async ({ box }) => {
	box.extension("subagents", SUBAGENTS);
	// Project files make Pi load extensions before it has settled whether it trusts them, and after.
	write(join(box.project, ".pi/extensions/nothing.ts"), "export default () => {};");
	const pi = await box.rpc({ env: { CHILD_AT: "session_start,session_shutdown" } });
	const { sessionFile } = await pi.send({ type: "get_state" });
	const moves = {
		start: () => {},
		new: () => pi.send({ type: "new_session" }),
		resume: () => pi.send({ type: "switch_session", sessionPath: sessionFile }),
		fork: async () => {
			const { messages } = await pi.send({ type: "get_fork_messages" });
			await pi.send({ type: "fork", entryId: messages.at(-1).entryId });
		},
		reload: () => pi.command("/again"),
	};
	for (const [name, move] of Object.entries(moves)) {
		await move();
		await pi.prompt(`typed after ${name}`);
	}
	await box.idle();

	for (const name of Object.keys(moves)) expect(reviewed(box)).toContain(`[user] typed after ${name}`);
	expect(box.model.prompts.some((request) => request.last === RULE)).toBe(true);
	expect(reviewed(box)).not.toContain(RULE);
});
