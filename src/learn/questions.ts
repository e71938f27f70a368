/**
 * What waits for the user's answer. `asks` lists what a yes changes.
 *
 * A question about a new lesson is that lesson. One about retiring, disarming or unwatching stands on the stored lesson. Any other
 * change to a stored lesson is an entry of its own, which names that lesson in `amends` and holds the new values.
 */

import { pick } from "../base/objects.ts";
import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Draft } from "../store/draft.ts";
import { type Content, type Entry, isQuestion, scopeName } from "../store/entry.ts";
import { HEADER_KEYS } from "../store/fields.ts";
import { noteOn } from "./context.ts";
import { REJECTED } from "./forgotten.ts";
import { joinQuotes } from "./merge.ts";
import type { Said } from "./quote.ts";
import { fromPredecessor, supersede } from "./superseding.ts";

export const REPLIES = ["approve", "keep", "reject"] as const;
export type Reply = (typeof REPLIES)[number];

const REMOVALS = {
	retirement: "whether to retire",
	disarming: "whether to switch off the check of",
	unwatching: "whether to stop watching",
};
type Removal = keyof typeof REMOVALS;
export type QuestionKind = Removal | "amendment" | "lesson";

const ANSWERED: Partial<Content> = { status: undefined, asks: undefined, doubt: undefined, replaces: undefined };

export function kindOf({ amends, asks = [] }: Entry): QuestionKind {
	if (amends) return "amendment";
	return (["retirement", "disarming", "unwatching"] as const).find((removal) => asks.includes(removal)) ?? "lesson";
}

/** The keys for which an amendment holds new values. */
export function amendedKeys({ amends, asks = [] }: Entry): (keyof Content)[] {
	return (["summary", "detail", ...HEADER_KEYS] as const).filter((key) => amends && asks.includes(key));
}

export function wasDeclined({ declined, answered = "" }: Entry, ask: string, said?: Said): boolean {
	const isAskedForSince = said !== undefined && !said.unverified && said.at > Date.parse(answered);
	return (declined?.includes(ask) ?? false) && !isAskedForSince;
}

/** A model's reason, fit for a header and a notice. */
export function cleanReason(reason: string): string {
	return clip(oneLine(safeText(reason)), 200).replace(/\.$/, "");
}

/** A lesson has one such question at a time. */
export function askToRemove(entry: Entry, removal: Removal, doubt: string, draft: Draft): void {
	if (isQuestion(entry)) return;
	draft.patch(entry, { asks: [removal], doubt });
	draft.notes.push(`${noteOn(`Asked you ${REMOVALS[removal]}`, entry)}, as ${doubt}`);
}

/** Clears that question from the lesson, if it has it, for when the user has settled the matter in another way. */
export function withoutQuestion({ asks }: Entry, removal: Removal): Partial<Content> {
	return asks?.includes(removal) ? { asks: undefined, doubt: undefined } : {};
}

/** Archives the questions about a lesson that a later change has settled. */
export function dropOvertaken(
	lesson: Entry,
	isSettled: (asks: string[]) => boolean,
	live: Entry[],
	draft: Draft,
): void {
	for (const question of live.filter(({ amends, asks = [] }) => amends === lesson.id && isSettled(asks)))
		draft.archive(question, "overtaken by a later change");
}

/** The changes with what follows from them: a new check is armed, and new wording rests on the sentence behind it. */
export function withConsequences(lesson: Entry, changes: Partial<Content>, quote?: string): Partial<Content> {
	const earlier = "summary" in changes || lesson.unconfirmed ? undefined : lesson.quote;
	const isReworded = "summary" in changes || "detail" in changes;
	return {
		...changes,
		...(changes.check && { disarmed: undefined }),
		...(quote && isReworded && { quote: joinQuotes(earlier, quote) }),
	};
}

function approve(question: Entry, lesson: Entry, live: Entry[], project: Project, draft: Draft): Entry {
	const asks = question.asks ?? [];
	const changes: Partial<Content> = {
		...(question === lesson && ANSWERED),
		...withConsequences(lesson, pick(question, amendedKeys(question)), question.quote),
		...(question.quote && { unconfirmed: undefined }),
		...(asks.includes("global") && { project: undefined }),
	};
	if (question !== lesson) draft.remove(question);
	const approved =
		asks.includes("preference") && lesson.file !== "USER.md"
			? draft.move(lesson, "USER.md", { ...changes, type: "preference", confidence: 1 })
			: draft.patch(lesson, changes);
	const old = live.find(({ id }) => id === question.replaces);
	return old ? supersede(approved, old, fromPredecessor(approved, old, project), draft) : approved;
}

/** The lesson stays as it is, and remembers the no, so that the same is not proposed again. */
function decline(question: Entry, lesson: Entry, draft: Draft): void {
	const declined = [...new Set([...(lesson.declined ?? []), ...(question.asks ?? [])])];
	const record = declined.length > 0 && { declined, answered: new Date().toISOString() };
	if (question !== lesson) draft.archive(question, REJECTED);
	draft.patch(lesson, { ...(question === lesson && ANSWERED), ...record });
}

/** Every screen answers through this. `keep` and `reject` differ only for a new lesson, which `reject` discards. */
export function answer(asked: Entry, reply: Reply, stored: Entry[], project: Project, draft: Draft): string {
	const live = stored.flatMap((entry) => draft.current(entry) ?? []);
	const question = live.find(({ id }) => id === asked.id);
	if (!question) return `${asked.id} has just been replaced, so its question is gone.`;
	const kind = kindOf(question);
	const lesson = live.find(({ id }) => id === (question.amends ?? question.id));
	if (!lesson) {
		draft.archive(question, "its lesson is gone");
		return `Dropped ${question.id}, as the lesson that it would change is gone: ${question.summary}`;
	}
	if (reply === "reject" && kind === "lesson") {
		draft.archive(draft.patch(lesson, ANSWERED), REJECTED);
		return `Rejected ${lesson.id}: ${lesson.summary}`;
	}
	if (reply !== "approve") {
		decline(question, lesson, draft);
		return `Kept ${lesson.id} as it is, for ${scopeName(lesson)}: ${lesson.summary}`;
	}
	switch (kind) {
		case "retirement":
			draft.archive(draft.patch(lesson, ANSWERED), "retired");
			return `Retired ${lesson.id}: ${lesson.summary}`;
		case "disarming":
			draft.patch(lesson, { ...ANSWERED, disarmed: true });
			return `Switched off the check of ${lesson.id}: ${lesson.summary}`;
		case "unwatching":
			draft.patch(lesson, { ...ANSWERED, watched: undefined, answered: new Date().toISOString() });
			return `No longer watching ${lesson.id}: ${lesson.summary}`;
		case "amendment":
		case "lesson": {
			const approved = approve(question, lesson, live, project, draft);
			return `Approved ${approved.id}, for ${scopeName(approved)}: ${approved.summary}`;
		}
	}
}
