import { createServer } from "node:http";
import { crc32 } from "node:zlib";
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
	await reviewThreePrompts(box);
	return bodies;
}

async function reviewThreePrompts(box) {
	for (const [at, prompt] of ["first question", "second question", "third question"].entries()) {
		await box.ask(prompt, { args: at > 0 ? ["--continue"] : [] });
	}
	expect(box.log.map((review) => review.cause ?? review.outcome)).toEqual(["nothing", "nothing", "nothing"]);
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

test("Pi's own claude-opus-5-5, whose request ends in an empty system message, has its breakpoint moved too", async ({
	box,
}) => {
	const bodies = [];
	box.model.other = (_url, body) => bodies.push(body) && { events: ANTHROPIC_EVENTS };
	box.providers({ scripted: box.provider(), anthropic: { baseUrl: box.model.origin, apiKey: "scripted" } });
	box.config({ provider: "anthropic", model: "claude-opus-5-5", reviewContext: "full" });
	await reviewThreePrompts(box);
	expect(bodies[0].messages.at(-1)).toMatchObject({ role: "system", content: [] });
	const parts = bodies.map(({ messages }) => messages.find(({ role }) => role === "user").content);
	for (const content of parts) expect(content.findIndex((block) => block.cache_control)).toBe(content.length - 2);
	expectEachToExtendTheLast(parts.map((content) => content.slice(0, -1).map((block) => block.text)));
});

/** One frame of AWS's binary event stream. */
function bedrockEvent([type, payload]) {
	const number = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
	const withChecksum = (...parts) => Buffer.concat([...parts, number(crc32(Buffer.concat(parts)))]);
	const header = (name, value) =>
		`${String.fromCharCode(name.length)}${name}\x07\0${String.fromCharCode(value.length)}${value}`;
	const headers = Buffer.from(header(":message-type", "event") + header(":event-type", type));
	const body = Buffer.from(JSON.stringify(payload));
	return withChecksum(withChecksum(number(16 + headers.length + body.length), number(headers.length)), headers, body);
}

test("on Bedrock the cache point stands before the part that never recurs", async ({ box }) => {
	const bodies = [];
	const events = Object.entries({
		messageStart: { role: "assistant" },
		contentBlockDelta: { contentBlockIndex: 0, delta: { text: "Nothing to save." } },
		contentBlockStop: { contentBlockIndex: 0 },
		messageStop: { stopReason: "end_turn" },
	});
	const server = createServer(async (incoming, outgoing) => {
		bodies.push(JSON.parse(Buffer.concat(await incoming.toArray())));
		outgoing.end(Buffer.concat(events.map(bedrockEvent)));
	});
	await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
	box.onDispose.push(() => server.close());
	Object.assign(box.env, {
		AWS_BEDROCK_SKIP_AUTH: "1",
		AWS_BEDROCK_FORCE_HTTP1: "1",
		AWS_EC2_METADATA_DISABLED: "true",
	});
	const baseUrl = `http://127.0.0.1:${server.address().port}`;
	box.providers({ scripted: box.provider(), "amazon-bedrock": { baseUrl, apiKey: "scripted" } });
	const reviewer = { provider: "amazon-bedrock", model: "us.anthropic.claude-opus-5-5" };
	box.config({ ...reviewer, reviewContext: "full" });
	await reviewThreePrompts(box);
	const parts = bodies.map(({ messages: [{ content }] }) => content);
	for (const content of parts) expect(content.findLastIndex((block) => block.cachePoint)).toBe(content.length - 2);
	expectEachToExtendTheLast(parts.map((content) => content.slice(0, -2).map((block) => block.text)));

	box.config(reviewer);
	await box.ask("fourth question");
	const { system, messages } = bodies.at(-1);
	expect([system, messages].map((part) => JSON.stringify(part).includes("cachePoint"))).toEqual([true, false]);
});
