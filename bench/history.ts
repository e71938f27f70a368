/**
 * The search of past sessions. With a folder of the sessions that bench/history/questions.jsonl asks about, it measures
 * how often the right exchange is found. With numbers, or with nothing, it measures speed on that many made-up sessions.
 */

import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { createMask } from "../src/base/secrets.ts";
import { percent, sum } from "../src/base/strings.ts";
import { renderRecord } from "../src/history/answer.ts";
import { Cache } from "../src/history/cache.ts";
import { searchPast } from "../src/history/past.ts";
import { readQuestion } from "../src/recall/question.ts";
import { terms } from "../src/text/terms.ts";
import { filesUnder, Sandbox } from "../test/support/sandbox.ts";
import { call } from "../test/support/scripted-model.ts";
import { writeCorpus, writer } from "./history-corpus.ts";

const QUERIES = 200;
const NO_HURRY = 3_600_000;

function searchContext(folder) {
	const purged = { edition: "", erase: (text) => text };
	return {
		root: folder,
		folders: [folder],
		whereIs: () => "here",
		mask: createMask(),
		purged,
		inContext: new Set(),
	};
}

async function answer(cache, around, question, readingMs) {
	const results = await searchPast(
		cache,
		{ ...readQuestion(question), allProjects: false, limit: 3 },
		around,
		readingMs,
	);
	renderRecord(results, { preface: "", budget: 4400, withFolder: false });
	return results;
}

/** A question names the right exchanges by the times of their prompts. */
async function accuracy(folder) {
	const text = readFileSync(new URL("history/questions.jsonl", import.meta.url), "utf8");
	const questions = text
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));
	const cache = new Cache("");
	for (const question of questions) {
		const { hits, sessions } = await answer(cache, searchContext(folder), question.question, NO_HURRY);
		if (sessions === 0) throw new Error(`${folder} holds no session.`);
		question.rank = hits.findIndex(
			({ file, lines }) => basename(file.path) === question.session && question.at.includes(lines[0].at),
		);
	}
	for (const [kind, some] of [["all", questions], ...Map.groupBy(questions, ({ kind }) => kind)]) {
		const within = (places) => some.filter(({ rank }) => rank >= 0 && rank < places).length;
		console.log(
			`${kind}: ${within(3)} of ${some.length} (${percent(within(3) / some.length)}) among the first three, ${within(1)} first`,
		);
	}
	for (const { question } of questions.filter(({ rank }) => rank === -1)) console.log(`  missed: ${question}`);
}

async function timed(action) {
	const [wall, cpu] = [performance.now(), process.cpuUsage()];
	const value = await action();
	const { user, system } = process.cpuUsage(cpu);
	return { value, wall: performance.now() - wall, cpu: (user + system) / 1000 };
}

function spent({ wall, cpu }) {
	return `${wall.toFixed(0)} ms (CPU ${cpu.toFixed(0)} ms)`;
}

/** Each question has two to eight words, as frequent as they are in the sessions. */
async function percentiles(search) {
	const { words, random } = writer(-1);
	const runs = [];
	while (runs.length < QUERIES) {
		const question = words(2 + Math.floor(random() * 7));
		runs.push(await timed(() => search(question)));
	}
	const at = (share, key) => runs.map((run) => run[key]).sort((a, b) => a - b)[Math.floor(share * QUERIES)];
	return [0.5, 0.95]
		.map((share) => `p${share * 100} ${spent({ wall: at(share, "wall"), cpu: at(share, "cpu") })}`)
		.join(", ");
}

/** The rival at its best: all text is in memory and in lower case already, and no file is checked for changes. */
async function plainScan(path) {
	const cache = new Cache(path);
	const linesOf = (file) => cache.linesAround({ id: 0, file, exchange: "" }, Number.MAX_SAFE_INTEGER);
	const texts = cache.files().map(({ id }) =>
		Buffer.from(
			linesOf(id)
				.map((line) => line.text)
				.join("\n")
				.toLowerCase(),
		),
	);
	const times = await percentiles((question) => {
		const matches = [];
		for (const stem of new Set(terms(question))) {
			const bytes = Buffer.from(stem);
			for (const text of texts)
				for (let at = text.indexOf(bytes); at !== -1; at = text.indexOf(bytes, at + 1)) matches.push(at);
		}
		return matches;
	});
	console.log(
		`  A plain scan of the ${megabytes(sum(texts.map((text) => text.length)))} of text, with no ranking: ${times}`,
	);
}

function megabytes(bytes) {
	return `${(bytes / 1e6).toFixed(0)} MB`;
}

/** It runs in a process of its own, so that its memory can be told from that of writing the sessions. */
async function speed(folder, path) {
	const around = searchContext(folder);
	globalThis.gc();
	const before = process.memoryUsage.rss();
	let peak = before;
	const sample = () => {
		peak = Math.max(peak, process.memoryUsage.rss());
	};
	const sampler = setInterval(sample, 20);
	const first = await timed(() => answer(path, around, "migration"));
	console.log(`  The first search: ${spent(first)}, through ${first.value.sessions} sessions`);
	console.log(`  Reading the rest: ${spent(await timed(() => answer(path, around, "migration", NO_HURRY)))}`);
	console.log(`  A warm search: ${await percentiles((question) => answer(path, around, question).finally(sample))}`);
	clearInterval(sampler);
	const sessions = sum(filesUnder(folder).map((file) => statSync(file).size));
	const { size } = statSync(path);
	console.log(`  The cache: ${megabytes(size)}, ${((100 * size) / sessions).toFixed(1)}% of ${megabytes(sessions)}`);
	console.log(`  Added memory at its peak: ${megabytes(peak - before)}`);
	await plainScan(path);
}

/** Through the real Pi: what a prompt costs that does not search, and how long the first `recall` takes. */
async function inPi(box) {
	const runs = { true: [], false: [] };
	for (let round = 0; round < 5; round++) {
		for (const searchSessions of [true, false]) {
			box.config({ searchSessions });
			runs[searchSessions].push((await timed(() => box.ask("thanks", { args: ["--no-session"] }))).wall);
		}
	}
	const [on, off] = [runs.true, runs.false].map((times) => Math.min(...times).toFixed(0));
	console.log(`  pi -p with no search, best of five: ${on} ms, and ${off} ms with searchSessions off`);
	box.config({});
	const asked = [];
	box.model.agent = ({ afterTool }) =>
		asked.push(performance.now()) && (afterTool ? "Done." : call("recall", { query: "migration" }));
	await box.ask("look it up", { args: ["--no-session"] });
	console.log(
		`  The first recall in Pi: ${(asked[1] - asked[0]).toFixed(0)} ms. ${box.model.prompts.at(-1).last.split("\n")[0]}`,
	);
}

async function onCorpus(sessions) {
	const box = await Sandbox.create();
	try {
		const folder = join(box.agentDir, "sessions", "project");
		writeCorpus(folder, box.project, sessions);
		console.log(`${sessions} sessions`);
		const args = [...process.execArgv, import.meta.filename, "--speed", folder, join(box.home, "cache", "index.db")];
		execFileSync(process.execPath, args, { stdio: "inherit" });
		await inPi(box);
	} finally {
		await box.dispose();
	}
}

const args = process.argv.slice(2);
if (args[0] === "--speed") await speed(args[1], args[2]);
else {
	for (const arg of args.length > 0 ? args : ["200", "2000"])
		await (/^\d+$/.test(arg) ? onCorpus(Number(arg)) : accuracy(resolve(process.env.RUN_CWD ?? ".", arg)));
}
