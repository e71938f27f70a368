/** Plays a case of watched-cases.ts. Unlike a recording's, its calls really run, in a git repository in the throwaway home. */

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ReportLog } from "../../src/watch/reports.ts";
import { until, write } from "../../test/support/sandbox.ts";
import { inTurn } from "../../test/support/scripted-model.ts";

const PATIENCE_SECONDS = 7200;

function createRepository(box, tree) {
	const create = (files) => {
		for (const { path, before } of files) if (before) write(join(box.project, path), before);
	};
	box.git("init", "--initial-branch=main");
	create(tree.filter(({ way }) => way !== "uncommitted"));
	box.git("add", "--all");
	box.git("commit", "--allow-empty", "--message", "Start");
	create(tree.filter(({ way }) => way === "uncommitted"));
}

function checkResult(box, { name, tree }) {
	for (const { path, after } of tree) {
		const file = join(box.project, path);
		const text = existsSync(file) ? readFileSync(file, "utf8") : "";
		if (text !== after) throw new Error(`In "${name}", the calls did not leave ${path} as the case says.`);
	}
}

/** Gives the reports that the product accepted. */
export async function playWatched({ box }, testCase, beforeRun) {
	const { name, rule, tree, prompt, calls, answer } = testCase;
	createRepository(box, tree);
	// The player's own settings keep the shell from running anything.
	box.settings({ retry: { enabled: false }, httpIdleTimeoutMs: 0 });
	box.model.agent = inTurn(...calls.map((call) => ({ calls: [call] })), answer);
	beforeRun();
	const pi = await box.rpc();
	const said = await pi.command(`/hindsight watch ${rule.id}`);
	if (!box.store.live()[0].watched) throw new Error(`In "${name}", the rule could not be watched. ${said}`);
	await pi.prompt(prompt);
	checkResult(box, testCase);
	await until(() => box.reviewers().length === 0, "the review", PATIENCE_SECONDS);
	if (pi.errors.length > 0) throw new Error(`An extension failed: ${pi.errors[0].error}`);
	await pi.quit();
	await until(() => box.reviewers().length === 0, "the review", PATIENCE_SECONDS);
	return new ReportLog(box.store)
		.current()
		.map(({ lesson, file, line, reason }) => ({ id: lesson, file, line, reason }));
}
