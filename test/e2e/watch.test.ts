import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { warmTest as test } from "../support/fixtures.ts";
import { until, write } from "../support/sandbox.ts";
import { call, inTurn } from "../support/scripted-model.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

const RULE = { id: "hint_errors", summary: "Never swallow an error" };
const shell = (command) => call("bash", { command });
const breach = (fields) =>
	call("report_breach", { id: RULE.id, file: "pay.ts", line: 1, reason: "the failed refund is dropped", ...fields });
const reports = (pi) => pi.notices.filter((text) => text.startsWith("👀"));

/** One run that writes this line, and its review. */
async function run(box, pi, line, reply = breach(), prompt = `write ${line}`) {
	const before = box.log.length;
	box.model.agent = inTurn(shell(`echo '${line}' > pay.ts`));
	box.model.reviewer = () => reply;
	await pi.prompt(prompt);
	await until(() => box.log.length > before && box.jobs.length === 0);
	// A command makes the Pi look for news at once.
	await pi.command("/hindsight path");
	return box.model.reviews.at(-1);
}

test("a watched rule's breach is shown, passed on, fixed or let stand, and costs nothing before", async ({ box }) => {
	box.seed("MEMORY.md", RULE);
	const pi = await box.rpc();
	const plain = await run(box, pi, "zero()", "Nothing to save.");
	expect(JSON.stringify(plain.body)).not.toMatch(/report_breach|watched/i);
	expect(await pi.command(`/hindsight watch ${RULE.id}`)).toContain("goes to the reviewer's model");

	const review = await run(box, pi, "one()");
	expect(review.tools).toContain("report_breach");
	expect(review.text).toContain("## pay.ts\n1 - zero()\n1 + one()");
	expect(reports(pi)).toEqual([
		"👀 pay.ts:1 goes against: Never swallow an error\n   /hindsight reports to fix or let stand: the failed refund is dropped",
	]);
	expect(box.model.prompts).toHaveLength(4);

	await run(box, pi, "two()", breach({ line: 2 }));
	expect(box.model.prompts[4].last).toMatch(/has not answered.*\n- pay\.ts:1 goes against/);
	expect(reports(pi)).toHaveLength(1);

	await run(box, pi, "three()");
	write(join(box.project, "pay.ts"), "mended()\n");
	await run(box, pi, "four()");
	expect(box.model.prompts.at(-1).text.match(/goes against/g)).toHaveLength(1);

	box.model.agent = () => "Fixed.";
	const settled = pi.next((event) => event.type === "agent_settled");
	await pi.command("/hindsight reports fix");
	await settled;
	expect(box.model.prompts.at(-1).text).toContain("asks you to fix them");

	for (const line of ["five()", "six()", "seven()"]) {
		await run(box, pi, line);
		expect(await pi.command("/hindsight reports stand")).toMatch(line === "seven()" ? /stop watching/ : /again\.$/);
	}
	expect((await run(box, pi, "five()")).text).toMatch(/let stand.*\n- hint_errors, pay\.ts: five\(\)/);
	expect(await pi.command("/hindsight reports")).toBe("No report is waiting.");
	expect(await pi.command("/hindsight stats")).toContain("6 reports on watched rules: 3 fixed, 3 let stand");
	expect(await pi.command("/hindsight pending approve all")).toContain("No longer watching");
	await pi.command(`/forget ${RULE.id} --purge`);
	expect(box.everything()).not.toMatch(/refund|five\(\)/);
	expect(pi.errors).toEqual([]);
}, 180_000);

test("a rule of AGENTS.md is watched by its line or words, through pi -p, and a private run stays private", async ({
	box,
}) => {
	write(join(box.project, "AGENTS.md"), "# Rules\n\n- Be brief.\n- Never swallow\n  an error.\n");
	expect(await box.command("/hindsight watch AGENTS.md:40")).toContain("No loaded instruction file");
	await box.command("/hindsight watch be brief");
	expect(await box.command("/hindsight unwatch AGENTS.md:3")).toContain("No longer watching");
	const [id] = /hint_\w+/.exec(await box.command("/hindsight watch AGENTS.md:5"));
	expect(box.summaries()).toEqual(["Never swallow an error."]);

	const pi = await box.rpc();
	box.model.agent = async (request) => {
		if (request.afterTool) return pi.command("/hindsight resume").then(() => "Done.");
		await pi.command("/hindsight pause");
		return shell("echo PRIVATE > diary.ts");
	};
	await pi.prompt("write my diary");
	await pi.quit();
	await box.idle();
	expect(existsSync(join(box.project, "diary.ts"))).toBe(true);

	box.model.agent = inTurn(shell("echo 'one()' > pay.ts"));
	box.model.reviewer = () => breach({ id });
	await box.run(["-p", "write it"]);
	await box.idle();
	expect(JSON.stringify(box.model.reviews)).not.toContain("PRIVATE");
	expect(await box.command("/hindsight reports")).toContain('1. pay.ts:1 goes against "Never swallow an error"');
	expect(readFileSync(join(box.project, "pay.ts"), "utf8")).toBe("one()\n");
}, 120_000);

test("eight identical prompts make two reviews, and the rest are reviewed at exit", async ({ box }) => {
	const pi = await box.rpc();
	for (let round = 0; round < 8; round++) {
		box.model.agent = () => `Round ${round} is green.`;
		await pi.prompt("check the build");
		await until(() => box.jobs.length === 0);
	}
	expect(box.model.reviews).toHaveLength(2);
	await pi.quit();
	await until(() => box.model.reviews.length === 3);
	expect(box.model.reviews[2].text).toMatch(/Round 2 .*Round 7/s);
}, 120_000);

test.skipIf(!HAS_TMUX)(
	"in the TUI a report names Alt+H, which has Pi fix it",
	async ({ box }) => {
		box.seed("MEMORY.md", { ...RULE, watched: true });
		box.model.agent = inTurn(shell("echo 'one()' > pay.ts"));
		box.model.reviewer = () => breach();
		const terminal = new Terminal(box, 80);
		await terminal.shows(/200k/);
		await terminal.enter("write it");
		await terminal.shows(/pay\.ts:1 goes against.*Alt\+H to fix.*1 report \(alt\+h\)/s);
		terminal.press("M-h");
		await terminal.shows(/Let it stand/);
		box.model.agent = () => "It is mended.";
		terminal.press("Right", "Enter");
		await terminal.shows(/It is mended/);
		expect(terminal.screen).not.toContain("A reviewer reported");
	},
	90_000,
);
