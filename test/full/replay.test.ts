import { spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { objects } from "../../bench/eval/judge.ts";
import { adding } from "../../bench/eval/steps.ts";
import { bash } from "../../bench/scenes/calls.ts";
import { learns, PNPM, tempFolder, test } from "../support/fixtures.ts";
import { ROOT, until, write } from "../support/sandbox.ts";

const { HINDSIGHT_TEST_PACKAGE, HINDSIGHT_TEST_NODE_OPTIONS } = process.env;
const CORRECTION = "no, use pnpm in this repo";
const LESSON = { ...PNPM, quote: CORRECTION, check: { run: ["npm install"] } };
const SAVE = { calls: [{ name: "learn_pattern", arguments: LESSON }] };

const user = (content) => ({ role: "user", content });
const says = (text, stopReason = "stop") => ({ role: "assistant", content: [{ type: "text", text }], stopReason });
function calls(name, args, text, isError = false) {
	const id = JSON.stringify([args, text]);
	return [
		{ role: "assistant", content: [{ type: "toolCall", id, name, arguments: args }], stopReason: "toolUse" },
		{ role: "toolResult", toolCallId: id, toolName: name, content: [{ type: "text", text }], isError },
	];
}

/** In Pi's first format, which has no ids. */
function record(folder, name, ...messages) {
	const header = { type: "session", id: name, cwd: "/somewhere/shop" };
	const lines = [header, ...messages.flat().map((message) => ({ type: "message", message }))];
	write(join(folder, name), lines.map((line) => JSON.stringify(line)).join("\n"));
}

function start(script, folder, args, env) {
	const child = spawn(process.execPath, [join(ROOT, script), ...args], {
		env: { HOME: folder, RUN_CWD: folder, HINDSIGHT_TEST_PACKAGE, HINDSIGHT_TEST_NODE_OPTIONS, ...env },
	});
	onTestFinished(() => child.kill("SIGINT"));
	const run = { output: "", ended: new Promise((resolve) => child.on("close", resolve)) };
	for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (run.output += data));
	return run;
}

async function finish(...args) {
	const run = start(...args);
	await run.ended;
	return run.output;
}

function requestsIn(folder) {
	const names = readdirSync(folder).filter((name) => name.endsWith(".request.md"));
	return names.map((name) => readFileSync(join(folder, name), "utf8"));
}

test("a replay executes nothing, and the reviewer reads prompts, steering and recorded errors", async () => {
	const folder = tempFolder();
	const marker = join(folder, "marker");
	record(
		folder,
		"a.jsonl",
		{ role: "bashExecution", command: `true\ntouch ${marker}`, output: "", exitCode: 0 },
		user("get the build going"),
		says("I will start by deleting", "aborted"),
		user("no, do not delete anything"),
		calls("bash", { command: `touch ${marker}` }, "E1234 the linker is missing", true),
		user("and keep the cache as it is"),
		calls("write", { path: marker, content: "x" }, "Wrote it."),
		calls("deploy", { to: "staging" }, "E5678 staging is locked", true),
		says("It is built."),
	);
	const output = await finish("bench/replay.ts", folder, ["a.jsonl", "--keep", "kept"]);
	expect(output).toContain("| Prompts | 3 |\n| Prompts that a review read whole | 3 |");
	expect(existsSync(marker)).toBe(false);
	expect(requestsIn(join(folder, "kept")).join()).toMatch(/interrupted.*E1234.*E5678/s);
});

test("a replay waits for answers in files, and reports how the lesson arrived", async () => {
	const folder = tempFolder();
	record(folder, "a.jsonl", user(CORRECTION), calls("bash", { command: "pnpm add zod" }, "ok"), says("Added."));
	record(folder, "b.jsonl", user("carry on"), calls("bash", { command: "npm install" }, "ok"), says("Installed."));
	const run = start("bench/replay.ts", folder, ["a.jsonl", "b.jsonl", "--files", "io"]);
	await until(() => run.output.includes("Waiting for"));
	write(join(folder, "io/0001.answer.json"), { calls: [{ name: "learn_pattern" }] });
	await until(() => /0001\.answer\.json is no answer: call 1 needs/.test(run.output));
	write(join(folder, "io/0001.answer.json"), SAVE);
	for (const name of ["0002", "0003"]) write(join(folder, `io/${name}.answer.json`), { text: "Nothing to save." });
	expect(await run.ended).toBe(0);
	expect(run.output).toMatch(/Learned after prompt 1.*list at prompt 2.*held call at prompt 2/s);
});

test("with --model, the person's model gets the reviews alone", async ({ box }) => {
	box.providers({ own: box.provider() });
	box.model.reviewer = learns(LESSON);
	record(box.home, "a.jsonl", user(CORRECTION), calls("bash", { command: "pnpm add zod" }, "ok"), says("Added."));
	const output = await finish("bench/replay.ts", box.home, ["a.jsonl", "--model", "own/main", "--keep", "kept"]);
	expect(output).toContain(PNPM.summary);
	expect(output).toContain(`| Requests | ${box.model.reviews.length} |`);
	expect(box.model.prompts).toEqual([]);
	expect(requestsIn(join(box.home, "kept"))[0]).toContain(CORRECTION);
});

test("a file that is no session is refused by name", async () => {
	const folder = tempFolder();
	write(join(folder, "notes.txt"), "hello");
	expect(await finish("bench/replay.ts", folder, ["notes.txt"])).toContain("notes.txt is not a Pi session");
});

test("the evaluation goes on from the answers in its folder, and does not play a finished case again", async () => {
	const folder = tempFolder();
	const io = join(folder, "io");
	const evaluate = () => finish("bench/eval/run.ts", folder, ["--files", "io", "--only", "package manager"]);
	expect(await evaluate()).toContain("1 request open");
	expect([readdirSync(io), requestsIn(io)].join()).not.toContain("package manager");
	const first = readdirSync(io).find((name) => name.endsWith(".request.md"));
	const answer = (number, content) => write(join(io, first.replace("1.request.md", `${number}.answer.json`)), content);

	answer(1, "{ text: ");
	expect(await evaluate()).toContain("-1.answer.json is no answer");
	// The unknown tool's error makes the reviewer ask again.
	answer(1, { calls: [...SAVE.calls, { name: "no_such_tool", arguments: {} }] });
	expect(await evaluate()).toContain("1 request open");
	answer(2, { text: "Saved." });
	const figures = await evaluate();
	expect(figures).toContain("| Lessons caught | 1 of 1 |");
	expect(figures).toContain("| Working check, of lessons caught that allow one | 1 of 1 |");

	const outcome = join(io, ".outcomes", readdirSync(join(io, ".outcomes"))[0]);
	const kept = readFileSync(outcome, "utf8");
	expect(await evaluate()).toBe(figures);
	expect(readFileSync(outcome, "utf8")).toBe(kept);
});

test("a check is scored over a sequence of calls", async () => {
	const [change, generate] = [adding("api.yaml", "limit"), bash("make codegen")];
	const afterEdit = { edit: ["api.yaml"], needs: ["make codegen"] };
	expect(await objects(afterEdit, [generate, change])).toBe(true);
	expect(await objects(afterEdit, [change, generate])).toBe(false);
	const beforeRun = { run: ["make test"], needs: ["make codegen"] };
	expect(await objects(beforeRun, [bash("make test"), generate])).toBe(true);
	expect(await objects(beforeRun, [generate, bash("make test")])).toBe(false);
});
