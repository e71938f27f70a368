import { basename, join } from "node:path";
import { editText, lineEndOf, replaceFile } from "../base/files.ts";
import { pathWithin } from "../base/paths.ts";
import { repositoryRoot } from "../base/project.ts";
import { parseBoolean } from "../base/settings.ts";
import { count, sum } from "../base/strings.ts";
import type { Command, Invocation } from "../commands/invocation.ts";
import { recordTold } from "./announcement.ts";
import { LAYOUT_NAMES, pagesOf, projectNotebook } from "./layouts.ts";
import type { Notebooks } from "./notebooks.ts";
import type { Notekeeper } from "./notekeeper.ts";
import { notebookText, readPages } from "./reading.ts";
import { dueForReorganizing } from "./reorganizer.ts";
import { type NotebookPart, PARTS, pagesOfPart } from "./snapshot.ts";
import { changePages, consentPath } from "./writing.ts";

const USAGE = `Usage: /hindsight notes [init [${LAYOUT_NAMES.join("|")}] | reorganize | tracked yes|no]`;
const NONE_OPEN = "No notebook is open. Start one with /hindsight notes init [layout].";

function overview({ books, session, report }: Notekeeper): string {
	const open = books.map((book) => {
		const journals = pagesOf(book).filter((page) => page.day).length;
		return `${book.layout.padEnd(10)} ${book.notes}${journals > 0 ? `, ${count(journals, "journal")}` : ""}`;
	});
	const sizes = (Object.keys(PARTS) as NotebookPart[]).map((part) => {
		const budget = session.settings.notebookBudgets[part];
		const size = sum(readPages(pagesOfPart(books, part), report).map(({ text }) => text.length + 1));
		const state = budget === 0 ? "off" : `${size} of ${budget}${size > budget ? ", over budget" : ""}`;
		return `${part.padEnd(10)} ${state}`;
	});
	return [...open, "", "Characters in the system prompt:", ...sizes].join("\n");
}

async function offerToIgnore(call: Invocation, root: string, notes: string): Promise<string> {
	const { ctx } = call.session;
	const folder = `${pathWithin(root, notes)?.split("/")[0]}/`;
	if (!repositoryRoot(root)) return "";
	if (!ctx.hasUI && !call.has("--yes")) return `To keep it out of git, add ${folder} to .gitignore.`;
	if (!(await call.confirm(`Add ${folder} to .gitignore?`, "Otherwise the notes can be committed and shared.")))
		return "";
	editText(join(root, ".gitignore"), (text) => {
		const eol = lineEndOf(text);
		return text.split(eol).includes(folder)
			? text
			: `${text}${text === "" || text.endsWith(eol) ? "" : eol}${folder}${eol}`;
	});
	return `Added ${folder} to .gitignore.`;
}

async function init(call: Invocation, notebooks: Notebooks, name: string = "private"): Promise<string> {
	const { session } = call;
	const layout = LAYOUT_NAMES.find((known) => known === name);
	if (!layout) throw new Error(USAGE);
	session.requireWritable();
	const { place } = notebooks;
	const book = projectNotebook(layout, place.root, place);
	if (book.fence && !place.trusted)
		throw new Error("You have not trusted this project. Use /trust, or the private layout.");
	const open = (await notebooks.open())?.books.find((other) => other.layout === layout && other.scope === "project");
	if (open) return `That notebook is open already: ${open.notes}`;
	await changePages(session.store, [{ book, path: book.notes }], (source) => source || `# ${basename(place.root)}\n`);
	if (book.fence) recordTold(session, book, "ui");
	const ignored = book.fence ? await offerToIgnore(call, place.root, book.notes) : "";
	return `Opened ${book.notes}. Pi reads it from the next prompt on, and reviews keep a journal beside it. ${ignored}`;
}

async function notes(call: Invocation, notebooks: Notebooks): Promise<string | undefined> {
	const { session } = call;
	const [action, value] = call.words;
	if (action === "init") return init(call, notebooks, value);
	const answer = parseBoolean(value);
	if (action === "tracked" && answer !== undefined) {
		session.requireWritable();
		replaceFile(consentPath(session), JSON.stringify(answer));
		return `Notes that git tracks ${answer ? "may" : "will not"} be changed in this project.`;
	}
	if (action && action !== "reorganize") throw new Error(USAGE);
	const keeper = await notebooks.open();
	if (!keeper || !action) return keeper ? overview(keeper) : NONE_OPEN;
	dueForReorganizing(keeper);
	session.pi.sendUserMessage(notebookText("reorganize"), { deliverAs: "followUp" });
	return undefined;
}

const COMPLETIONS: Record<string, string[]> = {
	"": ["init", "reorganize", "tracked"],
	init: [...LAYOUT_NAMES],
	tracked: ["yes", "no"],
};

export function notesCommand(notebooks: Notebooks): Command {
	return {
		name: "notes",
		args: "[init [layout] | reorganize | tracked yes|no]",
		help: "Project notes and the journal",
		flags: ["--yes"],
		run: (call) => notes(call, notebooks),
		complete: (words) => COMPLETIONS[words.join(" ")] ?? [],
	};
}
