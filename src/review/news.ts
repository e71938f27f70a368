/** The lines that the log and the notices give about saves. */

import { safeText } from "../base/secrets.ts";
import type { SaveAttempt } from "../tools/learn-pattern.ts";

export const NOTICE_MARK = "💾 Hindsight ·";

/** What was refused, narrowed or held. An attempt that a later one put right is no longer news, but stays in the log. */
export function setbacksOf(attempts: SaveAttempt[]): { all: string[]; open: string[] } {
	const lines = ({ summary, refusal, learned }: SaveAttempt): string[] => {
		if (refusal) return [safeText(summary ? `${refusal} ("${summary}")` : refusal)];
		return (learned?.caveats ?? []).map((caveat) => `${learned?.entry.id}: ${caveat}`);
	};
	const isRetried = (attempt: SaveAttempt, index: number): boolean =>
		attempts.slice(index + 1).some((later) => later.summary === attempt.summary);
	return {
		all: [...new Set(attempts.flatMap(lines))],
		open: attempts.filter((attempt, index) => !isRetried(attempt, index)).flatMap(lines),
	};
}

/** `changes` were made to the store. Undo takes back all of them but ratings. */
export function noticeText(changes: string[], setbacks: string[]): string {
	const undo = changes.some((note) => !note.startsWith("Rated "))
		? ["Take it back with /hindsight undo, or /forget <id>."]
		: [];
	return `${NOTICE_MARK} ${[...changes, ...setbacks, ...undo].join("\n   ")}`;
}
