/** The commands that change lessons. */

import { listFolder } from "../base/files.ts";
import { safeText } from "../base/secrets.ts";
import { count, printable } from "../base/strings.ts";
import { findEntry } from "../learn/curate.ts";
import { purge } from "../learn/purge.ts";
import type { Entry } from "../store/entry.ts";
import { scopeName } from "../store/entry.ts";
import { subjectTerms } from "../text/terms.ts";
import { asCompletions, completeIds, entriesHere, numbered } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";
import { showRows } from "./list.ts";

const FORGET_CHOICES = 8;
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

export function setEnforced(call: Invocation, ids: string[], enforced: boolean): Promise<string> {
	if (call.session.isSubagent)
		throw new Error("Only you can change that, and this Pi was started by an agent. Run it in your own Pi.");
	return call.curator.enforce(ids, enforced);
}

/** Only the user can tell whether two preferences on one subject disagree, so they are shown the nearest. */
async function prefer(call: Invocation): Promise<string> {
	if (!call.text) throw new Error("Usage: /hindsight prefer [--project] <text>");
	const { curator, session } = call;
	const { entry, message } = await curator.prefer(call.text, call.has("--project"));
	if (!entry) return message;
	const subject = subjectTerms(entry.summary);
	const shared = (other: Entry): number => subjectTerms(other.summary).intersection(subject).size;
	const [old] = entriesHere(session)
		.filter((other) => other.file === "USER.md" && other.id !== entry.id && shared(other) > 0)
		.sort((a, b) => shared(b) - shared(a));
	if (!old) return message;
	const details = `Old: ${old.summary} (${scopeName(old)})\nNew: ${entry.summary} (${scopeName(entry)})`;
	if (session.ctx.hasUI && (await call.confirm("Does it replace this preference on the same subject?", details))) {
		return `${message}\n${await curator.archive([old.id], `replaced by ${entry.id}`, "Replaced")}`;
	}
	return `${message}\nYou also have: ${old.summary}\nIf the new one replaces it: /forget ${old.id}`;
}

/** The ids that the user named, or the one that they pick from what their words find. Without any, the answer to give. */
async function idsToForget(call: Invocation): Promise<string[] | string> {
	const { session, text } = call;
	const known = new Set([...session.store.live(), ...session.store.archived()].map((entry) => entry.id));
	const isReference = (word: string): boolean => known.has(word) || /^(?:#?\d+\.?|(?:hint|user)_\S+|)$/.test(word);
	if (text.split(/[\s,]+/).every(isReference)) return call.ids;
	const found = await session.search(text, FORGET_CHOICES);
	if (found.length === 0) return `No lesson matches "${text}". See /hindsight list.`;
	if (found.length === 1 && call.has("--yes")) return found.map((entry) => entry.id);
	if (!session.ctx.hasUI) return showRows(call, "Which one? Answer with /forget <row>.", found);
	const options = numbered(found, session).map(safeText);
	const choice = await session.ctx.ui.select(call.has("--purge") ? "Erase which for good?" : "Forget which?", options);
	const picked = found[options.indexOf(choice ?? "")];
	return picked ? [picked.id] : UNCHANGED;
}

export const CHANGE_COMMANDS: Command[] = [
	{
		name: "prefer",
		args: "<text>",
		help: "Save a preference in your own words",
		flags: ["--project"],
		run: prefer,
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
		name: "enforce",
		args: "<id>",
		help: "Let only you pass its check",
		complete: completeIds,
		run: (call) => setEnforced(call, call.ids, true),
	},
	{
		name: "unenforce",
		args: "<id>",
		help: "Let the agent pass its check by insisting",
		complete: completeIds,
		run: (call) => setEnforced(call, call.ids, false),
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
		args: "<id or words>",
		help: "Remove it. --purge erases it for good",
		flags: ["--purge", "--yes"],
		complete: completeIds,
		async run(call) {
			const { curator, session } = call;
			const ids = await idsToForget(call);
			if (typeof ids === "string") return ids;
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
	{ name: "undo", help: "Revert the last change for this project, or for all", run: (call) => call.curator.undo() },
	{ name: "redo", help: "Take back the last undo", run: (call) => call.curator.redo() },
	{
		name: "restore",
		args: "<id>",
		help: "Bring a lesson back from the archive",
		complete: (_words, { store }) => asCompletions(store.archived().toReversed()),
		run: (call) => call.curator.restore(call.rows.idOf(call.words[0])),
	},
];
