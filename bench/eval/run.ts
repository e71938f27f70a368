/**
 * Plays the cases through the real Pi, with the player that replays sessions, and marks what the reviewer made of them.
 * Only the reviews of a case's last run go to the model, which keeps the requests near one a case. Earlier reviews are
 * answered with "Nothing to save.", so each case is written to have its evidence complete only in its last run.
 */

import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { count, sum } from "../../src/base/strings.ts";
import { runCommand, userPath } from "../replay/command-line.ts";
import { Exchange } from "../replay/exchange.ts";
import { Player } from "../replay/player.ts";
import { BatchedCase, keyOf } from "./batch.ts";
import { CASES } from "./cases.ts";
import { judge, savedIn } from "./judge.ts";
import { playCase, prepare } from "./play.ts";

const SETS = [...new Set(CASES.map(({ set }) => set.toLowerCase()))];
const USAGE = `Usage: scripts/run eval (--model provider/id | --files folder) [--set ${SETS.join(",")}] [--only words-of-a-case-name]`;
const AT_ONCE = Math.min(availableParallelism() + 1, 4);
const boxes = new Set();

async function withPlayer(testCase, model, play) {
	const player = await Player.create(model);
	boxes.add(player.box);
	prepare(player.box, testCase);
	const outcome = await play(player);
	boxes.delete(player.box);
	await player.box.dispose();
	return outcome;
}

/** Every answer is read before any case is played, so that all the malformed ones are reported at once. */
function readBatch(exchange, cases) {
	const faults = [];
	const batch = new Map();
	for (const testCase of cases) {
		try {
			batch.set(testCase, new BatchedCase(exchange, testCase));
		} catch (error) {
			faults.push(error.message);
		}
	}
	if (faults.length > 0) throw new Error(faults.join("\n"));
	return batch;
}

function throughFiles(exchange, cases) {
	exchange.explain();
	const batch = readBatch(exchange, cases);
	return (testCase) => {
		const batched = batch.get(testCase);
		if (batched.isOpen) return undefined;
		return batched.outcome ?? withPlayer(testCase, undefined, (player) => batched.play(player));
	};
}

function throughModel(model) {
	return async (testCase) => {
		const outcome = await withPlayer(testCase, model, (player) => playCase(player, testCase));
		const news = [...outcome.changes, ...reportsIn(outcome), ...outcome.failures];
		console.error(`${testCase.name}: ${news.join("; ") || "nothing"}`);
		return outcome;
	};
}

const reportsIn = ({ reports = [] }) => reports.map(({ file, line, reason }) => `Reported ${file}:${line}: ${reason}`);

function table(results, hasTokens) {
	const sets = Map.groupBy(results, ({ set }) => set);
	const row = (name, cell) => `| ${name} | ${[...sets.values()].map(cell).join(" | ")} |`;
	const share = (figure) => (rows) => {
		const marks = rows.map((result) => result.marks[figure]).filter((mark) => mark !== undefined);
		return marks.length > 0 ? `${marks.filter(Boolean).length} of ${marks.length}` : "-";
	};
	const mean = (field) => (rows) => Math.round(sum(rows.flatMap(({ outcome }) => outcome[field])) / rows.length);
	const fullestFirst = results.map(({ marks }) => Object.keys(marks)).sort((a, b) => b.length - a.length);
	const figures = [...new Set(fullestFirst.flat())];
	return [
		row("Figure", (rows) => `${rows[0].set} cases`),
		`|---|${"---|".repeat(sets.size)}`,
		row("Cases", (rows) => rows.length),
		...figures.map((figure) => row(figure, share(figure))),
		row("Requests", (rows) => sum(rows.map(({ outcome }) => outcome.requests))),
		row("Digest characters a case", mean("digests")),
		...(hasTokens ? [row("Tokens a case, cached ones included", mean("tokens"))] : []),
	].join("\n");
}

function describeMiss({ set, name, why, marks, outcome }) {
	const missed = Object.keys(marks).filter((figure) => marks[figure] === false);
	if (missed.length === 0) return [];
	const details = [
		...missed.map((figure) => `Missed: ${figure}`),
		...(why ? [`Label: ${why}`] : []),
		...reportsIn(outcome),
		...savedIn(outcome).map(({ summary, file, check }) => `In ${file}: ${summary} ${JSON.stringify(check) ?? ""}`),
		...[...outcome.changes, ...outcome.failures].map((line) => `Log: ${line}`),
	];
	return [`- ${name} (${set.toLowerCase()})`, ...details.map((line) => `  - ${line.trim()}`)];
}

async function main() {
	const text = { type: "string" };
	const options = { model: text, files: text, set: text, only: text };
	const { model, files, set, only = "" } = parseArgs({ options }).values;
	const sets = set?.toLowerCase().split(",") ?? SETS;
	if (Boolean(model) === Boolean(files) || sets.some((name) => !SETS.includes(name))) throw new Error(USAGE);
	const cases = CASES.filter((testCase) => sets.includes(testCase.set.toLowerCase()) && testCase.name.includes(only));
	if (cases.length === 0) throw new Error(`No case has "${only}" in its name. The cases are in bench/eval.`);
	const outcomeOf = files ? throughFiles(new Exchange(userPath(files)), cases) : throughModel(model);

	// Played in the order of their hashes, so that the files' times say nothing of the cases either.
	const waiting = cases.toSorted((a, b) => keyOf(a).localeCompare(keyOf(b)));
	const outcomes = new Map();
	const work = async () => {
		for (let next = waiting.shift(); next; next = waiting.shift()) outcomes.set(next, await outcomeOf(next));
	};
	await Promise.all(Array.from({ length: AT_ONCE }, work));

	const open = cases.filter((testCase) => !outcomes.get(testCase)).length;
	if (open > 0) {
		return console.log(
			`${count(open, "request")} open in ${userPath(files)}. Answer as its README.md says, and run this again.`,
		);
	}
	const results = [];
	for (const testCase of cases) {
		const outcome = outcomes.get(testCase);
		results.push({ ...testCase, outcome, marks: await judge(testCase, outcome) });
	}
	console.log(table(results, Boolean(model)));
	const misses = results.flatMap(describeMiss);
	if (misses.length > 0) console.log(`\n## Misses\n\n${misses.join("\n")}`);
}

await runCommand(main, () => Promise.all([...boxes].map((box) => box.dispose())));
