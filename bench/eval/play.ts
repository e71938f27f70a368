import { join } from "node:path";
import { write } from "../../test/support/sandbox.ts";
import { eventsOf } from "../replay/recording.ts";

const recordingOf = (steps) => ({ events: eventsOf(steps.flat()) });

export function prepare(box, { stored = [], instructions }) {
	box.seed("MEMORY.md", ...stored.map((entry) => ({ ...entry, project: box.project })));
	if (instructions) write(join(box.project, "AGENTS.md"), instructions);
}

/** Plays a prepared case, with `reviewer` for its last run alone, and gives the store before and after. */
export async function playCase(player, { earlier = [], steps, piped }, reviewer) {
	const { box } = player;
	const before = box.store.live();
	for (const session of earlier) await player.play(recordingOf(session));
	const recording = recordingOf(steps);
	let counted = { log: 0, requests: 0, digests: 0 };
	const beforeEvent = (index) => {
		if (index < recording.events.length - 1) return;
		counted = { log: box.log.length, requests: player.requests, digests: player.digests.length };
		player.reviewWith(reviewer);
	};
	await player.play({ ...recording, piped }, beforeEvent);
	const log = box.log.slice(counted.log);
	return {
		before,
		live: box.store.live(),
		archived: box.store.entries("ARCHIVE.md"),
		changes: log.flatMap(({ changes }) => changes),
		failures: log.filter(({ outcome }) => outcome === "failed").map(({ cause }) => cause),
		tokens: log.flatMap(({ spending }) => spending.map(({ totalTokens }) => totalTokens)),
		requests: player.requests - counted.requests,
		digests: player.digests.slice(counted.digests).map((digest) => digest.length),
	};
}
