/** Takes a lesson or its check out of use: at a model's call, or because the check keeps being overridden. */

import { Refusal } from "../base/errors.ts";
import { clip } from "../base/strings.ts";
import { checkOwnerOf, type Entry, ownerOf } from "../store/entry.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { entryHere, inItsWords, type LearningContext, noteOn } from "./context.ts";
import { FORGOTTEN } from "./forgotten.ts";
import { decide } from "./policy.ts";
import { askToRemove, cleanReason, wasDeclined } from "./questions.ts";
import { findQuote } from "./quote.ts";
import { wordFor } from "./word.ts";

/** Gives what happened, for the model. */
export function retireLesson(
	request: { id: string; reason: string; quote?: string },
	context: LearningContext,
): Promise<string> {
	const { store, origin, evidence, approval } = context;
	const reason = cleanReason(request.reason);
	return store.change(origin, (draft) => {
		const lesson = entryHere(context, request.id);
		const said = findQuote(request.quote, evidence.typed);
		// To name a lesson is not to ask for its removal, so beside outside text no quote is clear.
		const word = said && evidence.hasOutside ? "doubtful" : wordFor(said, { lesson }, context);
		const isDeclined = wasDeclined(lesson, "retirement", said);
		switch (decide("retire", ownerOf(lesson), { word, approval, isDeclined })) {
			case "apply":
				draft.archive(lesson, `retired: ${reason}`);
				draft.notes.push(noteOn("Retired", lesson) + inItsWords(reason));
				return `Retired ${lesson.id}.`;
			case "ask":
				askToRemove(lesson, "retirement", `the reviewer would retire it: ${reason}`, draft);
				return `${lesson.id} stays until the user has been asked.`;
			case "refuse":
				return `${lesson.id} stays: the user was asked, and keeps it.`;
		}
	});
}

/** The user told the agent to forget it. They are there to type the command, so no question is stored. */
export function forgetOnRequest(id: string, quote: string | undefined, context: LearningContext): Promise<Entry> {
	return context.store.change(context.origin, (draft) => {
		const lesson = entryHere(context, id);
		const word = wordFor(findQuote(quote, context.evidence.typed), { lesson }, context);
		if (decide("forget", ownerOf(lesson), { word }) !== "apply") {
			const why = {
				none: "the quote is not in what the user typed",
				doubtful: "the user's words do not plainly ask for it",
				clear: "the user enforces it",
			}[lesson.enforced ? "clear" : word];
			throw new Refusal(`Not forgotten: ${why}. They can run /forget ${id}.`);
		}
		draft.archive(lesson, FORGOTTEN);
		draft.notes.push(noteOn("Forgot", lesson));
		return lesson;
	});
}

/** Gives the notice for the user, if anything was done. */
export function disarm(store: Store, id: string, overrides: number, origin: Origin): Promise<string | undefined> {
	return store.change(origin, (draft) => {
		const lesson = store.live().find((entry) => entry.id === id);
		// A check that stands in an instruction file is not in the store, and only the user switches it off.
		if (!lesson?.check) return undefined;
		const cause = `was overridden ${overrides} times in a row`;
		const check = `The check of "${clip(lesson.summary, 36)}"`;
		switch (decide("disarm", checkOwnerOf(lesson), { isDeclined: wasDeclined(lesson, "disarming") })) {
			case "apply":
				draft.notes.push(noteOn("Disarmed the check", draft.patch(lesson, { disarmed: true })));
				return `${check} is disarmed after ${overrides} overrides. /hindsight undo arms it again.`;
			case "ask":
				askToRemove(lesson, "disarming", `it ${cause}`, draft);
				return draft.notes[0] && `${check} ${cause}. To switch it off: /hindsight pending`;
			case "refuse":
				return undefined;
		}
	});
}
