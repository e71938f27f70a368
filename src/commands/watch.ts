/** The user's hand on watched rules: choosing them, and answering their reports. */

import { resolve } from "node:path";
import { expandHome } from "../base/paths.ts";
import { oneLine } from "../base/strings.ts";
import { findRule, rulesOf } from "../instructions/rules.ts";
import { ask } from "../tui/dialog.ts";
import { watchedRules } from "../watch/recorder.ts";
import type { Report } from "../watch/reports.ts";
import { refuseSubagent } from "./check.ts";
import { asCompletions, completeIds } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";
import { showRows } from "./list.ts";

const RULE = "<id> | <file>:<line> | <words of an instruction>";
const [FIX, STAND] = ["Have Pi fix it", "Let it stand"];

export async function setWatched(call: Invocation, ids: string[], watched: boolean): Promise<string> {
	refuseSubagent(call);
	return withTerms(call, await call.curator.watch(ids, watched), watched);
}

function withTerms({ session }: Invocation, answer: string, watched: boolean): string {
	if (!watched) return answer;
	const terms = session.settings.autoReflect
		? "The code that each run changes now goes to the reviewer's model."
		: "Nothing is reported while autoReflect is off. Turn it on with /hindsight config toggle.";
	return `${answer}\n${terms}\nTake it back with /hindsight unwatch.`;
}

/** A rule of an instruction file may have no id yet, so it can be named by its line or its words. */
async function watch(call: Invocation, watched: boolean): Promise<string> {
	const { session, text } = call;
	if (!text) {
		const [rules, usage] = [watchedRules(session), `/hindsight ${watched ? "watch" : "unwatch"} ${RULE}`];
		return rules.length > 0
			? showRows(call, `Watched rules. Usage: ${usage}`, rules)
			: `No rule is watched. Usage: ${usage}`;
	}
	if (call.rows.areIds(text)) return setWatched(call, call.ids, watched);
	refuseSubagent(call);
	const [, name, line] = /^(.+\.md):(\d+)$/i.exec(text) ?? [];
	for (const file of session.instructions.files) {
		const isNamed =
			name && [session.ctx.cwd, session.project.root].some((from) => resolve(from, expandHome(name)) === file.path);
		const rule = isNamed
			? rulesOf(file.text).findLast((other) => other.line <= Number(line))
			: findRule(file.text, text);
		if (!rule || (isNamed && Number(line) > file.text.slice(0, rule.end).split("\n").length)) continue;
		const ids = session.instructions
			.entries()
			.filter(({ location }) => location?.path === file.path && location.line === rule.line)
			.filter((entry) => watched || entry.watched)
			.map(({ id }) => id);
		if (ids.length > 0) return setWatched(call, watched ? ids.slice(0, 1) : ids, watched);
		if (!watched) return "That rule is not watched.";
		return withTerms(call, await call.curator.watchInstruction(oneLine(rule.text), file.isUsers ?? false), true);
	}
	throw new Error(
		`No loaded instruction file has a rule at or with "${text}". Give an id from /hindsight list, a place such as AGENTS.md:12, or a rule's exact words.`,
	);
}

async function answer(
	{ session, features: { inbox } }: Invocation,
	toFix: Report[],
	toStand: Report[],
): Promise<string[]> {
	const done: string[] = [];
	for (const report of toStand) done.push(await inbox.letStand(report));
	if (toFix.length === 0) return done;
	if (!session.ctx.hasUI) return ["Pi gets it with your next prompt."];
	inbox.fix(toFix);
	return [...done, `Pi is asked to fix ${toFix.map(({ file, line }) => `${file}:${line}`).join(", ")}.`];
}

export async function askAboutReports(call: Invocation): Promise<string[]> {
	const { inbox } = call.features;
	const choices = new Map<Report, string>();
	for (const report of inbox.unanswered()) {
		const question = { title: "Should Pi fix this?", subject: inbox.describe(report), details: report.text };
		const choice = await ask(call.session.ctx, question, [FIX, STAND, "Later"]);
		if (choice === undefined) break;
		choices.set(report, choice);
	}
	const chosen = (choice: string): Report[] => [...choices.keys()].filter((report) => choices.get(report) === choice);
	return answer(call, chosen(FIX), chosen(STAND));
}

async function reports(call: Invocation): Promise<string> {
	const { inbox } = call.features;
	const [action, number] = call.words;
	const usage = "/hindsight reports fix|stand [number]";
	if (action && action !== "fix" && action !== "stand") throw new Error(`Usage: ${usage}`);
	call.session.requireWritable();
	const waiting = inbox.unanswered();
	if (waiting.length === 0) return "No report is waiting.";
	if (!action)
		return [`Answer with ${usage}`, ...waiting.map((report, at) => `${at + 1}. ${inbox.describe(report)}`)].join("\n");
	const named = waiting.filter((_, at) => !number || number === "all" || Number(number) === at + 1);
	if (named.length === 0) throw new Error(`There is no report ${number}. See /hindsight reports.`);
	return (await (action === "fix" ? answer(call, named, []) : answer(call, [], named))).join("\n");
}

export const WATCH_COMMANDS: Command[] = [
	{
		name: "watch",
		args: RULE,
		help: "Be told when a run's changes go against it",
		complete: completeIds,
		run: (call) => watch(call, true),
	},
	{
		name: "unwatch",
		args: RULE,
		help: "Stop watching it",
		complete: (_words, session) => asCompletions(watchedRules(session)),
		run: (call) => watch(call, false),
	},
	{
		name: "reports",
		args: "[fix|stand [number]]",
		help: "Answer what was reported about watched rules",
		complete: (words) => (words.length === 0 ? ["fix", "stand"] : []),
		run: reports,
	},
];
