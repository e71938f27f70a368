/**
 * How often checks hold the tool calls of real sessions, and how long matching takes. No call is executed.
 * Usage: node bench/checks.ts [--hits] <Pi session files…>
 */

import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { clip, oneLine } from "../src/base/strings.ts";
import { actionOf } from "../src/checks/action.ts";
import { nameOfDeed } from "../src/checks/conditions.ts";
import { Evaluator } from "../src/checks/evaluator.ts";
import { toCheck, writeCheck } from "../src/store/check.ts";
import { readSessionFile } from "../src/transcript/session-file.ts";
import { stepsOf } from "../src/transcript/turns.ts";

const ROUNDS = 5;
const { values, positionals } = parseArgs({ options: { hits: { type: "boolean" } }, allowPositionals: true });
const linesOf = (path) => readFileSync(path, "utf8").split("\n").filter(Boolean);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), "bench-checks-")));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** Moves a session to a scratch folder. `reads` asks only for files that exist, so those that it edits get stand-ins. */
function readSession(path, number) {
	const { turns, cwd: recordedIn } = readSessionFile(path, (text) => text);
	const cwd = join(scratch, String(number));
	mkdirSync(cwd);
	const steps = JSON.parse(JSON.stringify(stepsOf(turns)).replaceAll(recordedIn, cwd));
	const changes = steps.flatMap(({ call }) => (/^(?:edit|write)$/.test(call?.name) ? call : []));
	for (const [file, [first]] of Map.groupBy(changes, ({ input }) => resolve(cwd, String(input.path)))) {
		if (first.name === "write" || !file.startsWith(`${cwd}/`)) continue;
		mkdirSync(dirname(file), { recursive: true });
		writeFileSync(file, "\n");
	}
	return { cwd, steps };
}

/** Each call with what holds it, and the time from the raw call to that verdict. */
async function replay({ cwd, steps }, checks) {
	const rules = checks.map((check, id) => ({ id: String(id), summary: "", check, root: cwd }));
	const evaluator = new Evaluator(cwd);
	const results = [];
	for (const [index, step] of steps.entries()) {
		if (step.call && !step.callId.startsWith("user-")) {
			const start = performance.now();
			const held = evaluator.holds(rules, actionOf(step.call, cwd, { hasRun: false }));
			results.push({ call: step.call, held, typed: evaluator.typed.join(" / "), ms: performance.now() - start });
		}
		evaluator.add(step, steps[index + 1]);
	}
	return results;
}

async function replayAll(sessions, checks) {
	const results = [];
	for (const session of sessions) results.push(...(await replay(session, checks)));
	return results;
}

const sessions = positionals.map(readSession);
if (!sessions.some(({ steps }) => steps.some((step) => step.call))) {
	console.error("Name Pi session files that hold tool calls: node bench/checks.ts [--hits] <session.jsonl…>");
	process.exit(2);
}

const checks = linesOf(new URL("checks.txt", import.meta.url))
	.filter((line) => !line.startsWith("#"))
	.map((line) => toCheck(line));
const results = await replayAll(sessions, checks);
const holds = results.flatMap(({ held, typed }, number) =>
	[...new Map(held.map((finding) => [finding.rule, finding])).values()].map((finding) => ({
		...finding,
		typed,
		number,
	})),
);
const heldCalls = new Set(holds.map(({ number }) => number)).size;
console.log(`${results.length} calls, ${checks.length} checks: ${heldCalls} calls held, in ${holds.length} holds`);
for (const [check, own] of values.hits ? Map.groupBy(holds, ({ rule }) => writeCheck(rule.check)) : []) {
	console.log(`\n${check}`);
	for (const { number, deed, condition, typed } of own) {
		const prompt = condition.kind === "asked" ? `  after: ${clip(oneLine(typed), 200)}` : "";
		console.log(`  ${number}: ${clip(oneLine(nameOfDeed(deed).replaceAll(scratch, "")), 120)}${prompt}`);
	}
}

const rounds = [];
for (let round = 0; round < ROUNDS; round++) {
	const timed = await replayAll(sessions, checks);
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
console.log(`\n${medians.length} commands and edits, parsing included (p50 / p95 / slowest)`);
console.log(`  each call's median of ${ROUNDS} rounds: ${spread(medians)} ms`);
console.log(`  every timing: ${spread(rounds.flat())} ms`);
console.log(`${cpus()[0].model}, Node ${process.version}`);
