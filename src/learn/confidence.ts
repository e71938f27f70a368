/**
 * Each verdict moves confidence from the number in the file, so one that the user edits is simply the new starting
 * point. The constants are tuned on bench/simulation.ts.
 */

import { timestamp } from "../base/time.ts";
import type { Content, Entry } from "../store/entry.ts";

export const VERDICTS = ["helped", "misled", "ignored"] as const;
export type Verdict = (typeof VERDICTS)[number];

const CEILING = 0.95;
/** `misled` takes this share away at first, and less once the lesson has a record of helping. */
const FALL = 0.3;
/** `helped` closes this share of the gap to the ceiling. */
const RISE = 0.5;
const STEADINESS = 0.5;
/** However long its record, a lesson that has gone wrong has to be able to fall. */
const LONGEST_RECORD = 4;

function rounded(confidence: number): number {
	return Math.round(confidence * 100) / 100;
}

function raised(confidence: number): number {
	return Math.max(confidence, rounded(confidence + RISE * (CEILING - confidence)));
}

/** What a verdict changes in the header. */
export function afterVerdict(entry: Entry, verdict: Verdict): Partial<Content> {
	const counted = { [verdict]: (entry[verdict] ?? 0) + 1 };
	if (verdict === "ignored") return counted;
	if (verdict === "helped") return { ...counted, confidence: raised(entry.confidence), applied: timestamp() };
	const record = Math.min(Math.max(0, (entry.helped ?? 0) - (entry.misled ?? 0)), LONGEST_RECORD);
	return { ...counted, confidence: rounded(entry.confidence * (1 - FALL / (1 + STEADINESS * record))) };
}

/** Learning a lesson again, without having been shown it, confirms it as much as its helping does. */
export function afterRelearning(entry: Entry): Partial<Content> {
	return { confidence: raised(entry.confidence), applied: timestamp() };
}
