import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { learns, warmTest as test } from "../support/fixtures.ts";
import { installSample } from "../support/samples.ts";
import { until, write } from "../support/sandbox.ts";
import { call } from "../support/scripted-model.ts";

const PURGED = "Deploy staging from the bastion named heron";
const ARCHIVED = [
	"Install packages with yarn",
	"Restart redis before the integration tests",
	"Indent Makefiles with tabs",
];
const lesson = (summary) => ({ summary, type: "workflow", detail: "The user said so." });

function install(box, options) {
	installSample(box, "format-1", options);
	write(join(box.project, "prisma/schema.prisma"), "// models\n");
}

test("every lesson, the log and the unread notice are shown, and the files stay as they are", async ({ box }) => {
	install(box);
	const files = () => ["MEMORY.md", "USER.md", "ARCHIVE.md", "config.json"].map((file) => box.read(file));
	const before = files();
	const pi = await box.rpc();
	await until(() => pi.notices.join().includes("Compress images before publishing"));
	const shown = {
		"list --all": ["Answer briefly", "提交信息用中文", "Use pnpm, not yarn", "Run prisma generate", "Compress images"],
		"list --archived": ARCHIVED,
		pending: ["Squash commits before merging"],
		log: ["Use pnpm, not yarn", "Restart redis", "scripted/main", "scripted/cheap"],
	};
	for (const [command, texts] of Object.entries(shown)) {
		const answer = await pi.command(`/hindsight ${command}`);
		for (const text of texts) expect(answer).toContain(text);
	}
	expect(await pi.command("/hindsight list")).not.toContain("Compress images");
	expect([files(), box.store.problems(), pi.errors]).toEqual([before, [], []]);
});

test("the lessons reach the model, the settings apply, and the purged lesson is still not learned", async ({ box }) => {
	install(box);
	const calls = [PURGED, "Name branches after the ticket"].flatMap((text) => call("learn_pattern", lesson(text)).calls);
	box.model.reviewer = (request) => (request.afterTool ? "Done." : { calls });
	await box.ask("no, install the lodash packages first");
	const { system, text } = box.model.prompts[0];
	for (const sent of ["Answer briefly", "提交信息用中文", "Run prisma generate", "Use pnpm, not yarn"])
		expect(system + text).toContain(sent);
	// It was promoted to an AGENTS.md that this checkout lacks.
	expect(system).toContain("[note] Indent Makefiles with tabs");
	for (const withheld of [
		...ARCHIVED.filter((summary) => !summary.includes("Makefiles")),
		"Squash commits",
		"Compress images",
	])
		expect(system + text).not.toContain(withheld);
	expect(box.model.reviews[0].body.model).toBe("cheap");
	expect(box.summaries()).toContain("Name branches after the ticket");
	expect(box.summaries()).not.toContain(PURGED);
});

test("undo goes back through the release's history", async ({ box }) => {
	install(box);
	const pi = await box.rpc();
	// These take back one learned lesson, the promotion and the forgetting.
	for (let step = 0; step < 3; step++) await pi.command("/hindsight undo");
	expect(box.summaries().toSorted()).toEqual([
		"Compress images before publishing",
		"Indent Makefiles with tabs",
		"Restart redis before the integration tests",
		"Run prisma generate after editing the schema",
		"Use pnpm, not yarn",
	]);
	expect(box.summaries("ARCHIVE.md")).toEqual(["Install packages with yarn", "(purged)"]);
});

test("the waiting jobs of every kind run", async ({ box }) => {
	install(box, { withJobs: true });
	write(join(box.project, ".workbuddy/memory/MEMORY.md"), "# Notes\n");
	const ids = box.jobs.map((path) => JSON.parse(readFileSync(path, "utf8")).id);
	const logged = box.log.length;
	box.model.reviewer = (request) => {
		if (request.afterTool) return "Done.";
		if (request.tools.includes("write_journal")) return call("write_journal", { section: "Images", text: "Moved" });
		if (request.text.includes("kept in cents")) return learns(lesson("Keep prices in cents"))(request);
		if (/Lisbon time zone.*round the tax/s.test(request.text)) return learns(lesson("Round tax per line"))(request);
		return "Nothing to save.";
	};
	await box.rpc();
	await until(() => box.jobs.length === 0);
	await box.idle();

	const reviews = box.log.slice(logged);
	expect(reviews.flatMap((review) => review.jobs).sort()).toEqual(ids.sort());
	expect(reviews.map((review) => review.kind).sort()).toEqual(["check", "past", "review", "review", "tidy"]);
	expect(reviews.filter((review) => review.cause)).toEqual([]);
	expect(box.summaries()).toEqual(expect.arrayContaining(["Keep prices in cents", "Round tax per line"]));
	expect(readFileSync(join(box.project, ".workbuddy/memory/2026-12-25.md"), "utf8")).toContain("- Moved");
	expect(box.read("state/past-turns.jsonl")).toMatch(/3c279510@.*8ea22b7b@/s);
});
