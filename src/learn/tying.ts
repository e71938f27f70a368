/** A lesson that the user had to teach although the instructions say it. It is tied to their sentence. */

import { Refusal } from "../base/errors.ts";
import { toCheck } from "../store/check.ts";
import { appliesTo } from "../store/entry.ts";
import type { LearningContext } from "./context.ts";
import { checkFromRoot } from "./filing.ts";
import type { Proposal } from "./proposal.ts";
import { findQuote } from "./quote.ts";
import { Unsaved } from "./setbacks.ts";

/** It stays in this project, and confirms the lesson that is tied to the sentence already, if one is. */
export function tieToInstruction(
	given: Proposal,
	context: LearningContext,
): { proposal: Proposal; context: LearningContext } {
	const { store, project, evidence, tryCheck } = context;
	const found = context.findInstruction?.(given.instruction ?? "");
	if (!found) throw new Refusal("Not saved: the instructions do not have those words. Copy one sentence exactly.");
	if (!findQuote(given.quote, evidence.typed))
		throw new Unsaved(
			"Not saved: the instructions say it already, and no quote shows that the user had to object.",
			"your instructions say it already",
		);
	const tied = store.live().find((entry) => entry.instruction === found.sentence && appliesTo(entry, project));
	const checkHere = checkFromRoot(given.check, project);
	return {
		proposal: {
			...given,
			type: given.type === "preference" ? "workflow" : given.type,
			scope: undefined,
			instruction: found.sentence,
			confirms: tied?.id ?? given.confirms,
			check: checkFromRoot(given.check, project, found.root),
		},
		context: {
			...context,
			tryCheck: tryCheck && ((candidate) => tryCheck({ ...candidate, check: toCheck(checkHere) })),
		},
	};
}
