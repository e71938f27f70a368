import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { DAY } from "../../src/base/time.ts";
import { ReviewQueue } from "../../src/review/queue.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

function add(queue, turns, fields = {}) {
	const steps = turns.map((text) => ({ role: "user", text, at: fields.created ?? Date.now() }));
	const common = { kind: "review", session: "s", project: projectAt("/app"), model: { provider: "p", id: "m" } };
	const job = { ...queue.files.add({ ...common, steps, turns }), ...fields };
	queue.files.save(job);
	return job;
}

/** The times of the turns in that state. */
const turnsThatAre = (state, queue) => [...queue.turnStates()].flatMap(([at, found]) => (found === state ? at : []));

function noticesOf(queue) {
	const texts = [];
	queue.notices.deliver((notice) => texts.push(notice.text));
	return texts;
}

test("a job that is given up is told of past any good news, and its turns are open until they are reviewed", () => {
	const queue = new ReviewQueue(tempStore());
	queue.settle([add(queue, ["a@1", "b@2"], { attempts: 5 }), add(queue, ["c@3"], { attempts: 1 })], { cause: "429" });
	for (let i = 0; i < 60; i++) queue.notices.post({ project: "/app", level: "info", text: "Learned" });
	expect(noticesOf(queue)[0]).toMatch(/429\n2 prompts were not reviewed.*\/hindsight learn/);
	expect([turnsThatAre("given up", queue), turnsThatAre("queued", queue)]).toEqual([[1, 2], [3]]);
	queue.settle([add(queue, ["a@1"], { kind: "past", attempts: 1, created: Date.now() + 1 })], {});
	expect(turnsThatAre("given up", queue)).toEqual([2]);
});

test.for([0, 1])("the turns of a split job stay open if part %i is given up", (failing) => {
	const queue = new ReviewQueue(tempStore());
	const job = add(queue, ["a@1"], { kind: "past", attempts: 5, created: Date.now() - 1000 });
	for (const [index, part] of queue.files.split(job, [job, job]).entries()) {
		queue.settle([part], index === failing ? { cause: "500" } : {});
	}
	expect([...queue.turnStates()]).toEqual([[1, "given up"]]);
});

test("the two files of earlier releases still say which turns were reviewed", () => {
	const queue = new ReviewQueue(tempStore());
	write(queue.store.statePath("given-up.jsonl"), { at: 5, turns: ["a@1", "b@2", "c@3"] });
	write(queue.store.statePath("past-turns.jsonl"), ["b@2", "d@4"]);
	queue.settle([add(queue, ["c@3"])], {});
	expect([turnsThatAre("given up", queue), turnsThatAre("reviewed", queue)]).toEqual([[1], [2, 3, 4]]);
});

test("jobs do not expire during a merge conflict, and afterwards in one notice that reaches back far enough", () => {
	const queue = new ReviewQueue(tempStore());
	for (const session of ["1", "2", "3"]) add(queue, [session], { session, created: Date.now() - 40.5 * DAY });
	write(queue.store.path("MEMORY.md"), "<<<<<<< HEAD\n");
	queue.sweep();
	expect(queue.jobs()).toHaveLength(3);
	write(queue.store.path("MEMORY.md"), "");
	queue.sweep();
	expect(noticesOf(queue)).toEqual([expect.stringMatching(/3 prompts were not reviewed.*learn 48\./)]);
	expect([queue.jobs(), turnsThatAre("given up", queue)]).toEqual([[], [1, 2, 3]]);
});

test("today's tokens count each review once, past a half line and a rewritten log", () => {
	const { log } = new ReviewQueue(tempStore());
	const review = { kind: "review", session: "s", project: "p", outcome: "nothing", spending: [{ totalTokens: 10 }] };
	const line = JSON.stringify({ ...review, id: "é", at: Date.now() });
	const changes = [
		() => log.add(review),
		() => log.add(review),
		() => appendFileSync(log.path, `\n${line.slice(0, -9)}`),
		() => appendFileSync(log.path, line.slice(-9)),
		() => log.rewrite([...log.read()]),
		() => log.add(review),
	];
	const totals = changes.map((change) => change() ?? log.tokensToday());
	expect(totals).toEqual([10, 20, 20, 30, 30, 40]);
});
