/** Marks which part of each user message the user typed. Pi joins piped text, files and templates into the same one. */

import { type InputEvent, parseArgs } from "@earendil-works/pi-coding-agent";
import { mark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { textOf } from "./turns.ts";

const MAX_PENDING = 20;

/** Only a process's first prompt can carry piped text or `@files`. They come before the message from argv. */
function typedPart({ text, source }: InputEvent, session: Session, isFirst: boolean): string {
	if (source === "extension" || session.isSubagent) return "";
	// Pi sets this variable in its own command line only. A program that embeds it adds nothing to a prompt.
	if (source === "rpc" || !isFirst || !process.env.PI_CODING_AGENT) return text;
	const { messages, fileArgs } = parseArgs(process.argv.slice(2));
	const joined = session.ctx.mode === "tui" ? fileArgs.length > 0 && text.includes('<file name="') : true;
	if (!joined || messages.includes(text)) return text;
	return messages[0] && text.endsWith(messages[0]) ? messages[0] : "";
}

export function registerTypedWords(session: Session): void {
	let pending: { text: string; typed: string }[] = [];
	let isFirst = true;

	session.on("input", (event) => {
		// Nothing is queued when an input starts a run, so the inputs that are left here never became messages.
		if (!event.streamingBehavior) pending = [];
		pending = [...pending.slice(-MAX_PENDING), { text: event.text, typed: typedPart(event, session, isFirst) }];
		isFirst = false;
	});

	session.on("message_end", ({ message }) => {
		if (message.role !== "user") return;
		const text = textOf(message.content);
		const input =
			pending.find((candidate) => candidate.text === text) ??
			pending.find((candidate) => candidate.text.startsWith("/") || text.includes(candidate.text));
		pending = pending.filter((candidate) => candidate !== input);
		const typed = input?.typed ?? "";
		mark(session.pi, "hindsight-prompt", { typed: typed === text || typed });
	});
}
