/** Runs the real reviewer, forked by the real Pi, over the cases. It spends tokens, so CI never runs it. */

import { parseArgs } from "node:util";
import { useOwnModel } from "../../scripts/own-model.ts";
import { ReviewQueue } from "../../src/review/queue.ts";
import { Sandbox, until } from "../../test/support/sandbox.ts";
import { WITH_LESSON, WITHOUT_LESSON } from "./cases.ts";

const TIMEOUT_SECONDS = 600;
const { model, only } = parseArgs({ options: { model: { type: "string" }, only: { type: "string" } } }).values;
if (!model) {
	console.error("Usage: npm run eval -- --model provider/id [--only words-of-a-case-name]");
	process.exit(2);
}

async function review({ steps, shown = [], stored = [], instructions }) {
	const box = await Sandbox.create();
	try {
		useOwnModel(box, model);
		box.config({ reviewTimeoutSeconds: TIMEOUT_SECONDS });
		box.seed("MEMORY.md", ...[...shown, ...stored].map((entry) => ({ ...entry, project: box.project })));
		const [provider, ...id] = model.split("/");
		const { files } = new ReviewQueue(box.store);
		const job = files.add({
			kind: "review",
			session: "evaluation",
			project: { name: box.project, names: [box.project], root: box.project },
			model: { provider, id: id.join("/") },
			steps: steps.flat().map((step) => ({ ...step, at: Date.now() })),
			shown: shown.map((entry) => entry.id),
			instructions,
			earlier: "",
			typedEarlier: [],
			final: true,
		});
		// As if left over from an earlier Pi, so that the next one takes it.
		files.save({ ...job, created: job.created - 120_000 });
		const { code, stderr } = await box.run(["-p", "/hindsight path"]);
		if (code !== 0) throw new Error(`Pi failed: ${stderr}`);
		const outcome = await until(() => box.log[0], "the review", TIMEOUT_SECONDS + 60);
		const evidence = box.store.history.read().flatMap((change) => change.evidence ?? []);
		return {
			outcome,
			saved: box.store.live().filter((entry) => entry.source === "review"),
			archived: box.store.entries("ARCHIVE.md").map((entry) => entry.id),
			verdicts: evidence.filter((item) => !item.startsWith("relearned")),
		};
	} finally {
		await box.dispose();
	}
}

function judge(expected, { outcome, saved, archived, verdicts }) {
	const right = saved.find((entry) => expected.lesson?.test(`${entry.summary}\n${entry.detail}`));
	const { file = "MEMORY.md", global = false } = expected;
	const spell = (wanted = {}) => Object.entries(wanted).map(([id, verdict]) => `${verdict} ${id}`);
	const required = verdicts.filter((verdict) => !spell(expected.optionalVerdicts).includes(verdict));
	return {
		"Lessons caught": expected.lesson && Boolean(right),
		"Transcripts with no lesson where junk was saved": expected.lesson ? undefined : saved.length > 0,
		"Transcripts with a lesson where something else was saved":
			expected.lesson && saved.some((entry) => entry !== right),
		"Right file and scope, of those caught":
			right && [right.file, "either"].includes(file) && global === !right.project,
		"Outdated entry replaced": expected.replaces && archived.includes(expected.replaces),
		"Right verdicts": expected.shown && String(required) === String(spell(expected.verdicts)),
		"Reviews that failed": outcome.outcome === "failed",
	};
}

const results = [];
for (const [name, expected] of Object.entries({ ...WITH_LESSON, ...WITHOUT_LESSON })) {
	if (only && !name.includes(only)) continue;
	const result = await review(expected);
	results.push({ marks: judge(expected, result), spending: result.outcome.spending });
	const { outcome, changes, cause = "" } = result.outcome;
	console.error(`${expected.lesson ? "lesson " : "nothing"}  ${name}: ${outcome} ${changes.join("; ")} ${cause}`);
}

console.log(`${model}, ${results.length} transcripts\n\n| Figure | Measured |\n|---|---|`);
for (const figure of Object.keys(results[0]?.marks ?? {})) {
	const marks = results.map((result) => result.marks[figure]).filter((mark) => mark !== undefined);
	console.log(`| ${figure} | ${marks.filter(Boolean).length} of ${marks.length} |`);
}
const requests = results.flatMap((result) => result.spending);
const tokens = requests.reduce((sum, usage) => sum + usage.totalTokens, 0);
console.log(
	`| Requests | ${requests.length} |\n| Tokens a review, cached ones included | ${Math.round(tokens / results.length)} |`,
);
