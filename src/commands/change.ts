/** The commands that change lessons. */

import { listFolder } from "../base/files.ts";
import { safeText } from "../base/secrets.ts";
import { count, printable } from "../base/strings.ts";
import { findEntry, refuseInstructions } from "../learn/curate.ts";
import { purge } from "../learn/purge.ts";
import { writeCheck } from "../store/check.ts";
import { type Entry, REPLACED, scopeName } from "../store/entry.ts";
import { subjectTerms } from "../text/terms.ts";
import { showList } from "../tui/list-screen.ts";
import { saveCheck } from "./check.ts";
import { allEntries, asCompletions, completeIds, entriesHere, numbered } from "./describe.ts";
import { type Command, type Invocation, UNCHANGED } from "./invocation.ts";
import { showRows } from "./list.ts";

const FORGET_CHOICES = 8;
/** With the indented lines below it. A sentence such as "Check: is the port free?" is prose. */
const CHECK_LINE = /^check:\s*(?:`?\{|`?(?:run|edit)s?:|none[ \t]*$).*(?:\n[ \t]+\S.*|\n\})*\n?/gim;

/** In the editor the check is the last line, so deleting that line removes it. */
export async function editEntry(call: Invocation, id: string, given: string = ""): Promise<string> {
	const { curator, session } = call;
	refuseInstructions(session.instructions.entries(), [id]);
	const lesson = findEntry(session.store.live(), id);
	const prose = printable(`${lesson.summary}\n\n${lesson.detail}`).trim();
	const present = lesson.check && `check: ${writeCheck(lesson.check)}`;

	const save = async (typed: string): Promise<string> => {
		const lines = (typed.match(CHECK_LINE) ?? []).filter((line) => !prose.includes(line.trim()));
		const text = lines.reduce((rest, line) => rest.replace(line, ""), typed).trim();
		const fresh = lines.filter((line) => line.trim() !== present);
		if (fresh.length > 1) throw new Error("A lesson has one check. Join the check lines, or delete all but one.");
		const isRemoved = !given && present !== undefined && lines.length === 0;
		const isSameProse = text === prose || (!text && lines.length > 0);
		// One line on the command line is a new summary, and leaves the detail.
		const whole = given && !text.includes("\n") ? `${text}\n${lesson.detail}` : text;
		if (fresh[0] || isRemoved) return saveCheck(call, lesson, fresh[0] ?? "none", isSameProse ? undefined : whole);
		return isSameProse ? UNCHANGED : curator.edit(id, whole);
	};
	if (given) return save(given.replaceAll("\r\n", "\n"));
	if (!session.ctx.hasUI) throw new Error("Without a UI, give the new text: /hindsight edit <id> <text>");
	return call.edit(`Edit ${id}. The first line is the summary`, present ? `${prose}\n\n${present}` : prose, save);
}

/** Only the user can tell whether two preferences on one subject disagree, so they are shown the nearest. */
async function prefer(call: Invocation): Promise<string> {
	if (!call.text) throw new Error("Usage: /hindsight prefer [--project] <text>");
	const { curator, session } = call;
	const { entry, message } = await curator.prefer(call.text, call.has("--project"));
	if (!entry) return message;
	await session.inBackground(() => call.features.scheduler.askForCheck(entry.id));
	const subject = subjectTerms(entry.summary);
	const shared = (other: Entry): number => subjectTerms(other.summary).intersection(subject).size;
	const [old] = entriesHere(session)
		.filter((other) => other.file === "USER.md" && other.id !== entry.id && shared(other) > 0)
		.sort((a, b) => shared(b) - shared(a));
	if (!old) return message;
	const details = `Old: ${old.summary} (${scopeName(old)})\nNew: ${entry.summary} (${scopeName(entry)})`;
	if (session.ctx.hasUI && (await call.confirm("Does it replace this preference on the same subject?", details))) {
		return `${message}\n${await curator.archive([old.id], `${REPLACED} ${entry.id}`, "Replaced")}`;
	}
	return `${message}\nYou also have: ${safeText(old.summary)}\nIf the new one replaces it: /forget ${old.id}`;
}

/** The ids that the user named, or the one that they pick from what their words find. Without any, the answer to give. */
async function idsToForget(call: Invocation): Promise<string[] | string> {
	const { session, text } = call;
	if (call.rows.areIds(text)) return call.ids;
	const found = await session.search(text, FORGET_CHOICES);
	if (found.length === 0) return `No lesson matches "${safeText(text)}". See /hindsight list.`;
	if (found.length === 1 && call.has("--yes")) return found.map((entry) => entry.id);
	if (!session.ctx.hasUI) return showRows(call, "Which one? Answer with /forget <row>.", found);
	const options = numbered(found, session);
	const title = call.has("--purge") ? "Erase which for good?" : "Forget which?";
	const choice =
		session.ctx.mode === "tui"
			? await showList<string>(session.ctx, ({ close }) => ({
					title,
					rows: options.map((label) => ({ value: label, label, about: label })),
					confirmName: "choose",
					onConfirm: ({ value }) => close(value),
				}))
			: await session.ctx.ui.select(title, options);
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
		run: (call) => editEntry(call, call.rows.idOf(call.words[0]), call.rest),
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
		args: "<id or words>",
		help: "Remove it. --purge erases it for good",
		flags: ["--purge", "--yes"],
		complete: completeIds,
		async run(call) {
			const { curator, session } = call;
			const ids = await idsToForget(call);
			if (typeof ids === "string") return ids;
			if (!call.has("--purge")) return `${await curator.forget(ids)}\n/hindsight undo brings it back.`;
			// Only the TUI asks, so that a script needs no --yes.
			if (session.ctx.mode === "tui") {
				const lessons = ids.map((id) => allEntries(session).find((entry) => entry.id === id)?.summary ?? id);
				if (!(await call.confirm("Erase this for good? It cannot be undone.", lessons.join("\n")))) return UNCHANGED;
			}
			await purge(session.store, ids);
			call.features.injector.last = undefined;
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
