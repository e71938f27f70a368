import { expect } from "vitest";
import { gate, test } from "../support/fixtures.ts";
import { until } from "../support/sandbox.ts";
import { call } from "../support/scripted-model.ts";
import { watchWaiting } from "../support/waiting.ts";

const lesson = (number) => ({ type: "workflow", summary: `Service ${number} listens on its own port`, detail: "" });
const range = (length) => Array.from({ length }, (_, index) => index);

test("8 Pis that save 10 entries each keep all 80, and all are reviewed, two at a time", { timeout: 240_000 }, async ({
	box,
}) => {
	box.config({ reviewEvery: 0 });
	const waitingReviewers = watchWaiting(box);
	box.model.agent = ({ body, text }) => {
		const saved = body.messages.filter((message) => message.role === "tool").length;
		return saved < 10 ? call("learn_pattern", lesson(Number(text.match(/\d/)) * 100 + saved)) : "Done.";
	};
	box.model.reviewer = gate("Nothing to save.");
	await Promise.all(range(8).map((number) => box.run(["-p", `worker ${number}`])));
	await until(() => box.model.reviewing >= 2 && waitingReviewers() + box.model.reviewing >= 8);
	box.model.reviewer.open();
	await box.idle();
	expect(box.summaries()).toHaveLength(80);
	expect(new Set(box.log.map((review) => review.session)).size).toBe(8);
	expect(box.model.mostReviewing).toBe(2);
});
