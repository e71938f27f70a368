/** How our cost grows with the jobs that wait and with the review log. The model is scripted and reviews are off. */

import { cpus } from "node:os";
import { DAY } from "../src/base/time.ts";
import { ReviewQueue } from "../src/review/queue.ts";
import { Sandbox } from "../test/support/sandbox.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Each is from a session of its own and holds about 4 KB. */
function addExpiredJobs(box, amount) {
	const { files } = new ReviewQueue(box.store);
	const created = Date.now() - 15 * DAY;
	const project = { name: box.project, names: [box.project], root: box.project };
	const roles = ["user", "call", "result", "call", "result", "assistant"];
	const steps = roles.map((role) => ({ role, text: "move the next handler ".repeat(30), at: created }));
	const model = { provider: "scripted", id: "main" };
	for (let index = 0; index < amount; index++) {
		const id = `${created}-${index}`;
		const job = { kind: "review", id, session: id, turns: [id], project, model, steps, shown: [], final: true };
		files.save({ ...job, created, pid: 1, attempts: 0, notBefore: 0 });
	}
}

async function expiredJobs() {
	const box = await Sandbox.create();
	box.config({ autoReflect: false });
	box.extension(
		"cpu",
		`export default () => process.on("exit", () => {
			const { user, system } = process.cpuUsage();
			console.error("cpu", (user + system) / 1000);
		});`,
	);
	const times = new Map([0, 200, 2000].map((amount) => [amount, []]));
	for (let round = -1; round < ROUNDS; round++) {
		for (const [amount, measured] of times) {
			addExpiredJobs(box, amount);
			const { stderr } = await box.run(["-p", "hello"]);
			if (box.jobs.length > 0) throw new Error(`Jobs are left: ${stderr}`);
			if (round >= 0) measured.push(Number(/cpu ([\d.]+)/.exec(stderr)[1]));
		}
	}
	await box.dispose();
	return [200, 2000].map((amount) => {
		const more = median(times.get(amount).map((time, round) => time - times.get(0)[round]));
		return [`CPU of \`pi -p\` with ${amount} expired jobs`, `${more.toFixed(0)} ms more than without`];
	});
}

/** What a prompt asks of the log once another review has ended. */
async function readingTheLog(reviews) {
	const box = await Sandbox.create();
	const { log } = new ReviewQueue(box.store);
	const review = { kind: "review", session: "s", project: "p", outcome: "nothing", spending: [{ totalTokens: 1 }] };
	for (let index = 0; index < reviews; index++) log.add(review);
	const times = Array.from({ length: 201 }, () => {
		log.add(review);
		const start = performance.now();
		log.since(0);
		log.tokensToday();
		return performance.now() - start;
	});
	await box.dispose();
	return [`Reading a log of ${reviews} reviews at a prompt`, `${median(times).toFixed(2)} ms`];
}

const rows = [...(await expiredJobs()), await readingTheLog(500), await readingTheLog(5000)];
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, medians of ${ROUNDS} rounds\n`);
console.log("| Figure | Measured |\n|---|---|");
for (const row of rows) console.log(`| ${row.join(" | ")} |`);
