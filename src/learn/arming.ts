/** Gives a new lesson its check, if the check stands up. Otherwise the lesson is saved without it. */

import { describe } from "../base/errors.ts";
import { safeText } from "../base/secrets.ts";
import { isArmed } from "../recall/standing.ts";
import { CHANGED_FILE, type Check, requireReadsInside, toCheck } from "../store/check.ts";
import type { Entry } from "../store/entry.ts";
import type { LearningContext } from "./context.ts";
import { dangerOf } from "./guards.ts";
import { holdsAllOf } from "./merge.ts";
import type { Placement } from "./placement.ts";
import type { Proposal } from "./proposal.ts";
import { isFromUser } from "./provenance.ts";

export function cleanCheck(given: unknown): Check {
	const check = toCheck(given);
	const text = Object.values(check).flat().join("\n");
	if (safeText(text) !== text) throw new Error("It holds a secret or a control character. Leave that word out.");
	const danger = dangerOf((check.needs ?? []).join("\n"));
	if (danger) throw new Error(`Its needs are refused: ${danger.reason}.`);
	return check;
}

async function faultOf(
	check: Check,
	{ mistake, fix }: Proposal,
	{ file, content, said }: Placement,
	context: LearningContext,
	stored: Entry | undefined,
	onBurden: (doubt: string) => void,
): Promise<string | undefined> {
	// A check only holds calls, except that `needs` and `reads` are put before the agent as things to do.
	const reads = check.reads?.filter((path) => path !== CHANGED_FILE) ?? [];
	requireReadsInside(check);
	const demands = [...(check.needs ?? []), ...reads].join(", ");
	const leavesProject = (stored?.file ?? file) === "USER.md" || !(stored ?? content).project;
	if (leavesProject && demands && !isFromUser(demands, said, context.evidence)) {
		return "Outside this project, needs has to be a command that the user named, and reads a file that they named.";
	}
	return context.tryCheck?.({ check, lesson: content, said, mistake, fix, onBurden });
}

/** `stored` is the lesson that gets the check, if it is not a new one. */
export async function withTriedCheck(
	placement: Placement,
	proposal: Proposal,
	context: LearningContext,
	stored?: Entry,
): Promise<Placement> {
	if (proposal.check === undefined) return placement;
	const unarmed = (fault: string, why: string): Placement => ({
		...placement,
		caveats: [...placement.caveats, { forModel: `Its check was left out. ${fault}`, forUser: `its check, ${why}` }],
		mends: [...placement.mends, "check"],
	});
	try {
		const check = cleanCheck(proposal.check);
		const doubts: string[] = [];
		const fault = await faultOf(check, proposal, placement, context, stored, (doubt) => doubts.push(doubt));
		if (fault) return unarmed(fault, "which did not stand up to what happened in your sessions");
		const isStored = stored && isArmed(stored) && holdsAllOf(stored.check, check);
		if (doubts[0] && !isStored) return { ...placement, burden: { check, doubt: doubts[0] } };
		return { ...placement, proposed: { ...placement.proposed, check }, content: { ...placement.content, check } };
	} catch (error) {
		return unarmed(describe(error), "which was malformed or unsafe");
	}
}
