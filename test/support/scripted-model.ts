/** An OpenAI-compatible server on loopback whose answers come from a script. It proves plumbing, never judgement. */

import { createServer } from "node:http";

export function textOf(content) {
	return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

export function call(name, args) {
	return { calls: [{ name, args }] };
}

export const never = () => new Promise(() => {});

/** A script that gives these replies in turn, and then plain text. A reply may be a function of the request. */
export function inTurn(...replies) {
	return (request) => {
		const reply = replies.shift() ?? "Done.";
		return typeof reply === "function" ? reply(request) : reply;
	};
}

function describeRequest(body, headers) {
	const system = textOf(body.messages[0]?.content);
	const texts = body.messages.map((message) => textOf(message.content));
	return {
		body,
		headers,
		system,
		isReview: system.startsWith("You keep the long-term memory"),
		tools: (body.tools ?? []).map((tool) => tool.function.name),
		/** Everything after the system prompt. */
		text: texts.slice(1).join("\n"),
		last: texts.at(-1),
		afterTool: body.messages.at(-1).role === "tool",
	};
}

export class ScriptedModel {
	requests = [];
	agent = () => "Done.";
	reviewer = () => "Nothing to save.";
	/** Review requests that are being answered now, and the most there ever were. */
	reviewing = 0;
	mostReviewing = 0;
	#server = createServer((incoming, outgoing) => this.#serve(incoming, outgoing));
	#callIds = 0;

	get reviews() {
		return this.requests.filter((request) => request.isReview);
	}

	get prompts() {
		return this.requests.filter((request) => !request.isReview);
	}

	async start() {
		await new Promise((resolve) => this.#server.listen(0, "127.0.0.1", resolve));
		this.origin = `http://127.0.0.1:${this.#server.address().port}`;
		return this;
	}

	stop() {
		this.#server.closeAllConnections();
		this.#server.close();
	}

	async #serve(incoming, outgoing) {
		const raw = Buffer.concat(await incoming.toArray()).toString();
		const body = raw ? JSON.parse(raw) : undefined;
		if (!incoming.url.endsWith("/chat/completions")) {
			const answer = await this.other?.(incoming.url, body);
			if (answer?.events) {
				const events = answer.events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
				return outgoing.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
			}
			return outgoing
				.writeHead(answer ? 200 : 404, { "content-type": "application/json" })
				.end(JSON.stringify(answer ?? {}));
		}
		const request = describeRequest(body, incoming.headers);
		this.requests.push(request);
		if (request.isReview) {
			this.mostReviewing = Math.max(this.mostReviewing, ++this.reviewing);
			outgoing.on("close", () => this.reviewing--);
		}
		const scripted = await (request.isReview ? this.reviewer(request) : this.agent(request));
		const reply = typeof scripted === "string" ? { text: scripted } : scripted;
		if (reply.status) {
			const error = { message: reply.message ?? "scripted failure" };
			return outgoing.writeHead(reply.status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
		}
		const toolCalls = reply.calls?.map(({ name, args }, index) => ({
			index,
			id: `call_${++this.#callIds}`,
			type: "function",
			function: { name, arguments: JSON.stringify(args) },
		}));
		const chunks = [
			{ choices: [{ index: 0, delta: { role: "assistant", content: reply.text, tool_calls: toolCalls } }] },
			{
				choices: [{ index: 0, delta: {}, finish_reason: toolCalls ? "tool_calls" : "stop" }],
				usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 },
			},
		];
		const events = chunks.map(
			(chunk) => `data: ${JSON.stringify({ id: "scripted", model: body.model, ...chunk })}\n\n`,
		);
		outgoing.writeHead(200, { "content-type": "text/event-stream" }).end(`${events.join("")}data: [DONE]\n\n`);
	}
}
