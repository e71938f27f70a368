import { createMask } from "../base/secrets.ts";
import { count } from "../base/strings.ts";
import { findEntry } from "../learn/curate.ts";
import { search } from "../recall/choose.ts";
import { appliesTo, type Entry } from "../store/entry.ts";
import { completeIds, details, entriesHere, numbered } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";

const SEARCH_RESULTS = 20;
export const NO_PATTERNS =
	"No patterns yet. Pi learns as you work. For a head start: /hindsight learn, import or prefer <text>.";

export function tally(entries: readonly Entry[]): string {
	const stated = entries.filter((entry) => entry.file === "USER.md").length;
	return `${entries.length} total: ${stated} user, ${entries.length - stated} learned`;
}

export function showRows(call: Invocation, heading: string, entries: readonly Entry[]): string {
	call.rememberRows(entries);
	return [heading, ...numbered(entries, call.session)].join("\n");
}

function list(call: Invocation): string {
	const { session } = call;
	const archive = (): Entry[] =>
		session.store.entries("ARCHIVE.md").filter((entry) => call.has("--all") || appliesTo(entry, session.project));
	const entries = call.has("--archived") ? archive().reverse() : entriesHere(session, call.has("--all"));
	if (call.has("--json")) {
		call.rememberRows(entries);
		const mask = createMask();
		const rows = entries.map(({ text: _, ...entry }, index) => ({ row: index + 1, ...entry }));
		return JSON.stringify(rows, (_key, value) => (typeof value === "string" ? mask(value) : value), 2);
	}
	if (call.has("--archived"))
		return showRows(call, `${entries.length} archived. Bring one back with /hindsight restore.`, entries);
	return showRows(call, entries.length > 0 ? tally(entries) : NO_PATTERNS, entries);
}

export const LIST_COMMANDS: Command[] = [
	{
		name: "list",
		usage: "[--all] [--archived] [--json]",
		help: "This project's entries",
		flags: ["--all", "--archived", "--json"],
		run: list,
	},
	{
		name: "search",
		usage: "<words>",
		help: "Find entries",
		async run(call) {
			if (!call.text) throw new Error("Usage: /hindsight search <words>");
			call.session.store.live();
			const found = search(call.session.catalog, call.text, SEARCH_RESULTS, await call.session.similarities(call.text));
			return showRows(call, found.length > 0 ? count(found.length, "match", "matches") : "No entry matches.", found);
		},
	},
	{
		name: "show",
		usage: "<id>",
		help: "One entry, with its evidence",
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
