/** `/hindsight pending`: the lessons that wait for the user's answer. */

import { masked, safeText } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import type { QuestionKind, Reply } from "../learn/questions.ts";
import { amendedKeys, kindOf, REPLIES } from "../learn/questions.ts";
import type { Content, Entry } from "../store/entry.ts";
import { isQuestion, scopeName } from "../store/entry.ts";
import { spellField } from "../store/fields.ts";
import { ask } from "../tui/dialog.ts";
import { entriesHere, numbered } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";
import { askAboutReports } from "./watch.ts";

function titleOf(entry: Entry): string {
	const asks = entry.asks ?? [];
	const isPreference = asks.includes("preference") || entry.file === "USER.md";
	const scope = asks.includes("global") ? "every project" : scopeName(entry);
	const make = `Make this a ${isPreference ? "preference" : "lesson"} for ${scope}?`;
	const titles: Record<QuestionKind, string> = {
		retirement: "Retire this lesson?",
		disarming: "Switch off this lesson's check?",
		unwatching: "Stop watching this rule?",
		amendment: isPreference || asks.includes("global") ? make : "Change this lesson?",
		lesson: make,
	};
	return titles[kindOf(entry)];
}

/** All that a yes would change. */
function changesOf(entry: Entry, lesson: Entry | undefined): string[] {
	const spell = (value: Content[keyof Content]): string => oneLine(spellField(value)) || "(none)";
	if (!entry.amends) {
		const detail = kindOf(entry) === "lesson" && entry.detail ? [`Detail: ${spell(entry.detail)}`] : [];
		return [...detail, ...(entry.check ? [`Check: ${spell(entry.check)}`] : [])];
	}
	return amendedKeys(entry)
		.filter((key) => key !== "quote" && key !== "unconfirmed")
		.flatMap((key) => [
			...(lesson?.[key] ? [`Old ${key}: ${spell(lesson[key])}`] : []),
			`New ${key}: ${spell(entry[key])}`,
		]);
}

function questionOf(question: Entry, { store }: Session): string[] {
	const entry = masked(question);
	const [lesson, replaced] = [entry.amends, entry.replaces]
		.map((id) => store.live().find((old) => old.id === id))
		.map((old) => old && masked(old));
	return [
		titleOf(entry),
		...changesOf(entry, lesson),
		entry.quote && `You said: "${oneLine(entry.quote)}"`,
		replaced && `It replaces: ${oneLine(replaced.summary)} (${replaced.id})`,
		entry.doubt && `You are asked because ${entry.doubt}.`,
	].filter((line): line is string => Boolean(line));
}

async function askEach(call: Invocation): Promise<string> {
	// The reports come first, as an answer to one can raise a question.
	const done = await askAboutReports(call);
	for (const entry of entriesHere(call.session).filter(isQuestion)) {
		const [title = "", ...facts] = questionOf(entry, call.session);
		const options = new Map<string, Reply | undefined>([
			["Yes", "approve"],
			["No, keep it as it is", "keep"],
			["No, discard it", "reject"],
			["Later", undefined],
		]);
		if (!entry.asks?.length) options.delete("No, keep it as it is");
		if (kindOf(entry) !== "lesson") options.delete("No, discard it");
		const question = { title, subject: safeText(oneLine(entry.summary)), details: facts.join("\n") };
		const choice = await ask(call.session.ctx, question, [...options.keys()]);
		if (choice === undefined) break;
		const reply = options.get(choice);
		if (reply) done.push(await call.curator.answer([entry.id], reply));
	}
	return done.join("\n") || "Nothing was changed.";
}

async function pending(call: Invocation): Promise<string> {
	const { session, rows } = call;
	const waiting = entriesHere(session).filter(isQuestion);
	const [action = "", ...words] = call.words;
	const reply = REPLIES.find((known) => known === action);
	if (action && action !== "ask" && !reply) throw new Error(`Usage: /hindsight pending ${PENDING_COMMAND.args}`);
	const hasAny = waiting.length + call.features.inbox.unanswered().length > 0;
	if (action === "ask" && session.ctx.hasUI && hasAny) return askEach(call);
	if (waiting.length === 0) return "No lesson is waiting.";
	if (!reply) {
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
	return call.curator.answer(ids, reply);
}

export const PENDING_COMMAND: Command = {
	name: "pending",
	args: "[ask | approve|keep|reject <id|all>]",
	help: "Lessons that wait for your answer",
	complete: (words) => (words.length === 0 ? ["ask", ...REPLIES] : ["all"]),
	run: pending,
};
