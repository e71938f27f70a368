/** The table of commands, and what finds and completes them. */

import { type AutocompleteItem, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { describe } from "../base/errors.ts";
import { safeText } from "../base/secrets.ts";
import { present } from "../base/strings.ts";
import { CHANGE_COMMANDS } from "./change.ts";
import { CHECK_COMMANDS } from "./check.ts";
import { CONFIG_COMMANDS } from "./config.ts";
import { DOCTOR_COMMAND } from "./doctor.ts";
import { type Answer, type Command, type Features, Invocation, say } from "./invocation.ts";
import { LEARN_COMMAND } from "./learn.ts";
import { LIST_COMMANDS } from "./list.ts";
import { PENDING_COMMAND } from "./pending.ts";
import { PROJECT_COMMAND } from "./project.ts";
import { REVIEW_COMMANDS } from "./reviews.ts";
import { Rows } from "./rows.ts";
import { STATS_COMMAND } from "./stats.ts";
import { browse } from "./tui/browser.ts";
import { WATCH_COMMANDS } from "./watch.ts";
import { WHY_COMMAND } from "./why.ts";

const MAX_COMPLETIONS = 50;
const MARGINS = 2;

const COMMANDS: Command[] = [
	...LIST_COMMANDS,
	STATS_COMMAND,
	...CHANGE_COMMANDS,
	...CHECK_COMMANDS,
	...WATCH_COMMANDS,
	PENDING_COMMAND,
	...REVIEW_COMMANDS,
	WHY_COMMAND,
	DOCTOR_COMMAND,
	LEARN_COMMAND,
	PROJECT_COMMAND,
	...CONFIG_COMMANDS,
];

/** It fits a screen of 80 by 24 above Pi's editor. */
const OVERVIEW = `Correct Pi as you work, and it remembers. Most days you need only these:
  /hindsight                Browse, edit and pin what Pi has learned
  /hindsight prefer <text>  Save a rule in your own words
  /forget <id or words>     Remove a lesson
  /hindsight undo           Take back the last change
  /hindsight rules          Get checks for the rules in your AGENTS.md
  /hindsight why            See which lessons your last prompt got
A check stops a command or an edit that goes against a lesson.
  Checks  check · enforce · unenforce · watch · unwatch · reports
  See     list · search · show · stats · log · path · project
  Change  pending · edit · pin · unpin · scope · redo · restore · clear
  Learn   review · learn · import · tidy · promote · sync · notes · semantic
  Switch  config · pause · resume · off · on · doctor
Usage of one: /hindsight help <command>. An <id> may be a list's row number.`;

function usage(command: Command | undefined): string {
	if (!command) return OVERVIEW;
	const flags = command.flags?.map((flag) => `[${flag}]`);
	return `${command.help}.\nUsage: /hindsight ${present(command.name, command.args, flags).join(" ")}`;
}

/** Pi wraps to the left edge, where the rest of a long row would look like the next row. */
function withHangingIndent(answer: NonNullable<Answer>): NonNullable<Answer> {
	const width = Math.max(process.stdout.columns - MARGINS, 20);
	const wrap = (text: string): string =>
		text.replace(/^( *\d+\. | {1,8})(.+)/gm, (_line, lead: string, rest: string) => {
			return lead + wrapTextWithAnsi(rest, width - lead.length).join(`\n${" ".repeat(lead.length)}`);
		});
	if (typeof answer === "string") return wrap(answer);
	return "verbatim" in answer ? { verbatim: wrap(answer.verbatim) } : answer;
}

export class CommandRunner {
	readonly #features: Features;
	readonly #commands: Command[];
	readonly #rows: Rows;

	constructor(features: Features, featureCommands: Command[]) {
		const help: Command = {
			name: "help",
			args: "[command]",
			help: "The commands, or one in full",
			run: ({ text }) => usage(this.#find(text)),
		};
		this.#features = features;
		this.#commands = [...COMMANDS, ...featureCommands, help];
		this.#rows = new Rows(features.session);
	}

	#find(name: string | undefined): Command | undefined {
		return this.#commands.find((command) => command.name === name);
	}

	async #answer(line: string): Promise<Answer> {
		const { session } = this.#features;
		if (session.mode === "off") throw new Error("Hindsight is off because PI_HINDSIGHT is off. Start Pi without it.");
		await session.refresh();
		await session.resolveProject();
		const [, name = "", rest = ""] = /^\s*(\S*)\s*(.*)$/s.exec(line) ?? [];
		if (name === "--help") return OVERVIEW;
		const isBare = name === "" || name.startsWith("--");
		const command = this.#find(isBare ? "list" : name.toLowerCase());
		if (!command) return `There is no command "${safeText(name)}".\n${OVERVIEW}`;
		if (session.switches.write) await session.inBackground(() => session.store.create());
		const call = new Invocation(this.#features, this.#rows, isBare ? line : rest, command.flags);
		if (call.text && !command.args) throw new Error(usage(command));
		const browses = isBare && session.ctx.mode === "tui" && !call.has("--json") && !call.has("--archived");
		return browses ? browse(call) : command.run(call);
	}

	async run(line: string): Promise<void> {
		const { session, dispatcher } = this.#features;
		try {
			const answer = await this.#answer(line);
			if (answer && !session.closed)
				await say(session, session.ctx.mode === "tui" ? withHangingIndent(answer) : answer);
			if (!session.closed && session.ctx.hasUI) await session.inBackground(() => dispatcher.dispatch());
		} catch (error) {
			if (!session.closed) await say(session, describe(error), "error");
		}
	}

	/** Pi replaces all that was typed after the command's name, so each value repeats the finished words. */
	complete(lead: string, typed: string): AutocompleteItem[] | null {
		const { session } = this.#features;
		const [name, ...words] = (lead + typed).trimStart().split(/\s+/);
		const partial = words.pop() ?? name ?? "";
		const command = /\s/.test((lead + typed).trimStart()) ? this.#find(name) : null;
		const options =
			command === null
				? this.#commands.map(({ name, help }) => ({ value: name, label: name, description: help }))
				: [
						...(session.isBound ? (command?.complete?.(words, session) ?? []) : []),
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
}
