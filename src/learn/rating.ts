/** Records how a lesson that the agent was shown turned out. */

import { Refusal } from "../base/errors.ts";
import { clip, oneLine, percent } from "../base/strings.ts";
import type { Entry } from "../store/entry.ts";
import { afterVerdict, type Verdict } from "./confidence.ts";
import { hasCounted, inItsWords, type LearningContext } from "./context.ts";
import { askIfMisleading } from "./upkeep.ts";

/** Gives the entry as it is afterwards. A session counts each verdict on an entry once. */
export function rate(
	id: string,
	verdict: Verdict,
	reason: string | undefined,
	context: LearningContext,
): Promise<Entry> {
	const { store, origin, shown } = context;
	return store.change(origin, (draft) => {
		const entry = shown.has(id) ? store.live().find((candidate) => candidate.id === id) : undefined;
		if (!entry)
			throw new Refusal(`Not rated: ${clip(oneLine(id), 40)} is not among the lessons that the agent was shown.`);
		const evidence = `${verdict} ${id}`;
		if (entry.file === "USER.md" || hasCounted(context, evidence)) return entry;
		const rated = draft.patch(entry, afterVerdict(entry, verdict));
		draft.evidence.push(evidence);
		draft.notes.push(
			`Rated ${verdict}, ${percent(entry.confidence)} → ${percent(rated.confidence)}: ${entry.summary} (${id})${inItsWords(reason)}`,
		);
		if (verdict === "misled") askIfMisleading(rated, draft);
		return rated;
	});
}
