import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Refusal } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import { clip, present } from "../base/strings.ts";
import { localDay } from "../base/time.ts";
import { isFromUser, sharesSubject } from "../learn/provenance.ts";
import { findQuote } from "../learn/quote.ts";
import { type Arguments, oneOf, optional, text, verbatim } from "../tools/parameters.ts";
import { described, tool } from "../tools/tool.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { confirm } from "../tui/dialog.ts";
import { addEntry, currentText, findNote, replaceText, strike } from "./editing.ts";
import { type Page, pagesOf, userNotebook } from "./layouts.ts";
import type { Notekeeper } from "./notekeeper.ts";
import { excerpt, promptText, readPages } from "./reading.ts";
import { reorganizer } from "./reorganizer.ts";
import { dayOf, pagesOfPart } from "./snapshot.ts";
import { cleanNote, cleanTitle, journalEntry, journalTargets, type Target } from "./writing.ts";

const READ_LIMIT = 40_000;
const CURRENT_LIMIT = 8000;

const SCOPES = ["project", "user", "today", "yesterday", "three-days", "all"] as const;

const PARAMETERS = {
	action: oneOf(["read", "add", "replace", "delete", "reorganize"]),
	scope: optional(oneOf(SCOPES, { description: described("notes scope") })),
	section: optional(text(described("section"))),
	text: optional(verbatim(described("notes text"))),
	old: optional(verbatim(described("old"))),
	quote: optional(text(described("notes quote"))),
};

type Request = Arguments<typeof PARAMETERS>;

function read({ books, report }: Notekeeper, { scope = "project" }: Request): string {
	const order: Page["kind"][] = ["project", "user", "profile", "topic", "journal"];
	const all = books
		.flatMap(pagesOf)
		.sort((a, b) => order.indexOf(a.kind) - order.indexOf(b.kind) || (b.day ?? "").localeCompare(a.day ?? ""));
	const recent = all.filter((page) => page.day && page.day >= localDay(2));
	const ofUser = all.filter((page) => page.kind === "user" || page.kind === "profile");
	const pages =
		scope === "all" ? all : scope === "three-days" ? recent : scope === "user" ? ofUser : pagesOfPart(books, scope);
	return excerpt(readPages(pages, report), READ_LIMIT, "first") || "Nothing is written there.";
}

function targetsOf({ books, place }: Notekeeper, scope: Request["scope"]): Target[] {
	const day = dayOf(scope);
	if (day) return journalTargets(books, day);
	if (scope !== "project" && scope !== "user")
		throw new Refusal("A change takes the scope project, user, today or yesterday.");
	const open = books.filter((book) => book.scope === scope);
	const implied = scope === "user" ? books.flatMap((book) => userNotebook(book.layout, place) ?? []) : [];
	return (open.length > 0 ? open : implied).map((book) => ({ book, path: book.notes }));
}

async function confirmed({ session }: Notekeeper, title: string, preview: string, otherwise: string): Promise<void> {
	const shown = promptText(preview);
	if (!session.ctx.hasUI) throw new Refusal(`Not changed: ${otherwise}\n${shown}`);
	if (!(await confirm(session.ctx, { title, details: shown }))) throw new Refusal("Not changed: the user said no.");
}

/** The edit gives undefined for a page that does not have `old`. */
function editFor({ action, scope, section, text = "", old = "" }: Request): (source: string) => string | undefined {
	const day = dayOf(scope);
	if (action === "delete") {
		return (source) => {
			const note = findNote(source, old, section);
			return note && strike(source, note);
		};
	}
	const [title, entry] = [cleanTitle(section), cleanNote(text)];
	if (action === "add") return (source) => addEntry(source, day ?? "Memory", title, entry);
	if (day) return (source) => findNote(source, old, section) && journalEntry(day, title, entry, old)(source);
	return (source) => replaceText(source, old, entry, section);
}

async function change(keeper: Notekeeper, request: Request, transcript: Transcript): Promise<string> {
	const { action, scope = "project", section, text = "", quote } = request;
	// A model that deletes often gives the entry as `text`.
	const old = request.old ?? (action === "delete" ? text : "");
	keeper.requireWritable();
	const edit = editFor({ ...request, old });
	const all = targetsOf(keeper, scope);
	if (all.length === 0)
		throw new Refusal(
			`No notebook for that scope is open. Use learn_pattern, or ask the user to run /hindsight notes init.`,
		);

	const sources = all.map(({ path }) => readText(path) ?? "");
	const concerned = all.filter((_, index) => edit(sources[index] ?? "") !== undefined);
	if (concerned.length === 0) {
		const current = [...new Set(sources.map((source) => currentText(source, section)))].join("\n\n");
		throw new Refusal(
			`Not changed: old does not match. The current text is:\n${promptText(clip(current, CURRENT_LIMIT))}`,
		);
	}

	const paths = concerned.map(({ path }) => path).join("\n");
	if (action === "delete") {
		const entry = sources.map((source) => findNote(source, old, section)?.text).find(Boolean);
		const otherwise = "deleting needs the user's confirmation, and there is no UI.";
		await confirmed(keeper, "Delete this note?", `${entry}\n\n${paths}`, otherwise);
	} else if (scope === "user") {
		const evidence = transcript.evidence();
		const said = findQuote(quote, evidence.typed);
		const preview = `${old && `- ${old}\n`}+ ${text}\n\n${paths}`;
		const isTheirs = isFromUser(text, said, evidence) && (action === "add" || sharesSubject(old, said?.text ?? ""));
		if (!isTheirs)
			await confirmed(keeper, "Change your own notes?", preview, "the user's own notes need a quote of their words.");
	}
	const changed = await keeper.write(concerned, (source) => edit(source) ?? source);
	if (changed.length > 0) return `Changed ${changed.join(", ")}.`;
	return action === "add"
		? "That is there already."
		: "Not changed: the text is the same, or was edited meanwhile. Read it again.";
}

export function notesTool(keeper: Notekeeper, transcript: Transcript): ToolDefinition {
	const reorganize = reorganizer(keeper);
	const notes = tool({
		name: "notes",
		parameters: PARAMETERS,
		subject: ({ action, scope, text }) => present(action, scope, text).join(" "),
		run(request, { ctx }) {
			keeper.session.bind(ctx);
			if (request.action === "read") return read(keeper, request);
			return request.action === "reorganize" ? reorganize(request.text) : change(keeper, request, transcript);
		},
	});
	return { ...notes, executionMode: "sequential" };
}
