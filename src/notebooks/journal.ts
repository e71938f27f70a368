/** Notebooks in the reviewer, which searches them and writes the day's journal. */

import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { clip, indentContinuation, oneLine } from "../base/strings.ts";
import { section } from "../review/child/digest.ts";
import type { Duty, Reviewer } from "../review/child/reviewer.ts";
import { described, textResult, toolText } from "../tools/common.ts";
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

export class ReviewerNotebooks implements Duty {
	readonly #reviewer: Reviewer;

	constructor(reviewer: Reviewer) {
		this.#reviewer = reviewer;
	}

	get #fields(): JournalFields {
		return this.#reviewer.job as JournalFields;
	}

	search(query: string, limit: number): string[] {
		return new NoteSearch().find((this.#fields.notebooks ?? []).flatMap(pagesOf), query, limit, this.#reviewer.report);
	}

	duty(): string {
		return this.#fields.journal ? notebookText("journal duty") : "";
	}

	section(): string {
		const pages = (this.#fields.journal?.targets ?? []).map(({ path }): Page => ({ path, kind: "journal" }));
		const soFar = excerpt(readPages(pages, this.#reviewer.report), JOURNAL_LIMIT, "last");
		return section("journal", soFar && `  ${indentContinuation(soFar)}`);
	}

	tool(): ToolDefinition {
		return defineTool({
			name: "write_journal",
			label: "Write journal",
			description: toolText("write_journal"),
			parameters: Type.Object({
				section: Type.String(described("section")),
				text: Type.String(),
				replaces: Type.Optional(Type.String(described("journal replaces"))),
			}),
			execute: async (_id, { section, text, replaces }) => {
				const { store, attempt } = this.#reviewer;
				const { day = "", targets = [] } = this.#fields.journal ?? {};
				// A job can wait for days, and a write would bring back a project or a notebook that was deleted since.
				const open = targets.filter(({ book }) => pagesOf(book).length > 0);
				if (open.length === 0) {
					attempt.result.remarks.push("Journal: not written, because its notebook has been deleted or moved.");
					return textResult("The notebook is gone, so there is no journal to write.");
				}
				const changed = await changePages(store, open, journalEntry(day, section, text, replaces));
				if (changed.length === 0) return textResult("The journal has that already.");
				attempt.result.remarks.push(`Journal: ${clip(oneLine(cleanNote(text)), 200)}`);
				return textResult("Written.");
			},
		});
	}
}
