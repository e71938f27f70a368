/** The commands that change lessons. */

import { listFolder } from "../base/files.ts";
import { count, printable } from "../base/strings.ts";
import { findEntry } from "../learn/curate.ts";
import { purge } from "../learn/purge.ts";
import { isPending } from "../store/entry.ts";
import { asCompletions, completeIds, entriesHere } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";
import { showRows } from "./list.ts";

const UNCHANGED = "Nothing was changed.";

export async function editEntry(call: Invocation, id: string, given: string = ""): Promise<string> {
	const { ctx, store } = call.session;
	const { curator } = call;
	const { summary, detail } = findEntry(store.live(), id);
	if (!given && !ctx.hasUI) throw new Error("Without a UI, give the new text: /hindsight edit <id> <text>");
	const current = printable(`${summary}\n\n${detail}`).trim();
	const text = given || (await ctx.ui.editor(`Edit ${id}. The first line is the summary`, current));
	if (text === undefined || text.trim() === current) return UNCHANGED;
	// One line on the command line is a new summary, and leaves the detail.
	return curator.edit(id, given && !given.includes("\n") ? `${given}\n${detail}` : text);
}

async function pending(call: Invocation): Promise<string> {
	const waiting = entriesHere(call.session).filter(isPending);
	const [action, ...words] = call.words;
	if (!action && waiting.length === 0) return "No lesson is waiting.";
	if (!action)
		return showRows(
			call,
			`${waiting.length} waiting. Answer with /hindsight pending approve|reject <row|id|all>`,
			waiting,
		);
	if (action !== "approve" && action !== "reject")
		throw new Error("Usage: /hindsight pending [approve|reject <row|id|all>]");
	const ids = words[0] === "all" ? waiting.map((entry) => entry.id) : call.rows.idsIn(words.join(" "));
	const stranger = ids.find((id) => !waiting.some((entry) => entry.id === id));
	if (stranger || ids.length === 0)
		throw new Error(`${stranger ?? "Nothing"} is ${stranger ? "not " : ""}waiting. See /hindsight pending.`);
	return action === "approve" ? call.curator.approve(ids) : call.curator.archive(ids, "rejected", "Rejected");
}

export const CHANGE_COMMANDS: Command[] = [
	{
		name: "prefer",
		args: "<text>",
		help: "Save a preference in your own words",
		flags: ["--project"],
		run(call) {
			if (!call.text) throw new Error("Usage: /hindsight prefer [--project] <text>");
			return call.curator.prefer(call.text, call.has("--project"));
		},
	},
	{
		name: "edit",
		args: "<id> [text]",
		help: "Reword a lesson",
		complete: (words, session) => (words.length === 0 ? completeIds(words, session) : []),
		run: (call) => editEntry(call, call.rows.idOf(call.words[0]), call.text.replace(/^\S+\s*/, "")),
	},
	{
		name: "pin",
		args: "<id>",
		help: "Show it at every prompt",
		complete: completeIds,
		run: (call) => call.curator.pin(call.ids, true),
	},
	{
		name: "unpin",
		args: "<id>",
		help: "Show it only when relevant",
		complete: completeIds,
		run: (call) => call.curator.pin(call.ids, false),
	},
	{
		name: "scope",
		args: "<id> global|project",
		help: "Choose where it applies",
		complete: (words, session) => (words.length === 0 ? completeIds(words, session) : ["global", "project"]),
		run(call) {
			const [word, scope] = call.words;
			if (scope !== "global" && scope !== "project") throw new Error("Usage: /hindsight scope <id> global|project");
			return call.curator.scope(call.rows.idOf(word), scope === "global");
		},
	},
	{
		name: "forget",
		args: "<id>",
		help: "Remove it. --purge erases it for good",
		flags: ["--purge", "--yes"],
		complete: completeIds,
		async run(call) {
			const { curator, ids, session } = call;
			if (!call.has("--purge")) return `${await curator.forget(ids)}\n/hindsight undo brings it back.`;
			await purge(session.store, ids);
			call.features.injector.forgetLast();
			const backups =
				listFolder(session.store.path("backups")).length > 0 ? ` and ${session.store.path("backups")}` : "";
			return `Purged ${ids.join(", ")} from every file of ours. Pi's own session files${backups} may still hold the text.`;
		},
	},
	{
		name: "clear",
		help: "Empty MEMORY.md, recoverably",
		flags: ["--yes"],
		async run(call) {
			const { curator, session } = call;
			const total = session.store.entries("MEMORY.md").length;
			if (total === 0) return "MEMORY.md is already empty.";
			const details = `This moves ${count(total, "lesson")}, of every project, to ARCHIVE.md. USER.md stays.`;
			return (await call.confirm("Clear MEMORY.md?", details))
				? `${await curator.clear()} /hindsight undo reverts it.`
				: UNCHANGED;
		},
	},
	{ name: "undo", help: "Revert the last change", run: (call) => call.curator.undo() },
	{
		name: "restore",
		args: "<id>",
		help: "Bring a lesson back from the archive",
		complete: (_words, { store }) => asCompletions(store.archived().toReversed()),
		run: (call) => call.curator.restore(call.rows.idOf(call.words[0])),
	},
	{
		name: "pending",
		args: "[approve|reject <id>]",
		help: "Lessons that wait for your yes",
		complete: (words) => (words.length === 0 ? ["approve", "reject"] : ["all"]),
		run: pending,
	},
];
