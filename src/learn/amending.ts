/** The reviewer's changes to a stored lesson, by its id. They follow the same rules of trust as a new lesson. */

import { Refusal } from "../base/errors.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Content, Entry } from "../store/entry.ts";
import { isPending, isQuestion } from "../store/entry.ts";
import { withCheck } from "./arming.ts";
import { isLocal } from "./confirming.ts";
import type { LearningContext } from "./context.ts";
import { differing, entryHere, noteOn } from "./context.ts";
import { checkFromRoot } from "./filing.ts";
import { forgottenIn, forgottenLike } from "./forgotten.ts";
import type { Learned } from "./learner.ts";
import { learn } from "./learner.ts";
import { isUsersOwn, placeLesson } from "./placement.ts";
import type { Proposal } from "./proposal.ts";
import { findQuote } from "./quote.ts";

export type Amendment = Partial<Omit<Proposal, "type" | "scope" | "replaces" | "confirms">> & {
	id: string;
	reason: string;
};

const AMENDABLE = ["summary", "detail", "when", "tags", "files", "error", "check"] as const;

function reasonOf({ reason }: { reason: string }): string {
	return clip(oneLine(safeText(reason)), 200).replace(/\.$/, "");
}

/** The lesson as it would be after the amendment, put as a proposal to replace it. */
function asProposal(entry: Entry, { id, reason: _, ...given }: Amendment): Proposal {
	const kept = Object.fromEntries(
		AMENDABLE.filter((key) => key !== "check" && entry[key]).map((key) => [key, entry[key]]),
	);
	return {
		summary: entry.summary,
		detail: "",
		...kept,
		...given,
		type: entry.type,
		scope: entry.project ? "project" : "global",
		replaces: id,
	};
}

/** Changes the fields that the amendment names. Where the user has to be asked, the new version waits beside the old. */
export async function amend(amendment: Amendment, context: LearningContext): Promise<Learned> {
	const { store, project, origin, evidence } = context;
	const entry = entryHere(context, amendment.id);
	const named = AMENDABLE.filter((key) => amendment[key] !== undefined);
	if (named.length === 0) throw new Refusal("Not amended: name a field to change.");
	const proposal = asProposal(entry, amendment);
	// Finding a taught lesson in more places twists nothing. Changing what it says or what it stops could.
	const isRewording = named.includes("summary") || named.includes("detail") || (named.includes("check") && entry.check);
	const needsUser = !isLocal(entry) || (isUsersOwn(entry) && isRewording);
	if (needsUser && !findQuote(amendment.quote, evidence.typed)) {
		throw new Refusal(
			`Not amended: ${entry.id} is ${isUsersOwn(entry) ? "the user's own" : "for every project"}. That change takes their exact words as quote.`,
		);
	}
	const surroundings = { project, session: origin.session, evidence, replaced: needsUser ? entry : undefined };
	const placed = placeLesson({ ...proposal, ...(!needsUser && { type: "workflow", quote: undefined }) }, surroundings);
	if (placed.content.asks || isPending(placed.content) || context.approval) {
		return learn({ ...proposal, check: amendment.check ?? entry.check }, context);
	}
	const check = checkFromRoot(proposal.check, project);
	const { content, caveats } = await withCheck(placed, { ...proposal, check }, context);
	const isKept = (key: (typeof AMENDABLE)[number]): boolean => String(content[key] ?? "") !== "";
	const changes: Partial<Content> = Object.fromEntries(named.filter(isKept).map((key) => [key, content[key]]));
	if (changes.check) changes.disarmed = undefined;
	if (needsUser && isRewording) changes.quote = content.quote;
	if (changes.summary && forgottenLike(changes.summary, forgottenIn(store, project)) && !needsUser) {
		throw new Refusal("Not amended: the user told Pi to forget what the new summary says.");
	}

	return store.change(origin, (draft) => {
		const current = entryHere(context, entry.id);
		const real = differing(current, changes);
		const fields = named.filter((key) => key in real).join(", ");
		const amended = fields ? draft.patch(current, real) : current;
		if (fields) draft.notes.push(`${noteOn(`Amended ${fields}`, amended)}. ${reasonOf(amendment)}`);
		return { entry: amended, isNew: false, caveats, canMend: caveats.length > 0, near: [] };
	});
}

/** A lesson that is the user's, or every project's, stays until they say yes. Gives what happened, for the model. */
export function retireLesson(
	request: { id: string; reason: string; quote?: string },
	context: LearningContext,
): Promise<string> {
	const { store, origin, evidence } = context;
	const reason = reasonOf(request);
	return store.change(origin, (draft) => {
		const entry = entryHere(context, request.id);
		const said = findQuote(request.quote, evidence.typed);
		const isOnUsersWord = said && !said.unverified && !evidence.hasOutside && !entry.enforced;
		if (!context.approval && ((isLocal(entry) && !isUsersOwn(entry)) || isOnUsersWord)) {
			draft.archive(entry, `retired: ${reason}`);
			draft.notes.push(`${noteOn("Retired", entry)}. ${reason}`);
			return `Retired ${entry.id}.`;
		}
		if (!isQuestion(entry)) {
			draft.patch(entry, { asks: ["retirement"], doubt: `the reviewer would retire it: ${reason}` });
			draft.notes.push(`${noteOn("Question in /hindsight pending, whether to retire", entry)}. ${reason}`);
		}
		return `${entry.id} stays until the user has been asked.`;
	});
}
