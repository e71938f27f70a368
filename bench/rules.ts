/**
 * Measures `/hindsight rules` in two steps. The first sends instruction files through the real Pi and writes the checks
 * that code accepted. The second plays a judge's calls against those checks. docs/benchmarks.md has the method.
 */

import { existsSync, mkdtempSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { useOwnModel } from "../scripts/own-model.ts";
import { readJson } from "../src/base/files.ts";
import { pathWithin } from "../src/base/paths.ts";
import { count } from "../src/base/strings.ts";
import { actionOf } from "../src/checks/action.ts";
import { previewCheck } from "../src/checks/preview.ts";
import { JsonFolder } from "../src/review/json-folder.ts";
import { exampleSteps } from "../src/rules/examples.ts";
import { CHANGED_FILE, toCheck, writeCheck } from "../src/store/check.ts";
import { Sandbox, write } from "../test/support/sandbox.ts";
import { runCommand, userPath } from "./replay/command-line.ts";
import { Exchange, hashOf } from "./replay/exchange.ts";

const USAGE = `Usage: scripts/run bench:rules <instruction files> (--model provider/id | --files folder) [--out proposals.json]
       scripts/run bench:rules --judged judged.json
judged.json is proposals.json with two more keys in each item: "held" and "passes". Each lists sessions that the check has to
hold or remind of, or has to leave alone. A session is one step or a list of steps, and a step is a shell command,
"edit <path>: <added text>", "read <path>" or "user: <words>".`;
const boxes = new Set();

/** Gives the file's proposals, or undefined if `answer` met a request that it has no answer to. */
async function propose(path, model, answer) {
	const box = await Sandbox.create();
	boxes.add(box);
	if (model) useOwnModel(box, model);
	box.config({ reviewTimeoutSeconds: 900 });
	write(join(box.project, "AGENTS.md"), readFileSync(path));
	let isOpen = false;
	box.model.reviewer = ({ body }) => {
		const reply = answer(body, box.model.reviews.length);
		isOpen ||= !reply;
		return reply ?? { status: 400, message: "No answer yet." };
	};
	const { stdout, stderr } = await box.run(["-p", "/hindsight rules"]);
	if (!isOpen && (box.log.length === 0 || box.log.some(({ cause }) => cause)))
		throw new Error(`${path}: ${stdout}${stderr}`);
	const readings = new JsonFolder(box.store.statePath("rules"));
	const proposals = readings.ids().flatMap((key) => readings.read(key).proposals);
	await box.idle();
	boxes.delete(box);
	await box.dispose();
	return isOpen
		? undefined
		: proposals.map(({ sentence, check }) => ({ file: basename(path), quote: sentence, check: writeCheck(check) }));
}

/** A file is read from its start each time, with the answers so far, until a request has none. */
async function throughFiles(path, exchange) {
	const key = hashOf(readFileSync(path));
	const nameOf = (request) => `${key}-${request}`;
	const answers = [];
	while (exchange.readAnswer(nameOf(answers.length + 1))) answers.push(exchange.readAnswer(nameOf(answers.length + 1)));
	if (existsSync(exchange.requestPath(nameOf(answers.length + 1)))) return undefined;
	const keptPath = join(exchange.folder, ".outcomes", `${key}.json`);
	const kept = readJson(keptPath);
	if (kept?.answers === JSON.stringify(answers)) return kept.proposals;
	const proposals = await propose(
		path,
		undefined,
		(body, request) => answers[request - 1] ?? exchange.writeRequest(nameOf(request), body),
	);
	if (proposals) write(keptPath, { answers: JSON.stringify(answers), proposals });
	return proposals;
}

async function read(paths, { model, files, out }) {
	const exchange = files && new Exchange(userPath(files));
	exchange?.explain();
	const waiting = [...paths];
	const results = new Map();
	const work = async () => {
		for (let path = waiting.shift(); path; path = waiting.shift())
			results.set(path, await (exchange ? throughFiles(path, exchange) : propose(path, model)));
	};
	await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, work));
	const open = paths.filter((path) => !results.get(path)).length;
	if (open > 0)
		return `${count(open, "request")} open in ${exchange.folder}. Answer as its README.md says, and run this again.`;
	const proposals = paths.flatMap((path) => results.get(path));
	const target = write(
		out ? userPath(out) : join(userPath(files ?? "."), "proposals.json"),
		JSON.stringify(proposals, undefined, 1),
	);
	return `${count(proposals.length, "check")} for ${count(paths.length, "file")}, in ${target}.`;
}

/** `reads` asks nothing of a file that does not exist, so those that it could mean are made. No command is run. */
function objects(check, session) {
	const root = realpathSync(mkdtempSync(join(tmpdir(), "hindsight-")));
	try {
		const steps = exampleSteps([session].flat(), check, "");
		const changed = steps.flatMap(({ call }) =>
			call ? actionOf(call, root, { hasRun: true }).writes.map(({ path }) => path) : [],
		);
		for (const file of check.reads?.flatMap((name) => (name === CHANGED_FILE ? changed : name)) ?? [])
			if (pathWithin(root, file)) write(join(root, pathWithin(root, file)), "text\n");
		const { held, remindedRuns } = previewCheck({ check, root }, [{ steps, cwd: root }]);
		return held.length + remindedRuns > 0;
	} finally {
		rmSync(root, { recursive: true });
	}
}

function judge(path) {
	const items = readJson(path);
	if (!Array.isArray(items) || items.some(({ held, passes }) => !held?.length || !passes?.length))
		throw new Error(`${path} is not a list of checks that each have calls in "held" and "passes".\n${USAGE}`);
	const wrong = items.flatMap(({ file, quote, check, held, passes }) => {
		const faults = [
			...held.filter((session) => !objects(toCheck(check), session)).map((one) => `Lets pass: ${JSON.stringify(one)}`),
			...passes
				.filter((session) => objects(toCheck(check), session))
				.map((one) => `Objects to: ${JSON.stringify(one)}`),
		];
		return faults.length > 0 ? [[`- ${file}: ${quote}`, writeCheck(toCheck(check)), ...faults].join("\n  ")] : [];
	});
	const share = `${items.length - wrong.length} of ${count(items.length, "check")} are right on all of the judge's calls.`;
	const harmful = wrong.filter((lines) => lines.includes("\n  Objects to: ")).length;
	return [`${share} ${harmful} object to a call that should pass.`, ...wrong].join("\n");
}

async function main() {
	const options = Object.fromEntries(["model", "files", "out", "judged"].map((name) => [name, { type: "string" }]));
	const { values, positionals } = parseArgs({ options, allowPositionals: true });
	if (values.judged) return console.log(judge(userPath(values.judged)));
	if (positionals.length === 0 || Boolean(values.model) === Boolean(values.files)) throw new Error(USAGE);
	console.log(await read(positionals.map(userPath), values));
}

await runCommand(main, () => Promise.all([...boxes].map((box) => box.dispose())));
