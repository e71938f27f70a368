/** `/hindsight pending`: the lessons that wait for the user's answer. */

import { safeText } from "../base/secrets.ts";
import { joinLines, oneLine, present } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { amendedKeys, kindOf, type QuestionKind, REPLIES, type Reply } from "../learn/questions.ts";
import { type Content, type Entry, isQuestion, scopeName } from "../store/entry.ts";
import { spellField } from "../store/fields.ts";
import { ask } from "../tui/dialog.ts";
import type { Key } from "../tui/list-screen.ts";
import { entriesHere, numbered, ruleLine } from "./describe.ts";
import { type Command, type Invocation, UNCHANGED } from "./invocation.ts";
import { askAboutReports } from "./watch.ts";

export function titleOf(entry: Entry): string {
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

/** All that a yes would change, and the check that would be in force after it. */
function changesOf(entry: Entry, { store }: Session): string[] {
	const [lesson, replaced] = [entry.amends, entry.replaces].map((id) => store.live().find((old) => old.id === id));
	const spell = (value: Content[keyof Content]): string => oneLine(safeText(spellField(value))) || "(none)";
	const amended = amendedKeys(entry).filter((key) => key !== "quote" && key !== "unconfirmed");
	const { check } = lesson ?? entry;
	return present(
		check && !amended.includes("check") && `Check: ${spell(check)}`,
		kindOf(entry) === "lesson" && entry.detail && `Detail: ${spell(entry.detail)}`,
		amended.map((key) => [
			Boolean(lesson?.[key]) && `Old ${key}: ${spell(lesson?.[key])}`,
			`New ${key}: ${spell(entry[key])}`,
		]),
		replaced && `It replaces: ${ruleLine(replaced)}`,
	);
}

function factsOf(entry: Entry, session: Session): string[] {
	return present(
		changesOf(entry, session),
		entry.quote && `You said: "${oneLine(safeText(entry.quote))}"`,
		entry.doubt && `You are asked because ${safeText(entry.doubt)}.`,
	);
}

/** Gives what was done, which is "" for later, and undefined if the user cancels. */
async function askOne(call: Invocation, entry: Entry): Promise<string | undefined> {
	const options = new Map<string, Reply | undefined>([
		["Yes", "approve"],
		["No, keep it as it is", "keep"],
		["No, discard it", "reject"],
		["Later", undefined],
	]);
	if (!entry.asks?.length) options.delete("No, keep it as it is");
	if (kindOf(entry) !== "lesson") options.delete("No, discard it");
	const details = factsOf(entry, call.session).join("\n");
	const question = { title: titleOf(entry), subject: safeText(oneLine(entry.summary)), details };
	const choice = await ask(call.session.ctx, question, [...options.keys()]);
	if (choice === undefined) return undefined;
	const reply = options.get(choice);
	return reply ? call.curator.answer([entry.id], reply) : "";
}

/** One key says yes only if the browser's row shows all that a yes would do. */
export function approveKey(call: Invocation, entry: Entry): Omit<Key, "key"> {
	return changesOf(entry, call.session).length > 0
		? { name: "answer", opensDialog: true, run: () => askOne(call, entry) }
		: { name: "yes", run: () => call.curator.answer([entry.id], "approve") };
}

async function askEach(call: Invocation): Promise<string> {
	// The reports come first, as an answer to one can raise a question.
	const done = await askAboutReports(call);
	for (const entry of entriesHere(call.session).filter(isQuestion)) {
		const outcome = await askOne(call, entry);
		if (outcome === undefined) break;
		done.push(outcome);
	}
	return joinLines(done) || UNCHANGED;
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
		const questions = waiting.map((entry) => [titleOf(entry), ...factsOf(entry, session)].map((line) => `   ${line}`));
		return joinLines(
			`${waiting.length} waiting. Answer with /hindsight pending approve|keep|reject <row|id|all>`,
			numbered(waiting, session).map((line, row) => [line, questions[row]]),
		);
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
