import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { localServer } from "../../src/review/local-server.ts";
import { gate, learns, PNPM, test } from "../support/fixtures.ts";
import { until } from "../support/sandbox.ts";
import { call, inTurn, never, ScriptedModel } from "../support/scripted-model.ts";
import { watchWaiting } from "../support/waiting.ts";

/** Like Ollama, it answers a prompt only once no review is connected. */
function serveOneAtATime(box, reply = () => "Done.") {
	box.env.PI_HINDSIGHT_GIVE_WAY = "on";
	box.model.agent = (request) => until(() => box.model.reviewing === 0).then(() => reply(request));
}

test.for([
	["http://localhost:11434/v1", "11434"],
	["http://127.0.0.1:11434", "11434"],
	["http://[::1]:8080/v1", "8080"],
	["https://localhost", "443"],
	["https://localhost.example.invalid:11434", undefined],
	["", undefined],
])("%s is the local server %s", ([url, server]) => {
	expect(localServer(url)).toBe(server);
});

test("a review gives way to another Pi's prompt at no cost, and runs once that Pi has exited", async ({ box }) => {
	serveOneAtATime(box);
	box.model.reviewer = inTurn(never, call("learn_pattern", PNPM));
	await box.run(["-p", "no, use pnpm"]);
	await until(() => box.model.reviewing === 1);

	const answer = gate("Done.");
	serveOneAtATime(box, answer);
	const other = box.run(["-p", "thanks"], { cwd: box.home, env: { PI_HINDSIGHT: "read" } });
	await until(() => box.model.prompts.length === 2 && box.model.reviewing === 0);
	expect(JSON.parse(readFileSync(box.jobs[0], "utf8"))).toMatchObject({ attempts: 0, claimed: false });
	answer.open();
	expect((await other).stdout).toBe("Done.\n");
	await until(() => box.jobs.length === 0);
	await box.idle();
	expect([box.summaries(), box.log.map((review) => review.outcome)]).toEqual([[PNPM.summary], ["saved"]]);
});

test("no review starts during a run, and a killed run holds none up", async ({ box }) => {
	box.config({ reviewEvery: 1 });
	const waitingReviewers = watchWaiting(box);
	serveOneAtATime(box, inTurn(call("bash", { command: "true" }), never));
	box.model.reviewer = learns(PNPM);
	const pi = await box.rpc();
	await pi.send({ type: "prompt", message: "no, use pnpm" });
	await until(() => box.model.prompts.length === 2 && waitingReviewers() + box.model.reviews.length > 0);
	expect(box.model.reviews).toEqual([]);
	pi.child.kill("SIGKILL");
	await box.idle();
	expect(box.summaries()).toEqual([PNPM.summary]);
});

test("a review on another server goes on during a run", async ({ box }) => {
	const second = await new ScriptedModel().start();
	box.onDispose.push(() => second.stop());
	box.providers({ scripted: box.provider(), second: box.provider({ baseUrl: `${second.origin}/v1` }) });
	box.config({ reviewEvery: 1, provider: "second", model: "cheap" });
	serveOneAtATime(box, inTurn(call("bash", { command: "true" }), never));
	second.reviewer = learns(PNPM);
	await (await box.rpc()).send({ type: "prompt", message: "no, use pnpm" });
	await until(() => box.log.length === 1);
	expect(box.summaries()).toEqual([PNPM.summary]);
});
