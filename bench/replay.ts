/**
 * Plays recorded Pi sessions through the real Pi, to show what Hindsight would have made of them. No recorded command
 * or edit is executed, and the agent keeps to the recording whatever it is told. Questions to the user go unanswered.
 */

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { listFolder } from "../src/base/files.ts";
import { runCommand, userPath } from "./replay/command-line.ts";
import { Exchange, SteadyNames } from "./replay/exchange.ts";
import { NOTHING, Player } from "./replay/player.ts";
import { readRecording } from "./replay/recording.ts";
import { report } from "./replay/report.ts";
import { storedIn } from "./replay/stored.ts";

const USAGE =
	"Usage: scripts/run replay <session files> [--model provider/id | --files folder] [--keep folder] [--stored]";
const POLL_MS = 200;
let player = null;

function emptyExchange(folder) {
	if (!folder) return undefined;
	const path = userPath(folder);
	if (listFolder(path).some((name) => /\.(request\.md|answer\.json)$/.test(name))) {
		throw new Error(`${path} holds the requests of another run. Give a new folder.`);
	}
	return new Exchange(path);
}

/** A malformed answer is reported and waited out, so that it does not cost the whole replay. */
async function waitForAnswer(exchange, name) {
	console.error(`Waiting for ${exchange.answerPath(name)}`);
	for (let reported = ""; ; await sleep(POLL_MS)) {
		try {
			const answer = exchange.readAnswer(name);
			if (answer) return answer;
		} catch (error) {
			if (error.message !== reported) console.error(error.message);
			reported = error.message;
		}
	}
}

async function main() {
	const text = { type: "string" };
	const options = { model: text, files: text, keep: text, stored: { type: "boolean" } };
	const { values, positionals } = parseArgs({ options, allowPositionals: true });
	if (positionals.length === 0 || (values.model && values.files)) throw new Error(USAGE);
	const paths = positionals.map(userPath);
	const missing = paths.find((path) => !existsSync(path));
	if (missing) throw new Error(`There is no ${missing}. Pi keeps its sessions in ~/.pi/agent/sessions.`);
	const recordings = await Promise.all(paths.map(readRecording));
	const [files, keep] = [values.files, values.keep].map(emptyExchange);
	files?.explain();

	player = await Player.create(values.model);
	if (values.stored) player.box.seed("MEMORY.md", ...storedIn(player.box.project));
	const names = new SteadyNames(player.box);
	const requestName = () => String(player.requests).padStart(4, "0");
	player.onRequest = (request) => {
		for (const exchange of [files, keep]) exchange?.writeRequest(requestName(), names.toFile(request));
	};
	if (files) player.reviewWith(async () => names.fromFile(await waitForAnswer(files, requestName())));
	else player.reviewWith(values.model ? undefined : NOTHING);
	for (const [index, recording] of recordings.entries()) {
		console.error(`Playing ${paths[index]} from prompt ${player.prompts.length + 1}`);
		await player.play(recording);
	}
	console.log(report(player));
	if (!values.model && !files) console.log("\nNo model reviewed. To see what one learns, add --model or --files.");
}

await runCommand(main, async () => player?.box.dispose());
