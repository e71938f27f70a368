import { count } from "../base/strings.ts";
import { findEntry } from "../learn/curate.ts";
import { appliesTo, type Entry } from "../store/entry.ts";
import { allEntries, completeIds, details, isPreference, listedHere, numbered } from "./describe.ts";
import type { Answer, Command, Invocation } from "./invocation.ts";

const SEARCH_RESULTS = 20;
export const NO_LESSONS =
	"No lessons yet. Pi learns as you work. For a head start: /hindsight learn, import or prefer <text>.";

export function tally(entries: readonly Entry[]): string {
	const stated = entries.filter(isPreference).length;
	const written = entries.filter((entry) => entry.instruction).length;
	const rest = written > 0 ? `, ${written} from instructions` : "";
	return `${entries.length} total: ${stated} user, ${entries.length - stated - written} learned${rest}`;
}

export function showRows(call: Invocation, heading: string, entries: readonly Entry[]): string {
	call.rows.remember(entries);
	return [heading, ...numbered(entries, call.session)].join("\n");
}

function asJson(call: Invocation, entries: readonly Entry[]): Answer {
	call.rows.remember(entries);
	return {
		json: entries.map(({ text, ...entry }, index) => ({
			row: index + 1,
			...entry,
			file: text ? entry.file : entry.location?.path,
		})),
	};
}

function list(call: Invocation): Answer {
	const { session } = call;
	const archive = (): Entry[] =>
		session.store.entries("ARCHIVE.md").filter((entry) => call.has("--all") || appliesTo(entry, session.project));
	const entries = call.has("--archived") ? archive().reverse() : listedHere(session, call.has("--all"));
	if (call.has("--json")) return asJson(call, entries);
	if (call.has("--archived") && entries.length === 0) return showRows(call, "Nothing is archived.", entries);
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
		run: ({ session, ids }) => ids.map((id) => details(findEntry(allEntries(session), id), session)).join("\n\n"),
	},
	{
		name: "path",
		help: "Where the files are",
		run: ({ session }) => ["MEMORY.md", "USER.md"].map((file) => session.store.path(file)).join("\n"),
	},
];
