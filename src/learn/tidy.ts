/** Merges and retirements that a reviewer proposes by id, and that code applies once the user has accepted them. */

import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Check } from "../store/check.ts";
import type { Draft } from "../store/draft.ts";
import { byRank, type Entry, isQuestion, isStanding, ownerOf } from "../store/entry.ts";
import { canMerge, merged } from "./merge.ts";
import { decide } from "./policy.ts";
import { cleanProposal } from "./proposal.ts";

export interface Tidying {
	action: "merge" | "retire" | "check";
	ids: string[];
	reason: string;
	summary?: string;
	detail?: string;
	check?: Check;
}

/** Preferences and pinned lessons are few and chosen, so tidy leaves them out. */
function tidiable(entries: readonly Entry[]): Entry[] {
	return entries.filter(
		(entry) => !isStanding(entry) && !isQuestion(entry) && decide("tidy", ownerOf(entry)) === "ask",
	);
}

/** The lessons that tidy reads: those that it may merge or retire, and any that it may give a check. */
export function forTidying(entries: readonly Entry[]): Entry[] {
	return [...new Set([...tidiable(entries), ...entries.filter((entry) => !entry.check)])];
}

/** The entries that it concerns, the most trusted first. Refuses one that cannot be applied to these entries. */
function entriesOf({ action, ids }: Tidying, entries: readonly Entry[]): [Entry, ...Entry[]] {
	const [first, ...others] = (action === "check" ? entries.filter((entry) => !entry.check) : tidiable(entries))
		.filter((entry) => ids.includes(entry.id))
		.sort(byRank);
	if (!first || others.length + 1 < new Set(ids).size)
		throw new Refusal(
			`${ids.join(", ")}: not all are ${action === "check" ? "unchecked" : "learned"} lessons of this project.`,
		);
	if (action === "merge" && (others.length === 0 || others.some((entry) => entry.project !== first.project))) {
		throw new Refusal("A merge takes two or more lessons of the same scope.");
	}
	if (action === "merge" && [first, ...others].some((a) => others.some((b) => !canMerge(a, b)))) {
		throw new Refusal("Their checks have different conditions, and a lesson holds one check. They stay apart.");
	}
	return [first, ...others];
}

export function checkTidying(tidying: Tidying, entries: readonly Entry[], project: Project): Tidying {
	const [first] = entriesOf(tidying, entries);
	const { action, ids, summary = first.summary, detail = first.detail } = tidying;
	const reason = clip(oneLine(safeText(tidying.reason)), 300);
	if (action === "retire") return { action, ids, reason };
	if (action === "check") return { action, ids: [first.id], reason, check: tidying.check };
	const clean = cleanProposal({ summary, detail, type: first.type }, project);
	if (clean.doubt) throw new Refusal(`Not proposed: ${clean.doubt}.`);
	return { action, ids, reason, summary: clean.summary, detail: clean.detail };
}

/** In a merge the most trusted entry stays, and takes on all that the others have. */
export function applyTidying(tidying: Tidying, entries: readonly Entry[], draft: Draft): void {
	const all = entriesOf(tidying, entries);
	const [kept, ...others] = all;
	if (tidying.action === "check") {
		draft.patch(kept, { check: tidying.check });
		draft.notes.push(`Added a check to ${kept.id}: ${kept.summary}`);
		return;
	}
	if (tidying.action === "retire") {
		for (const entry of all) draft.archive(entry, `retired: ${tidying.reason}`);
		draft.notes.push(...all.map((entry) => `Retired ${entry.id}: ${entry.summary}`));
		return;
	}
	const whole = others.reduce((entry, other) => draft.patch(entry, merged(entry, other)), kept);
	const { summary = whole.summary, detail = whole.detail } = tidying;
	draft.patch(whole, { summary, detail });
	for (const entry of others) draft.archive(entry, `merged into ${kept.id}`);
	draft.notes.push(`Merged ${tidying.ids.join(", ")}: ${summary}`);
}
