/** The table of commands, and what finds and completes them. */

import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { describe } from "../base/errors.ts";
import { maskSecrets } from "../base/secrets.ts";
import type { Session } from "../core/session.ts";
import { IMPORT_COMMAND } from "../import/command.ts";
import { SEMANTIC_COMMAND } from "../meaning/command.ts";
import { NOTES_COMMAND } from "../notebooks/command.ts";
import { PROMOTE_COMMAND } from "../promote/command.ts";
import { ENTRY_COMMANDS } from "./change.ts";
import { CONFIG_COMMANDS } from "./config.ts";
import { INSIGHT_COMMANDS } from "./doctor.ts";
import { type Command, Invocation, say } from "./invocation.ts";
import { LEARN_COMMAND } from "./learn.ts";
import { LIST_COMMANDS } from "./list.ts";
import { REVIEW_COMMANDS } from "./reviews.ts";
import { STATS_COMMANDS } from "./stats.ts";
import { browse } from "./tui/browser.ts";

const MAX_COMPLETIONS = 50;

const COMMANDS: Command[] = [
	...LIST_COMMANDS,
	...STATS_COMMANDS,
	...ENTRY_COMMANDS,
	...REVIEW_COMMANDS,
	...INSIGHT_COMMANDS,
	LEARN_COMMAND,
	IMPORT_COMMAND,
	PROMOTE_COMMAND,
	NOTES_COMMAND,
	SEMANTIC_COMMAND,
	...CONFIG_COMMANDS,
	{ name: "help", usage: "[command]", help: "The commands, or one in full", run: ({ text }) => usage(text) },
];

/** In groups, so that it fits a screen of 80 by 24 above Pi's editor. */
const OVERVIEW = `Usage: /hindsight [command]. Alone, it opens the browser.
  See      list · search <words> · show <id> · why · stats · log · path
  Change   prefer <text> · edit <id> · pin <id> · unpin <id> · scope <id>
           /forget <id> [--purge] · clear · undo · restore <id> · pending
  Improve  review [focus] · tidy · promote <id> · semantic on|off|status
  Start    learn [days] · import [path] · notes [init]
  Switch   config · pause · resume · off · on · doctor
An <id> may be a row number of the last list. More: /hindsight help <command>`;

function usage(name?: string): string {
	const command = COMMANDS.find((candidate) => candidate.name === name);
	return command ? `${command.help}.\nUsage: /hindsight ${command.name} ${command.usage ?? ""}` : OVERVIEW;
}

export async function run(args: string, session: Session): Promise<void> {
	const [, name = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(args) ?? [];
	try {
		if (session.host.mode === "off")
			throw new Error("Hindsight is off because PI_HINDSIGHT is off. Start Pi without it.");
		session.refresh();
		for (const problem of session.problems()) session.warn(problem);
		const bare = name === "" || name.startsWith("--");
		const command = COMMANDS.find((candidate) => candidate.name === (bare ? "list" : name.toLowerCase()));
		if (!command || name === "--help")
			return await say(session, `${command ? "" : `There is no command "${name}".\n`}${usage()}`);
		if (session.switches.write) await session.inBackground(() => session.store.create());
		const call = new Invocation(session, bare ? args : rest, command.flags);
		if (!command.usage?.match(/<|\[\w/) && call.text) throw new Error(usage(command.name));
		const browses = bare && session.ctx.mode === "tui" && !call.has("--json") && !call.has("--archived");
		const answer = await (browses ? browse(call) : command.run(call));
		if (answer && !session.closed) await say(session, answer);
		if (!session.closed && session.ctx.hasUI) await session.inBackground(() => session.dispatcher.dispatch());
	} catch (error) {
		if (!session.closed) await say(session, maskSecrets(describe(error)), "error");
	}
}

/** Pi replaces all that was typed after the command's name, so each value repeats the finished words. */
export function complete(lead: string, typed: string, session: Session | undefined): AutocompleteItem[] | null {
	const [name, ...words] = (lead + typed).trimStart().split(/\s+/);
	const partial = words.pop() ?? name ?? "";
	const command = /\s/.test((lead + typed).trimStart()) ? COMMANDS.find((candidate) => candidate.name === name) : null;
	const options =
		command === null
			? COMMANDS.map(({ name, help }) => ({ value: name, label: name, description: help }))
			: [
					...((session && command?.complete?.(words, session)) ?? []),
					...(partial.startsWith("-") ? (command?.flags ?? []) : []),
				];
	const items = options
		.map((option) => (typeof option === "string" ? { value: option, label: option } : option))
		.filter((item) => item.value.startsWith(partial))
		.slice(0, MAX_COMPLETIONS);
	// A finished word is left alone, or Enter would pick it again instead of running the command.
	if (items.length === 0 || items.some((item) => item.value === partial)) return null;
	return items.map((item) => ({ ...item, value: typed.slice(0, typed.length - partial.length) + item.value }));
}
