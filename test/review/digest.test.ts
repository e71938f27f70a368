import { expect, test } from "vitest";
import { createMask } from "../../src/base/secrets.ts";
import { renderDigest } from "../../src/review/child/digest.ts";
import { ReviewQueue } from "../../src/review/queue.ts";
import { clipStep, isWorthReviewing, outline } from "../../src/review/steps.ts";
import { Branch } from "../../src/transcript/branch.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";

const MESSAGES = {
	user: { role: "user" },
	result: { role: "toolResult" },
	error: { role: "toolResult", isError: true },
};

/** The text of a session's message as a job holds it. */
function prepared(role, content) {
	const branch = [{ type: "message", id: "a", message: { ...MESSAGES[role], content } }];
	return clipStep(new Branch(branch, branch, createMask({})).turns[0].steps[0]).text;
}

test("the user's words are whole up to 8,000 characters, and a longer paste keeps both ends", () => {
	expect(prepared("user", "x".repeat(8000))).toHaveLength(8000);
	expect(prepared("user", `START${"x".repeat(300_000)}END`)).toMatch(
		/^STARTx{3995} \[…\d+ characters cut…\] x{3997}END$/,
	);
});

test("an error keeps its telling line, and a secret at the cut leaves no part behind", () => {
	const noise = "compiling module\n".repeat(400);
	expect(prepared("error", `${noise}TypeError: x is not iterable\n${noise}`)).toContain("TypeError: x is not iterable");
	expect(prepared("result", `${"a ".repeat(52)}ghp_${"Zq8L".repeat(9)} ${noise}`)).not.toContain("Zq8L");
});

test("an outline holds the latest 2,000 characters", () => {
	const text = outline(
		Array.from({ length: 100 }, (_, turn) => ({ role: "user", text: `turn ${turn} ${"word ".repeat(90)}` })),
	);
	expect(text.length).toBeLessThanOrEqual(2000);
	expect(text).toContain("turn 99");
});

test("a digest that does not fit gives up the user's words last", () => {
	const output = Array.from({ length: 500 }, () => ({ role: "result", text: "output ".repeat(30) }));
	const digest = renderDigest(
		[{}],
		{ before: [], steps: [{ role: "user", text: "no, use pnpm" }, ...output] },
		{ shown: [], known: [] },
		5000,
	);
	expect(digest).toContain("[user] no, use pnpm");
	expect(digest.length).toBeLessThan(5300);
});

test.each([
	["Thanks a lot! 👍", false],
	["好的，谢谢", false],
	["no", true],
	["ok, but use pnpm", true],
	["不好", true],
])("%s is worth a review: %s", (text, worth) => {
	expect(
		isWorthReviewing([
			{ role: "user", text },
			{ role: "assistant", text: "Sure" },
		]),
	).toBe(worth);
});

test("a failing job backs off, is told of once, and is given up after five attempts", () => {
	const queue = new ReviewQueue(tempStore());
	queue.files.add({ kind: "review", session: "s", project: projectAt("/app"), model: { provider: "p", id: "m" } });
	const waits = [];
	for (let jobs = queue.jobs(); jobs.length > 0; jobs = queue.jobs()) {
		// Taken along by a newer job, before its time.
		if (waits.length > 0) queue.claim(jobs);
		jobs[0].notBefore = 0;
		queue.claim(jobs);
		queue.settle(jobs, { cause: "429 slow down" });
		waits.push(...queue.jobs().map((job) => Math.round((job.notBefore - Date.now()) / 5000) * 5));
	}
	const notices = [];
	queue.notices.deliver((notice) => notices.push(notice.text));
	expect(waits).toEqual([5, 30, 300, 3600]);
	expect(notices).toEqual([expect.stringContaining("429 slow down")]);
});

test("a job that nobody took for two weeks is dropped, and logged", () => {
	const queue = new ReviewQueue(tempStore());
	const job = queue.files.add({
		kind: "review",
		session: "s",
		project: projectAt("/app"),
		model: { provider: "p", id: "m" },
	});
	queue.files.save({ ...job, created: 0 });
	queue.sweep();
	expect([queue.jobs(), queue.log.read()[0].cause]).toEqual([[], expect.stringContaining("14 days")]);
});
