/** The user's hand on checks: setting, trying and enforcing them. */

import { joinLines } from "../base/strings.ts";
import { cleanCheck } from "../learn/arming.ts";
import { findEntry } from "../learn/curate.ts";
import { writeCheck } from "../store/check.ts";
import type { Entry } from "../store/entry.ts";
import { inRecentSessions, tryCommand, uncheckedTools } from "./check-effects.ts";
import { asCompletions, listedHere } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";

const USAGE = "Usage: /hindsight check <id> {run: [npm install]}, check <id> none, or check try <command>";

export function refuseSubagent({ session }: Invocation): void {
	if (session.isSubagent)
		throw new Error("Only you can change that, and this Pi was started by an agent. Run it in your own Pi.");
}

export async function setEnforced(call: Invocation, ids: string[], enforced: boolean): Promise<string> {
	refuseSubagent(call);
	const answer = await call.curator.enforce(ids, enforced);
	return joinLines(answer, enforced && uncheckedTools(call.session));
}

/** Without the backticks that come along when it is copied from a page or a chat. */
function unfenced(typed: string): string {
	return typed
		.trim()
		.replace(/^(`+)(?:\w*\n)?([^`]*)\1$/, "$2")
		.trim();
}

/** Sets the check that the user typed, or removes it for "none". `text` is a new wording to save in the same change. */
export async function saveCheck(call: Invocation, lesson: Entry, typed: string, text?: string): Promise<string> {
	if (lesson.enforced) refuseSubagent(call);
	const plain = unfenced(typed).replace(/[‘’]/g, "'");
	const check = /^(?:check:\s*)?(?:none)?$/i.test(plain) ? undefined : cleanCheck(plain);
	const tried = check && inRecentSessions(call.features, lesson, check);
	const answer = await call.curator.setCheck(lesson.id, check, text);
	return joinLines(answer, tried, "Take it back with /hindsight undo.");
}

export async function tryOut({ session }: Invocation, given?: string): Promise<string | undefined> {
	const { ctx } = session;
	const command = given || (ctx.hasUI ? await ctx.ui.input("The command to try. Nothing is run") : undefined);
	if (!command && !ctx.hasUI) throw new Error(USAGE);
	return command && tryCommand(session, unfenced(command));
}

/** With nothing typed, it opens the present check in Pi's editor. */
export async function editCheck(call: Invocation, id: string, given: string = ""): Promise<string> {
	const { session } = call;
	session.requireWritable();
	const lesson = findEntry([...session.instructions.entries(), ...session.store.liveAndPromoted()], id);
	const save = (typed: string): Promise<string> => saveCheck(call, lesson, typed);
	if (given) return save(given);
	if (!session.ctx.hasUI) throw new Error(USAGE);
	const title = `The check of ${id}, such as {run: [npm install]}, or none`;
	return call.edit(title, lesson.check ? writeCheck(lesson.check) : "", save);
}

const completeChecked: Command["complete"] = (_words, session) =>
	asCompletions(listedHere(session).filter((entry) => entry.check));

export const CHECK_COMMANDS: Command[] = [
	{
		name: "check",
		args: "<id> [<check> | none] | try <command>",
		help: "Set or remove a lesson's check, or see what a command would meet",
		complete(words, session) {
			if (words.length === 0) return ["try", ...asCompletions(listedHere(session))];
			return words.length === 1 && words[0] !== "try" ? ["none", "{run:", "{edit:"] : [];
		},
		run(call) {
			const [first] = call.words;
			if (!first) throw new Error(USAGE);
			return first === "try" ? tryOut(call, call.rest) : editCheck(call, call.rows.idOf(first), call.rest);
		},
	},
	{
		name: "enforce",
		args: "<id>",
		help: "Let only you pass its check",
		complete: completeChecked,
		run: (call) => setEnforced(call, call.ids, true),
	},
	{
		name: "unenforce",
		args: "<id>",
		help: "Let the agent pass its check by insisting",
		complete: completeChecked,
		run: (call) => setEnforced(call, call.ids, false),
	},
];
