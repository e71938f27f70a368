/** Loaded into a reviewer that uses the person's own model, whose requests the player would otherwise not see. */

import { askPlayer } from "./stand-in.ts";

function asChatMessage({ role, content }) {
	const calls = [content].flat().filter((part) => part?.type === "toolCall");
	return {
		role: role === "toolResult" ? "tool" : role,
		content,
		tool_calls: calls.map((call) => ({ function: call })),
	};
}

export default function (pi) {
	pi.on("context", async ({ messages }, ctx) => {
		const tools = pi.getAllTools().filter(({ name }) => pi.getActiveTools().includes(name));
		await askPlayer("request", {
			tools: tools.map(({ name, description, parameters }) => ({ function: { name, description, parameters } })),
			messages: [
				{ role: "system", content: ctx.getSystemPrompt() },
				...messages.filter(({ role }) => role !== "system").map(asChatMessage),
			],
		});
	});
}
