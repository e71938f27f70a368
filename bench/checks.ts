/**
 * How often checks hold the tool calls of real sessions, and how long matching takes. No call is executed.
 * Usage: node bench/checks.ts [--hits] <Pi session files…>
 */

import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { clip, oneLine } from "../src/base/strings.ts";
import { actionOf } from "../src/checks/action.ts";
import { Evaluator } from "../src/checks/evaluator.ts";
import { toCheck, writeCheck } from "../src/store/check.ts";
import { stepsOfEntry } from "../src/transcript/messages.ts";

const ROUNDS = 5;
const { values, positionals } = parseArgs({ options: { hits: { type: "boolean" } }, allowPositionals: true });
const linesOf = (path) => readFileSync(path, "utf8").split("\n").filter(Boolean);

function readSession(path) {
	const entries = linesOf(path).map((line) => JSON.parse(line));
	return { cwd: entries[0].cwd, steps: entries.flatMap((entry) => stepsOfEntry(entry, undefined, new Set())) };
}

/** Each call with the checks that hold it or leave a reminder for it, and the time from the raw call to the hold. */
async function replay({ cwd, steps }, checks) {
	const rules = checks.map((check) => ({ id: "", summary: "", check, root: cwd }));
	const evaluator = new Evaluator(cwd);
	// Compiling happens once a session, so it is not timed.
	evaluator.reminders(rules);
	const results = new Map();
	for (const [at, step] of steps.entries()) {
		const { call, callId } = step;
		if (call) {
			const start = performance.now();
			const action = await actionOf(call, cwd);
			const held = evaluator.holds(rules, action).map(({ rule }) => rule);
			results.set(callId, { call, held, obliged: [], ms: performance.now() - start });
			evaluator.start(callId, call, action);
		}
		const known = evaluator.calls.length;
		evaluator.add(step, steps[at + 1]);
		if (evaluator.calls.length > known)
			results.get(callId).obliged = evaluator.reminders(rules, known).map(({ rule }) => rule);
	}
	return [...results.values()];
}

async function replayAll(sessions, checks) {
	const results = [];
	for (const session of sessions) results.push(...(await replay(session, checks)));
	return results;
}

/** A copy keeps its programs and leading globs, so that no index can skip it, and differs in one more pattern. */
function variant(check, number) {
	return check.run
		? { ...check, run: [...check.run, `make task${number}`] }
		: { ...check, edit: [...check.edit, `**/part${number}/*.ts`] };
}

const sessions = positionals.map(readSession);
if (!sessions.some(({ steps }) => steps.some(({ call }) => call))) {
	console.error("Name Pi session files that hold tool calls: node bench/checks.ts [--hits] <session.jsonl…>");
	process.exit(2);
}

const checks = linesOf(new URL("checks.txt", import.meta.url))
	.filter((line) => !line.startsWith("#"))
	.map(toCheck);
const results = await replayAll(sessions, checks);
const held = results.filter((result) => result.held.length > 0);
const obliged = results.filter((result) => result.obliged.length > 0);
console.log(`${results.length} calls, ${checks.length} checks: ${held.length} held, ${obliged.length} owe a command`);
for (const { call, held: stops, obliged: owes } of values.hits ? new Set([...held, ...obliged]) : []) {
	console.log(`\n${[...stops, ...owes].map(({ check }) => writeCheck(check)).join("\n")}`);
	console.log(`  ${call.name}: ${clip(oneLine(call.input.command ?? call.input.path), 600)}`);
}

const many = Array.from({ length: 100 }, (_, number) => variant(checks[number % checks.length], number));
const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
	const timed = await replayAll(sessions, many);
	rounds.push(timed.filter(({ call }) => call.name !== "read").map(({ ms }) => ms));
}
const quantile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)];
const spread = (times) => [0.5, 0.95, 1].map((share) => quantile(times, share).toFixed(2)).join(" / ");
// Each call's median leaves out the moments when another process had the core.
const medians = rounds[0].map((_, index) =>
	quantile(
		rounds.map((times) => times[index]),
		0.5,
	),
);
console.log(`\n100 checks on ${medians.length} commands and edits, parsing included (p50 / p95 / slowest)`);
console.log(`  each call's median of ${ROUNDS} rounds: ${spread(medians)} ms`);
console.log(`  every timing: ${spread(rounds.flat())} ms`);
console.log(`${cpus()[0].model}, Node ${process.version}`);
