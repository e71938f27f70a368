/**
 * Turns Pi's messages into what the player does: a list of runs, commands that the user ran with `!`, and compactions.
 * A run is a prompt and the agent's answers. An answer holds its calls with their results, and what the user typed
 * while the calls ran.
 */

import { readFileSync } from "node:fs";
import { textOf } from "../../test/support/scripted-model.ts";

const NO_RESULT = { text: "The recording has no result for this call.", isError: true };

function answerOf({ content, stopReason, errorMessage }, results) {
	const calls = content
		.filter((part) => part.type === "toolCall")
		.map(({ id, name, arguments: args }) => ({ name, args, result: results.get(id) ?? NO_RESULT }));
	const text = textOf(content.filter((part) => part.type === "text"));
	const error = stopReason === "error" ? errorMessage || "The request failed." : undefined;
	return { content, text, calls, error, aborted: stopReason === "aborted", steering: [] };
}

const goesOn = (answer) => answer?.calls.length > 0 && !answer.aborted && !answer.error;

export function eventsOf(messages) {
	const results = new Map(
		messages
			.filter(({ role }) => role === "toolResult")
			.map(({ toolCallId, content, isError }) => [toolCallId, { text: textOf(content), isError }]),
	);
	const events = [];
	let run = null;
	for (const message of messages) {
		const last = run?.answers.at(-1);
		if (message.role === "bashExecution" || message.role === "compaction") events.push(message);
		if (message.role === "user") {
			const prompt = textOf(message.content).trim() || "(an image)";
			if (goesOn(last)) last.steering.push(prompt);
			else {
				run = { role: "run", prompt, answers: [] };
				events.push(run);
			}
		}
		if (message.role === "assistant" && run) {
			// A retry or an extension sent the agent on. Nothing will here, so the two answers become one.
			const before = last && !goesOn(last) ? run.answers.pop().text : "";
			const answer = answerOf(message, results);
			run.answers.push({ ...answer, text: [before, answer.text].filter(Boolean).join("\n\n") });
		}
	}
	return events;
}

/** The newest branch of a session file of any format. The file is only read. */
export async function readRecording(path) {
	const { migrateSessionEntries, parseSessionEntries } = await import("@earendil-works/pi-coding-agent");
	const lines = parseSessionEntries(readFileSync(path, "utf8").trimStart());
	const header = lines.find((line) => line?.type === "session");
	if (!header) throw new Error(`${path} is not a Pi session. Pi keeps its sessions in ~/.pi/agent/sessions.`);
	migrateSessionEntries(lines);
	const entries = lines.filter((line) => line.type !== "session");
	const byId = new Map(entries.map((entry) => [entry.id, entry]));
	const branch = new Set();
	for (let entry = entries.at(-1); entry && !branch.has(entry); entry = byId.get(entry.parentId)) branch.add(entry);
	const messages = [...branch].reverse().flatMap(({ type, message, summary }) => {
		if (type === "compaction") return { role: "compaction", summary };
		return type === "message" ? message : [];
	});
	const events = eventsOf(messages);
	if (!events.some(({ role }) => role === "run")) throw new Error(`${path} has no prompts. Give another session.`);
	return { cwd: header.cwd, events };
}
