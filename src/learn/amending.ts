/** The reviewer's changes to a stored lesson, by its id. */

import { Refusal } from "../base/errors.ts";
import { isPending, isUsersOwn } from "../store/entry.ts";
import { withTriedCheck } from "./arming.ts";
import { entryHere, type LearningContext } from "./context.ts";
import { checkFromRoot } from "./filing.ts";
import { refuseIfForgotten } from "./forgotten.ts";
import type { Learned } from "./learner.ts";
import { CUES } from "./merge.ts";
import { placeLesson } from "./placement.ts";
import type { Proposal } from "./proposal.ts";
import { cleanReason } from "./questions.ts";
import { revise } from "./revising.ts";

export type Amendment = Partial<Omit<Proposal, "type" | "scope" | "replaces" | "confirms">> & {
	id: string;
	reason: string;
};

export async function amend({ id, reason, ...given }: Amendment, context: LearningContext): Promise<Learned> {
	const { store, project, origin } = context;
	const lesson = entryHere(context, id);
	if ((["summary", "detail", "check", ...CUES] as const).every((key) => given[key] === undefined)) {
		throw new Refusal("Not amended: name a field to change.");
	}
	const check = checkFromRoot(given.check, project);
	const proposal: Proposal = { summary: lesson.summary, detail: "", ...given, type: "workflow", check };
	const placement = await withTriedCheck(
		placeLesson(proposal, context, { amended: lesson }),
		proposal,
		context,
		lesson,
	);
	if (given.summary && !isUsersOwn(lesson) && !isPending(lesson)) refuseIfForgotten(placement, context);

	const revision = { kind: "amendment", reason: cleanReason(reason) } as const;
	return store.change(origin, (draft) => ({
		...revise(entryHere(context, id), placement, revision, context, draft),
		isNew: false,
		caveats: placement.caveats,
		mends: placement.mends,
		near: [],
	}));
}
