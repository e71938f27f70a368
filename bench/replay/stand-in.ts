/** Loaded into the Pi that plays a recording. It executes nothing, and asks the player what was recorded. */

export async function askPlayer(topic, body = {}) {
	const response = await fetch(`${process.env.REPLAY_PLAYER}/${topic}`, { method: "POST", body: JSON.stringify(body) });
	if (!response.ok) throw new Error(`The player has no ${topic}.`);
	return response.json();
}

function standIn(name) {
	return {
		name,
		label: name,
		description: "Gives the recorded result.",
		parameters: { type: "object", properties: {}, additionalProperties: true },
		async execute(id, args) {
			const { text, isError } = await askPlayer("result", { id, name, args });
			if (isError) throw new Error(text);
			return { content: [{ type: "text", text }], details: {} };
		},
	};
}

export default function (pi) {
	// By the first prompt Hindsight has registered its own tools, which stay real.
	pi.on("input", async () => {
		const taken = pi.getAllTools().filter(({ sourceInfo }) => sourceInfo.origin === "package");
		const names = (await askPlayer("tools")).filter((name) => !taken.some((tool) => tool.name === name));
		const missing = names.filter((name) => !pi.getActiveTools().includes(name));
		for (const name of missing) pi.registerTool(standIn(name));
		if (missing.length > 0) pi.setActiveTools([...new Set([...pi.getActiveTools(), ...missing])]);
	});
	pi.on("user_bash", async () => {
		const { output = "", exitCode, cancelled = false, truncated = false } = await askPlayer("event");
		return { result: { output, exitCode: exitCode ?? undefined, cancelled, truncated } };
	});
	pi.on("session_before_compact", async ({ preparation: { firstKeptEntryId, tokensBefore } }) => {
		const { summary } = await askPlayer("event");
		return { compaction: { summary, firstKeptEntryId, tokensBefore } };
	});
	// An aborted answer keeps what had been written by then.
	pi.on("message_end", async ({ message }) => {
		if (message.role !== "assistant" || message.stopReason !== "aborted") return undefined;
		return { message: { ...message, content: await askPlayer("unfinished") } };
	});
}
