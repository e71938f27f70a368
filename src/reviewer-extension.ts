/** Wires the features together in a forked reviewer. It has none of a session's hooks, so it cannot start a review. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { LazyMeaning } from "./meaning/meaning.ts";
import { journalDuty, searchNotebooks } from "./notebooks/journal.ts";
import { registerReviewer } from "./review/child/hooks.ts";
import { Reviewer } from "./review/child/reviewer.ts";
import type { Launch } from "./review/launch.ts";
import { readingDuty } from "./rules/reader.ts";
import { watchDuty } from "./watch/judge.ts";

/** Nobody waits for a reviewer, so it can give the embedding model far longer than a prompt does. */
const MEANING_BUDGET_MS = 15_000;

export function reviewerExtension(pi: ExtensionAPI, launch: Launch): void {
	const reviewer = new Reviewer(launch, (own) => ({
		journal: journalDuty(own),
		"watched rules": watchDuty(own),
		"instruction file": readingDuty(own),
	}));
	reviewer.notes = { search: (query, limit) => searchNotebooks(reviewer, query, limit) };
	reviewer.meaning = new LazyMeaning(reviewer, MEANING_BUDGET_MS);
	registerReviewer(pi, reviewer);
}
