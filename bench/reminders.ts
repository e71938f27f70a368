/** Plays recorded sessions with five repeated rules stored, and measures how much of each conversation the reminders take. */

import { sum } from "../src/base/strings.ts";
import { textOf } from "../test/support/scripted-model.ts";
import { runCommand, userPath } from "./replay/command-line.ts";
import { Player } from "./replay/player.ts";
import { readRecording } from "./replay/recording.ts";

const RULES = [
	"Add a test for every change in behaviour",
	"Reuse the helpers that exist before writing a new one",
	"Update the docs and the changelog along with the code",
	"Make the smallest change that solves the problem",
	"Never swallow an error: handle it or let it through",
];
const REMINDER = /<hindsight>\nReminder:.*?<\/hindsight>/gs;
let player = null;

async function measure(path) {
	player = await Player.create();
	const { box } = player;
	box.config({ autoReflect: false, offerRules: false });
	box.seed(
		"MEMORY.md",
		...RULES.map((summary, at) => ({ id: `hint_rule${at}`, summary, quote: summary, repeated: 5 - at })),
	);
	const texts = [];
	const answer = box.model.agent;
	box.model.agent = (request) => {
		const { messages } = request.body;
		// A request without tools asks for a compaction summary.
		const fresh =
			request.tools.length > 0
				? messages.slice(
						Math.max(
							1,
							messages.findLastIndex(({ role }) => role === "assistant"),
						),
					)
				: [];
		for (const { content, tool_calls: calls = [] } of fresh)
			texts.push(textOf(content), ...calls.map((call) => call.function.arguments));
		return answer(request);
	};
	await player.play(await readRecording(path));
	await box.dispose();
	const reminders = texts.flatMap((text) => text.match(REMINDER) ?? []);
	const [added, all] = [reminders, texts].map((some) => sum(some.map((text) => text.length)));
	console.log(
		`${path}: ${reminders.length} reminders, ${added} of ${all} characters, ${((100 * added) / all).toFixed(2)}%`,
	);
}

async function main() {
	const paths = process.argv.slice(2).map(userPath);
	if (paths.length === 0) throw new Error("Usage: scripts/run bench:reminders <session files>");
	for (const path of paths) await measure(path);
}

await runCommand(main, async () => player?.box.dispose());
