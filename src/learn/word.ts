/** Weighs what the user said as grounds for a change. */

import { type Content, type Entry, isStanding, type Owner, ownerOf } from "../store/entry.ts";
import type { LearningContext } from "./context.ts";
import type { Word } from "./policy.ts";
import { type Evidence, isFromUser, isInOwnWords, repeatsPassage, sharesSubject } from "./provenance.ts";
import type { Said } from "./quote.ts";

/** `created` is written in whole seconds. */
export const CREATED_PRECISION_MS = 1000;

export type Occasion = Pick<LearningContext, "evidence" | "origin">;

/** It was saved from this very sentence, and the user has typed nothing since. Changing it only mends that save. */
function isFirstDraft(lesson: Entry, said: Said | undefined, { evidence, origin }: Occasion): boolean {
	const savedAt = Date.parse(lesson.created ?? "") + CREATED_PRECISION_MS;
	const isSameSave = said !== undefined && lesson.quote === said.text && lesson.session === origin.session;
	return isSameSave && !lesson.enforced && evidence.typed.every(({ at }) => at <= savedAt);
}

/** A model may mend a first draft as freely as it could have saved another, which is within this project. */
export function ownerFacing(lesson: Entry, said: Said | undefined, occasion: Occasion): Owner {
	return lesson.project && !isStanding(lesson) && isFirstDraft(lesson, said, occasion) ? "model" : ownerOf(lesson);
}

export function isAbout(said: Said, lesson: Entry): boolean {
	return said.text.includes(lesson.id) || sharesSubject(said.text, lesson.summary);
}

/** The user's word for a change that writes `text`, or that changes the stored `lesson`, or both. */
export function wordFor(said: Said | undefined, change: { text?: string; lesson?: Entry }, occasion: Occasion): Word {
	if (!said) return "none";
	const { text, lesson } = change;
	const { evidence } = occasion;
	if (said.unverified || (text !== undefined && !isFromUser(text, said, evidence))) return "doubtful";
	if (!lesson || isFirstDraft(lesson, said, occasion)) return "clear";
	// The sentence that taught a rule is no reason to change it.
	if (lesson.quote?.includes(said.text)) return "doubtful";
	return !evidence.hasOutside || isAbout(said, lesson) ? "clear" : "doubtful";
}

/** Whether the lesson may have come from outside text, so that the quote does not make it the user's rule. */
export function isUnconfirmed(
	{ summary, detail }: Pick<Content, "summary" | "detail">,
	said: Said,
	evidence: Evidence,
): boolean {
	if (said.unverified) return true;
	const borrowed = [summary, detail].filter((text) => !isInOwnWords(text, said));
	return evidence.hasOutside && borrowed.length > 0 && repeatsPassage(borrowed, evidence.outside(), evidence.typed);
}

/** Why the user is asked. It follows "You are asked because". */
export function doubtAbout(content: Content, said: Said | undefined, word: Word, lesson?: Entry): string | undefined {
	if (content.doubt) return content.doubt;
	if (said?.unverified) return "the quote is from an old session, where typed words cannot be told from piped text";
	if (content.unconfirmed) return "it repeats a passage from a file or a tool";
	if (lesson?.enforced) return "you enforce the lesson that it changes";
	if (word === "doubtful") return "the change is not plainly in your own words";
	if (word === "clear" || !lesson || ownerOf(lesson) === "model") return undefined;
	return `you did not ask for it, and the lesson is ${ownerOf(lesson) === "user" ? "yours" : "for every project"}`;
}
