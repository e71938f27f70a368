/** `/hindsight pending`: the lessons that wait for the user's answer. */

import { safeText } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import type { Curator } from "../learn/curate.ts";
import type { Entry } from "../store/entry.ts";
import { asksToRetire, isQuestion, scopeName } from "../store/entry.ts";
import { entriesHere, numbered } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";

const ANSWERS: Record<string, (curator: Curator, ids: string[]) => Promise<string>> = {
	approve: (curator, ids) => curator.approve(ids),
	keep: (curator, ids) => curator.keep(ids),
	reject: (curator, ids) => curator.archive(ids, "rejected", "Rejected"),
};

/** To a question about retiring, a yes removes the lesson and any no keeps it. */
async function answerAll({ curator }: Invocation, action: string, entries: Entry[]): Promise<string> {
	const idsOf = (some: Entry[]): string[] => some.map((entry) => entry.id);
	const [retiring, others] = [
		idsOf(entries.filter(asksToRetire)),
		idsOf(entries.filter((entry) => !asksToRetire(entry))),
	];
	const done: (string | undefined)[] = [];
	if (others.length > 0) done.push(await ANSWERS[action]?.(curator, others));
	if (retiring.length > 0)
		done.push(await (action === "approve" ? curator.archive(retiring, "retired", "Retired") : curator.keep(retiring)));
	return done.join("\n");
}

function questionOf(entry: Entry, { store }: Session): string[] {
	const asks = entry.asks ?? [];
	if (asksToRetire(entry)) return ["Retire this lesson?", `You are asked because ${entry.doubt}.`];
	const replaced = store.live().find((old) => old.id === entry.replaces);
	const kind = asks.includes("preference") || entry.file === "USER.md" ? "preference" : "lesson";
	const scope = asks.includes("global") ? "every project" : scopeName(entry);
	return [
		`Make this a ${kind} for ${scope}?`,
		entry.detail && `Detail: ${oneLine(entry.detail)}`,
		entry.quote && `You said: "${oneLine(entry.quote)}"`,
		replaced && `It replaces: ${oneLine(replaced.summary)} (${replaced.id})`,
		entry.doubt && `You are asked because ${entry.doubt}.`,
	].filter((line): line is string => Boolean(line));
}

async function askEach(call: Invocation, waiting: Entry[]): Promise<string> {
	const done: string[] = [];
	for (const entry of waiting) {
		const [question, ...facts] = questionOf(entry, call.session);
		const options = new Map([
			["Yes", "approve"],
			["No, keep it as it is", "keep"],
			["No, discard it", "reject"],
			["Later", ""],
		]);
		if (!entry.asks?.length) options.delete("No, keep it as it is");
		if (asksToRetire(entry)) options.delete("No, discard it");
		const title = safeText([question, "", `  ${oneLine(entry.summary)}`, "", ...facts].join("\n"));
		const choice = await call.session.ctx.ui.select(title, [...options.keys()]);
		if (choice === undefined) break;
		const action = options.get(choice);
		if (action) done.push(await answerAll(call, action, [entry]));
	}
	return done.join("\n") || "Nothing was changed.";
}

async function pending(call: Invocation): Promise<string> {
	const { session, rows } = call;
	const waiting = entriesHere(session).filter(isQuestion);
	const [action = "", ...words] = call.words;
	const answer = ANSWERS[action];
	if (action && action !== "ask" && !answer) throw new Error(`Usage: /hindsight pending ${PENDING_COMMAND.args}`);
	if (waiting.length === 0) return "No lesson is waiting.";
	if (action === "ask" && session.ctx.hasUI) return askEach(call, waiting);
	if (!answer) {
		rows.remember(waiting);
		const lines = numbered(waiting, session);
		const questions = waiting.flatMap((entry, row) => [
			lines[row],
			...questionOf(entry, session).map((line) => `   ${line}`),
		]);
		return [
			`${waiting.length} waiting. Answer with /hindsight pending approve|keep|reject <row|id|all>`,
			...questions,
		].join("\n");
	}
	const ids = words[0] === "all" ? waiting.map((entry) => entry.id) : rows.idsIn(words.join(" "));
	const stranger = ids.find((id) => !waiting.some((entry) => entry.id === id));
	if (stranger) throw new Error(`${stranger} is not waiting. See /hindsight pending.`);
	return answerAll(
		call,
		action,
		waiting.filter((entry) => ids.includes(entry.id)),
	);
}

export const PENDING_COMMAND: Command = {
	name: "pending",
	args: "[ask | approve|keep|reject <id|all>]",
	help: "Lessons that wait for your answer",
	complete: (words) => (words.length === 0 ? ["ask", ...Object.keys(ANSWERS)] : ["all"]),
	run: pending,
};
