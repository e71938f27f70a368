/** The one rewrite of a whole file. A model that rewrites memory tends to lose it, so every condition is checked by code. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal } from "../base/errors.ts";
import { lineEndOf, readText, replaceFile } from "../base/files.ts";
import { hash } from "../base/strings.ts";
import { DAY, localDay } from "../base/time.ts";
import { confirm } from "../tui/dialog.ts";
import type { Notekeeper } from "./notekeeper.ts";
import { notebookText, promptText } from "./reading.ts";
import { cleanNote, type Target } from "./writing.ts";

const COOL_DOWN_DAYS = 7;
const STAMP = /<!-- Reorganized on (\d{4}-\d\d-\d\d)[^>]*-->\s*/g;

interface NotesFile extends Target {
	source: string;
}

/** The project's notes that may be reorganized now. Refuses, with the reason, when none may. */
export function dueForReorganizing(keeper: Notekeeper): NotesFile {
	keeper.requireWritable();
	const budget = keeper.session.settings.notebookBudgets.project;
	const pages = keeper.books
		.filter((book) => book.scope === "project")
		.map((book) => ({ book, path: book.notes, source: readText(book.notes) ?? "" }));
	const over = pages.filter(({ source }) => budget > 0 && source.length > budget);
	if (over.length === 0)
		throw new Refusal(`The project's notes are within their budget of ${budget} characters, so they stay as they are.`);
	const rested = over.find(({ source }) =>
		[...source.matchAll(STAMP)].every(([, day]) => Date.now() - Date.parse(day ?? "") > COOL_DOWN_DAYS * DAY),
	);
	if (!rested)
		throw new Refusal(`The notes were reorganized in the last ${COOL_DOWN_DAYS} days. Wait, or edit them by hand.`);
	if (!keeper.session.ctx.hasUI) throw new Refusal("Reorganizing needs the user's confirmation. Do it in the TUI.");
	return rested;
}

/** Its first call gives the model the whole file. The next takes the new text, unless the file has changed since. */
export function reorganizer(keeper: Notekeeper): (proposed?: string) => Promise<string> {
	const { session } = keeper;
	let given: string | undefined;
	return async (proposed) => {
		const { source, ...target } = dueForReorganizing(keeper);
		if (!proposed || given !== source) {
			given = source;
			return `${notebookText("rewrite", { budget: session.settings.notebookBudgets.project })}\n\n${promptText(source)}`;
		}
		const text = cleanNote(proposed.replace(STAMP, ""), Buffer.byteLength(source));
		const backup = join(session.store.folder, "backups", `${localDay()}-${hash(target.path + source, 6)}-MEMORY.md`);
		const details = `${target.path}\n${source.length} → ${text.length} characters. The old file is kept as ${backup}\n\n${text}`;
		if (!(await confirm(session.ctx, { title: "Replace the project's notes?", details })))
			throw new Refusal("Not changed: the user said no.");
		await keeper.write([target], (current) => {
			if (current !== source) throw new Refusal("Not changed: the file was edited meanwhile. Start again.");
			replaceFile(backup, readFileSync(target.path));
			return `${text}\n\n<!-- Reorganized on ${localDay()} by pi-hindsight -->\n`.replaceAll("\n", lineEndOf(source));
		});
		return `Reorganized ${target.path}. The old file is ${backup}.`;
	};
}
