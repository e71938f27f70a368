/** Forgets a lesson because the user told the agent to. */

import { Refusal } from "../base/errors.ts";
import type { Entry } from "../store/entry.ts";
import type { LearningContext } from "./context.ts";
import { entryHere, noteOn } from "./context.ts";
import { FORGOTTEN } from "./forgotten.ts";
import { sharesSubject } from "./provenance.ts";
import { findQuote } from "./quote.ts";

export function forgetOnRequest(id: string, quote: string | undefined, context: LearningContext): Promise<Entry> {
	const { store, origin, evidence } = context;
	return store.change(origin, (draft) => {
		const entry = entryHere(context, id);
		if (entry.enforced) throw new Refusal(`Not forgotten: the user enforces it. They can run /forget ${id}.`);
		const said = findQuote(quote, evidence.typed);
		if (!said || said.unverified) {
			throw new Refusal(`Not forgotten: the quote is not in what the user typed. They can run /forget ${id}.`);
		}
		const namesIt = said.text.includes(id) || sharesSubject(said.text, entry.summary);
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
