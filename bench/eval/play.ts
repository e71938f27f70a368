import { join } from "node:path";
import { write } from "../../test/support/sandbox.ts";
import { eventsOf } from "../replay/recording.ts";
import { playWatched } from "./play-watched.ts";

const recordingOf = (steps) => ({ events: eventsOf(steps.flat()) });

export function prepare(box, { rule, stored = rule ? [rule] : [], instructions, files = {} }) {
	for (const [path, text] of Object.entries(files)) write(join(box.project, path), text);
	box.seed("MEMORY.md", ...stored.map((entry) => ({ ...entry, project: box.project })));
	if (instructions) write(join(box.project, "AGENTS.md"), instructions);
}

async function playRecorded(player, { earlier = [], steps, piped }, beforeLastRun) {
	for (const session of earlier) await player.play(recordingOf(session));
	const recording = recordingOf(steps);
	await player.play({ ...recording, piped }, (index) => index === recording.events.length - 1 && beforeLastRun());
}

/** Plays a prepared case, with `reviewer` for its last run alone, and gives the store before and after. */
export async function playCase(player, testCase, reviewer) {
	const { box } = player;
	const before = box.store.live();
	let counted = { log: 0, requests: 0, digests: 0 };
	const play = testCase.rule ? playWatched : playRecorded;
	const reports = await play(player, testCase, () => {
		counted = { log: box.log.length, requests: player.requests, digests: player.digests.length };
		player.reviewWith(reviewer);
	});
	const log = box.log.slice(counted.log);
	return {
		reports,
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
