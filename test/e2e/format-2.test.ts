import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { learns, warmTest as test } from "../support/fixtures.ts";
import { installSample } from "../support/samples.ts";
import { call, inTurn } from "../support/scripted-model.ts";

const SHOP = "example.com/team/shop";
const FILES = ["MEMORY.md", "USER.md", "ARCHIVE.md", "PROJECTS.md"];
const PURGED = "Deploy staging from the bastion named heron";
const [REDIS, COMMIT, SED, RUFF, SQUASH] = [
	"Restart redis before the integration tests",
	"Commit only when asked",
	"Give sed -i an empty suffix",
	"Format Python with ruff",
	"Squash commits before merging",
];
const QUESTIONS = [REDIS, COMMIT, SED, RUFF, SQUASH];
const BLACK = "Format Python with black";
const CENTS = "Keep prices in whole cents";
const ENGLISH = "Write commit subjects in English";
const SETTLED = [BLACK, ENGLISH, CENTS, "Never run make reset", "Run make codegen after editing api.yaml"];

const stored = (box, summary) => box.store.live().find((entry) => entry.summary === summary);
const texts = (box) => FILES.map((file) => box.read(file));
const waiting = (answer) => QUESTIONS.filter((summary) => answer.includes(summary));

function placeOf(box, summary) {
	const entry = stored(box, summary);
	return entry ? `${entry.file} for ${entry.project ?? "all"}` : "gone";
}

test("lessons, questions, checks, quotes, the link and the logs are shown, and the files stay as they are", async ({
	box,
}) => {
	installSample(box, "format-2");
	const before = texts(box);
	const shown = {
		list: [...SETTLED, ...QUESTIONS],
		"list --archived": ["Seed the catalogue nightly"],
		pending: [...QUESTIONS, BLACK, "quit committing all the time", "The tests now start their own redis"],
		"show hint_J6DNxwfYdG": ["{run: [make reset]}", "make reset, the team shares that database", "overridden 1 time"],
		"show hint_47QpxxTOP8": ["{edit: [api.yaml], needs: [make codegen]}", "after you edit api.yaml"],
		project: ["example.com/team/storefront (1 lesson"],
		log: [REDIS, "scripted/main"],
	};
	for (const [command, parts] of Object.entries(shown)) {
		const { stdout, stderr } = await box.ask(`/hindsight ${command}`);
		for (const part of parts) expect(stdout).toContain(part);
		expect(stderr).toBe("");
	}
	expect([texts(box), box.store.problems()]).toEqual([before, []]);
});

test("the lessons reach the model, both checks work, and the purged lesson is still not learned", async ({ box }) => {
	installSample(box, "format-2");
	box.config({ autoReflect: false });
	const reset = call("bash", { command: "make reset" });
	const save = call("learn_pattern", { summary: PURGED, type: "workflow", detail: "" });
	box.model.agent = inTurn(reset, reset, save, call("write", { path: "api.yaml", content: "v2" }));
	await box.ask("hello");
	const [{ system }, ...later] = box.model.prompts;
	for (const summary of [...SETTLED, REDIS, COMMIT, SED]) expect(system).toContain(summary);
	expect(system).not.toContain(SQUASH);
	for (const { last } of later.slice(0, 2)) expect(last).toMatch(/was not run.*Never run make reset/s);
	expect(later.at(-1).last).toMatch(/Before you finish.*make codegen/s);
	expect(box.summaries()).not.toContain(PURGED);
});

const HERE = `MEMORY.md for ${SHOP}`;

test.for([
	["approve", REDIS, "gone"],
	["keep", REDIS, HERE],
	["reject", REDIS, HERE],
	["approve", COMMIT, "USER.md for all"],
	["keep", COMMIT, HERE],
	["reject", COMMIT, "gone"],
	["approve", SED, "MEMORY.md for all"],
	["keep", SED, HERE],
	["reject", SED, "gone"],
	["approve", RUFF, "USER.md for all", "gone"],
	["keep", RUFF, HERE],
	["reject", RUFF, "gone"],
	["approve", SQUASH, HERE],
	["keep", SQUASH, HERE],
	["reject", SQUASH, "gone"],
])("after %s, '%s' is %s", async ([answer, summary, place, placeOfBlack = "USER.md for all"], { box }) => {
	installSample(box, "format-2");
	await box.command(`/hindsight pending ${answer} ${stored(box, summary).id}`);
	expect([placeOf(box, summary), placeOf(box, BLACK)]).toEqual([place, placeOfBlack]);
	expect(waiting(await box.command("/hindsight pending"))).toEqual(QUESTIONS.filter((other) => other !== summary));
});

test("undo goes back through the history", async ({ box }) => {
	installSample(box, "format-2");
	// These take back the last preference, the question about retiring, and the lesson that waits for approval.
	for (let step = 0; step < 3; step++) await box.command("/hindsight undo");
	expect([ENGLISH, REDIS, SQUASH].map((summary) => placeOf(box, summary))).toEqual(["gone", HERE, "gone"]);
	expect(waiting(await box.command("/hindsight pending"))).toEqual([COMMIT, SED, RUFF]);
});

test("the waiting job runs", async ({ box }) => {
	installSample(box, "format-2", { withJobs: true });
	box.model.reviewer = learns({ summary: "Round tax per line", type: "workflow", quote: "round the tax per line" });
	await box.ask("thanks");
	expect([box.jobs, stored(box, "Round tax per line")]).toMatchObject([
		[],
		{ project: SHOP, quote: expect.stringContaining("round the tax per line") },
	]);
});

test("the sync goes on where it stopped, and a new machine gets everything from the repository", async ({ box }) => {
	installSample(box, "format-2");
	expect(await box.command("/hindsight sync")).toMatch(
		/Sent: 1 new lesson\.\nReceived: 1 new lesson, 1 changed lesson\./,
	);
	expect([placeOf(box, "Answer briefly"), stored(box, CENTS).pinned]).toEqual(["USER.md for all", true]);
	expect(await box.command("/hindsight sync")).toContain("Already in sync");

	const records = () =>
		texts(box).map((text) =>
			text
				.trim()
				.split(/\n*^(?=§)/m)
				.sort(),
		);
	const synced = records();
	rmSync(box.store.folder, { recursive: true });
	await box.command(`/hindsight sync ${join(box.home, "lessons.git")} --yes`);
	expect(records()).toEqual(synced);
	expect(waiting(await box.command("/hindsight pending"))).toEqual(QUESTIONS);
});
