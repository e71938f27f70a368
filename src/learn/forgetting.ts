/** Forgets a lesson because the user told the agent to. */

import { Refusal } from "../base/errors.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Entry } from "../store/entry.ts";
import { appliesTo } from "../store/entry.ts";
import { subjectTerms } from "../text/terms.ts";
import type { LearningContext } from "./context.ts";
import { noteOn } from "./context.ts";
import { FORGOTTEN } from "./forgotten.ts";
import { findQuote } from "./quote.ts";

export function forgetOnRequest(id: string, quote: string | undefined, context: LearningContext): Promise<Entry> {
	const { store, project, origin, evidence } = context;
	return store.change(origin, (draft) => {
		const entry = store.live().find((candidate) => candidate.id === id && appliesTo(candidate, project));
		if (!entry)
			throw new Refusal(`Not forgotten: this project has no lesson ${clip(oneLine(id), 40)}. Find its id with recall.`);
		if (entry.enforced) throw new Refusal(`Not forgotten: the user enforces it. They can run /forget ${id}.`);
		const said = findQuote(quote, evidence.typed);
		if (!said || said.unverified) {
			throw new Refusal(`Not forgotten: the quote is not in what the user typed. They can run /forget ${id}.`);
		}
		const namesIt = said.text.includes(id) || !subjectTerms(said.text).isDisjointFrom(subjectTerms(entry.summary));
		if (evidence.hasOutside && !namesIt) {
			throw new Refusal(
				`Not forgotten: files were read, and the user's words do not name it. They can run /forget ${id}.`,
			);
		}
		draft.archive(entry, FORGOTTEN);
		draft.notes.push(noteOn("Forgot", entry));
		return entry;
	});
}
