/** Writes session files as Pi does, for sessions that a test need not play. */

import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { inflateSync } from "node:zlib";
import { write } from "./sandbox.ts";

const HOUR = 3_600_000;
let calls = 0;
let sessions = 0;

const message = (fields) => ({ type: "message", message: fields });
const text = (value) => [{ type: "text", text: value }];

export const user = (words) => message({ role: "user", content: text(words) });
export const agent = (words, ...more) =>
	message({ role: "assistant", content: [...more, ...text(words)], stopReason: "stop", usage: usage() });
export const mark = (customType, data) => ({ type: "custom", customType, data });

function usage() {
	const tokens = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0 };
	return { ...tokens, totalTokens: 2, cost: { ...tokens, total: 0 } };
}

export function ran(name, input, output, isError = false) {
	const id = `old_${++calls}`;
	const content = [{ type: "toolCall", id, name, arguments: input }];
	return [
		message({ role: "assistant", content, stopReason: "toolUse", usage: usage() }),
		message({ role: "toolResult", toolCallId: id, toolName: name, content: text(output), isError }),
	];
}

/** Each entry follows the one before it, unless it names a `parentId`. The first has the id `e0`. */
export function sessionText(entries, { cwd, began, id = randomUUID(), version = 3 }) {
	const header = {
		type: "session",
		...(version > 1 && { version }),
		id,
		timestamp: new Date(began).toISOString(),
		cwd,
	};
	const lines = entries.flat().map((entry, index) => ({
		...(version > 1 && { id: `e${index}`, parentId: index > 0 ? `e${index - 1}` : null }),
		timestamp: new Date(began + index).toISOString(),
		...entry,
	}));
	return [header, ...lines].map((line) => `${JSON.stringify(line)}\n`).join("");
}

export function pastSession(box, entries, { cwd = box.project, daysAgo = 7, folder, ...rest } = {}) {
	const began = new Date().setHours(0, 0, 0, 0) - daysAgo * 24 * HOUR + 2 * HOUR + ++sessions * 10_000;
	const usual = join(box.agentDir, "sessions", `--${cwd.slice(1).replaceAll("/", "-")}--`);
	return write(join(folder ?? usual, `${randomUUID()}.jsonl`), sessionText(entries, { cwd, began, ...rest }));
}

export const ADYEN = [
	user("Stripe or Adyen for the payments?"),
	agent("Stripe is quicker to set up."),
	user("We go with Adyen, because it settles in złoty."),
	agent("Understood. The checkout will use their drop-in."),
];

export function cacheFile(box) {
	return box.store.cachePath("sessions", "index-1.db");
}

/** All text and all terms that the cache holds. */
export function cachedText(box) {
	const db = new DatabaseSync(cacheFile(box), { readOnly: true });
	const lines = db.prepare("SELECT lines FROM passages").all();
	const terms = db.prepare("SELECT term FROM vocabulary").all();
	db.close();
	return [...lines.map((row) => inflateSync(row.lines)), ...terms.map((row) => row.term)].join("\n");
}
