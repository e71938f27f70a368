import { expect } from "vitest";
import { warmTest as test } from "../support/fixtures.ts";

const ANTHROPIC_EVENTS = [
	{
		type: "message_start",
		message: { id: "scripted", role: "assistant", content: [], usage: { input_tokens: 1, output_tokens: 0 } },
	},
	{ type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
	{ type: "content_block_delta", index: 0, delta: { type: "text_delta", text: "Nothing to save." } },
	{ type: "content_block_stop", index: 0 },
	{ type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
	{ type: "message_stop" },
];
const OPENAI_EVENTS = [
	{
		type: "response.completed",
		response: {
			id: "scripted",
			status: "completed",
			output: [],
			usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
		},
	},
];

/** Gives the bodies of the reviews of three prompts, made by a reviewer that speaks `api`. */
async function reviewsOver(box, api, events, config) {
	const bodies = [];
	box.model.other = (_url, body) => bodies.push(body) && { events };
	box.providers({ scripted: box.provider(), other: box.provider({ api }) });
	box.config({ provider: "other", model: "main", ...config });
	for (const [at, prompt] of ["first question", "second question", "third question"].entries()) {
		await box.ask(prompt, { args: at > 0 ? ["--continue"] : [] });
	}
	expect(box.log.map((review) => review.cause ?? review.outcome)).toEqual(["nothing", "nothing", "nothing"]);
	return bodies;
}

function expectEachToExtendTheLast(blockLists) {
	for (const [at, blocks] of blockLists.slice(1).entries()) {
		expect(blocks.slice(0, -1)).toEqual(blockLists[at]);
		expect(blocks.at(-1)).toContain("question");
	}
}

test("on Anthropic's API each full review has its breakpoint after blocks that extend the last review's", async ({
	box,
}) => {
	const bodies = await reviewsOver(box, "anthropic-messages", ANTHROPIC_EVENTS, { reviewContext: "full" });
	const cached = bodies.map(({ messages: [{ content }] }) =>
		content.slice(0, content.findLastIndex((block) => block.cache_control) + 1),
	);
	expectEachToExtendTheLast(cached.map((blocks) => blocks.map((block) => block.text)));
	expect(new Set(bodies.map(({ system, tools }) => JSON.stringify([system, tools]))).size).toBe(1);
});

test("the default digest caches the system prompt, and not itself", async ({ box }) => {
	for (const { system, messages } of await reviewsOver(box, "anthropic-messages", ANTHROPIC_EVENTS)) {
		expect([system, messages].map((part) => JSON.stringify(part).includes("cache_control"))).toEqual([true, false]);
	}
});

test("on OpenAI's API the full reviews of a session extend each other under one key", async ({ box }) => {
	const bodies = await reviewsOver(box, "openai-responses", OPENAI_EVENTS, { reviewContext: "full" });
	expect([...new Set(bodies.map((body) => body.prompt_cache_key))]).toEqual([expect.any(String)]);
	expectEachToExtendTheLast(
		bodies.map(({ input }) =>
			input
				.at(-1)
				.content.slice(0, -1)
				.map((block) => block.text),
		),
	);
});
