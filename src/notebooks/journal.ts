/** Notebooks in the reviewer, which searches them and writes the day's journal. */

import { clip, indentContinuation, oneLine } from "../base/strings.ts";
import { section } from "../review/child/digest.ts";
import type { Duty, Reviewer } from "../review/child/reviewer.ts";
import { optional, text, verbatim } from "../tools/parameters.ts";
import { described, tool } from "../tools/tool.ts";
import { type Notebook, type Page, pagesOf } from "./layouts.ts";
import { excerpt, NoteSearch, notebookText, readPages } from "./reading.ts";
import { changePages, cleanNote, journalEntry, type Target } from "./writing.ts";

const JOURNAL_LIMIT = 1500;

/** What a review job carries for the notebooks. */
export interface JournalFields {
	notebooks?: Notebook[];
	/** Where the work is to be journalled, if anywhere. */
	journal?: { day: string; targets: Target[] };
	batchTag?: string;
}

export function searchNotebooks({ job, report }: Reviewer, query: string, limit: number): string[] {
	const { notebooks = [] } = job as JournalFields;
	return new NoteSearch().find(notebooks.flatMap(pagesOf), query, limit, report);
}

export function journalDuty(reviewer: Reviewer): Duty {
	const { store, attempt, report } = reviewer;
	const journal = (): JournalFields["journal"] => (reviewer.job as JournalFields).journal;
	const writeJournal = tool({
		name: "write_journal",
		parameters: {
			section: text(described("section")),
			text: verbatim(),
			replaces: optional(text(described("journal replaces"))),
		},
		async run({ section, text, replaces }) {
			const { day = "", targets = [] } = journal() ?? {};
			// A job can wait for days, and a write would bring back a project or a notebook that was deleted since.
			const open = targets.filter(({ book }) => pagesOf(book).length > 0);
			if (open.length === 0) {
				attempt.result.remarks.push("Journal: not written, because its notebook has been deleted or moved.");
				return "The notebook is gone, so there is no journal to write.";
			}
			const changed = await changePages(store, open, journalEntry(day, section, text, replaces));
			if (changed.length === 0) return "The journal has that already.";
			attempt.result.remarks.push(`Journal: ${clip(oneLine(cleanNote(text)), 200)}`);
			return "Written.";
		},
	});
	return {
		tools: [writeJournal],
		instructions: () => (journal() ? notebookText("journal duty") : ""),
		section() {
			const pages = (journal()?.targets ?? []).map(({ path }): Page => ({ path, kind: "journal" }));
			const soFar = excerpt(readPages(pages, report), JOURNAL_LIMIT, "last");
			return section("journal", soFar && `  ${indentContinuation(soFar)}`);
		},
	};
}
