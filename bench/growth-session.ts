/** Whether a long session costs more for each prompt: our CPU time, and the size of the jobs that wait. */

import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { ROOT, Sandbox, write } from "../test/support/sandbox.ts";
import { call } from "../test/support/scripted-model.ts";
import { manyLessons, storeText } from "./relevance-set.ts";

const WINDOW = 14;
const OUTPUT = "a line of ordinary output\n".repeat(120);

/** Loads the extension with each of its hooks timed, and writes the CPU time so far after every run. */
const timedExtension = (log) => `
	import { appendFileSync } from "node:fs";
	import hindsight from ${JSON.stringify(join(ROOT, "src/index.ts"))};
	export default async (pi) => {
		let micros = 0;
		const timed = (handler) => async (...args) => {
			const start = process.cpuUsage();
			try { return await handler(...args); } finally { const { user, system } = process.cpuUsage(start); micros += user + system; }
		};
		await hindsight({ ...pi, on: (name, handler) => pi.on(name, timed(handler)) });
		pi.on("agent_settled", () => appendFileSync(${JSON.stringify(log)}, micros + "\\n"));
	};`;

/** None of them holds a call of the session, but those with a condition have to look back over it. */
const CHECKS = [
	(number) => ({ run: [`tool${number} reset`] }),
	(number) => ({ run: ["echo commit"], needs: ["echo test", `make test${number}`] }),
	(number) => ({ edit: [`gen${number}/**`] }),
	() => ({ edit: ["src/**"], needs: ["echo test"] }),
	() => ({ run: ["echo commit"], needs: ["echo test"], since: ["src/**"] }),
	() => ({ edit: ["src/**"], reads: ["output.txt"] }),
];

/**
 * Each prompt reads a file of 3 KB, writes one and runs two commands, with 100 lessons that all have a check. Half
 * of them are taught, which fills the standing list. The reviewers' own CPU time is not counted.
 */
async function session(config, prompts, afterPrompt) {
	const box = await Sandbox.create({ packages: [], compaction: { enabled: false } });
	const log = join(box.home, "cpu.log");
	box.extension("timed", timedExtension(log));
	box.config(config);
	const lessons = manyLessons(100).map((lesson, at) => ({
		...lesson,
		project: box.project,
		quote: at % 2 ? lesson.summary : undefined,
		check: CHECKS[at % CHECKS.length](at),
	}));
	write(box.store.path("MEMORY.md"), storeText(lessons));
	const path = write(join(box.project, "output.txt"), OUTPUT);
	const pi = await box.rpc({ env: { PI_HINDSIGHT_GIVE_WAY: "off" } });
	for (let prompt = 1; prompt <= prompts; prompt++) {
		const answers = [
			call("read", { path }),
			call("write", { path: "src/router.ts", content: `export const routes = ${prompt};` }),
			call("bash", { command: `echo test ${prompt} | tail -1` }),
			call("bash", { command: `echo commit ${prompt}` }),
		];
		box.model.agent = () => answers.shift() ?? "The handler is moved.";
		await pi.prompt(`Task ${prompt}: move the next handler to the new router`);
		box.model.requests.length = pi.events.length = 0;
		afterPrompt?.(box, prompt);
	}
	const totals = readFileSync(log, "utf8").trim().split("\n").map(Number);
	if (config.dailyReviewTokens !== 0) console.log(`${box.log.length} reviews ran.`);
	await box.dispose();
	return totals.map((total, at) => (total - (totals[at - 1] ?? 0)) / 1000);
}

const times = await session({}, 400 + WINDOW / 2);
const around = (prompt) => times.slice(prompt - WINDOW / 2, prompt + WINDOW / 2).sort((a, b) => a - b)[WINDOW / 2];
const figures = [10, 100, 200, 400].map((prompt) => `${around(prompt).toFixed(1)} ms at the ${prompt}th`);
console.log(`CPU in our hooks, median of ${WINDOW} prompts: ${figures.join(", ")}`);

await session({ reviewContext: "full", dailyReviewTokens: 0 }, 200, (box, prompt) => {
	if (prompt !== 20 && prompt !== 200) return;
	const bytes = box.jobs.reduce((total, job) => total + statSync(job).size, 0);
	console.log(`Waiting jobs with reviewContext "full" after ${prompt} prompts: ${(bytes / 1e6).toFixed(2)} MB`);
});
