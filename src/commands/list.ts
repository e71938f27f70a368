import { count } from "../base/strings.ts";
import { findEntry } from "../learn/curate.ts";
import { appliesTo, type Entry } from "../store/entry.ts";
import { completeIds, details, label, listedHere, numbered } from "./describe.ts";
import type { Answer, Command, Invocation } from "./invocation.ts";

const SEARCH_RESULTS = 20;
export const NO_LESSONS =
	"No lessons yet. Pi learns as you work. For a head start: /hindsight learn, import or prefer <text>.";

export function tally(entries: readonly Entry[]): string {
	const stated = entries.filter((entry) => label(entry) === "USER").length;
	return `${entries.length} total: ${stated} user, ${entries.length - stated} learned`;
}

export function showRows(call: Invocation, heading: string, entries: readonly Entry[]): string {
	call.rows.remember(entries);
	return [heading, ...numbered(entries, call.session)].join("\n");
}

function asJson(call: Invocation, entries: readonly Entry[]): Answer {
	call.rows.remember(entries);
	return { json: entries.map(({ text: _, ...entry }, index) => ({ row: index + 1, ...entry })) };
}

function list(call: Invocation): Answer {
	const { session } = call;
	const archive = (): Entry[] =>
		session.store.entries("ARCHIVE.md").filter((entry) => call.has("--all") || appliesTo(entry, session.project));
	const entries = call.has("--archived") ? archive().reverse() : listedHere(session, call.has("--all"));
	if (call.has("--json")) return asJson(call, entries);
	if (call.has("--archived"))
		return showRows(call, `${entries.length} archived. Bring one back with /hindsight restore.`, entries);
	return showRows(call, entries.length > 0 ? tally(entries) : NO_LESSONS, entries);
}

export async function searchLessons(call: Invocation): Promise<Answer> {
	if (!call.text) throw new Error("Usage: /hindsight search [--sessions] <words>");
	const found = await call.session.search(call.text, SEARCH_RESULTS);
	if (call.has("--json")) return asJson(call, found);
	return showRows(call, found.length > 0 ? count(found.length, "match", "matches") : "No lesson matches.", found);
}

export const LIST_COMMANDS: Command[] = [
	{
		name: "list",
		help: "This project's lessons",
		flags: ["--all", "--archived", "--json"],
		run: list,
	},
	{
		name: "show",
		args: "<id>",
		help: "One lesson, with its evidence",
		complete: completeIds,
		run({ session, ids }) {
			const entries = [...session.store.live(), ...session.store.entries("ARCHIVE.md")];
			return ids.map((id) => details(findEntry(entries, id), session)).join("\n\n");
		},
	},
	{
		name: "path",
		help: "Where the files are",
		run: ({ session }) => ["MEMORY.md", "USER.md"].map((file) => session.store.path(file)).join("\n"),
	},
];
