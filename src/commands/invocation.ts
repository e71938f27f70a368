/** One use of a command: its arguments, and its ways to answer and ask in each of Pi's modes. */

import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { describe, tolerate } from "../base/errors.ts";
import { masked, safeText } from "../base/secrets.ts";
import { printable } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import type { Injector } from "../inject/injector.ts";
import { Curator } from "../learn/curate.ts";
import type { Dispatcher } from "../review/parent/dispatcher.ts";
import type { Scheduler } from "../review/parent/scheduler.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { confirm } from "../tui/dialog.ts";
import type { Inbox } from "../watch/inbox.ts";
import type { Rows } from "./rows.ts";

/** What a command can reach. */
export interface Features {
	session: Session;
	transcript: Transcript;
	injector: Injector;
	dispatcher: Dispatcher;
	scheduler: Scheduler;
	inbox: Inbox;
}

export const UNCHANGED = "Nothing was changed.";

/** `verbatim` is for an answer that quotes conversations, and names no command of ours. */
export type Answer = string | { verbatim: string } | { json: unknown } | undefined;

export interface Command {
	name: string;
	/** Its arguments, as `help` shows them. A command without this refuses any. */
	args?: string;
	flags?: string[];
	help: string;
	run(call: Invocation): Promise<Answer> | Answer;
	/** What may follow these words. */
	complete?(words: string[], session: Session): (string | AutocompleteItem)[];
}

/** Pi sends `process.stdout` to stderr in print mode, so this writes to the descriptor, which may be a full pipe. */
async function printOut(text: string): Promise<void> {
	const bytes = Buffer.from(`${text}\n`);
	for (let sent = 0; sent < bytes.length; ) {
		const written = tolerate(["EAGAIN"], () => tolerate(["EPIPE"], () => writeSync(1, bytes, sent)) ?? bytes.length);
		if (written === undefined) await sleep(5);
		sent += written ?? 0;
	}
}

/** Every answer leaves through here. What it quotes has to be masked by then. `sendMessage` would reach the model. */
export async function say(
	{ ctx, named }: Session,
	answer: NonNullable<Answer>,
	level: "info" | "error" = "info",
): Promise<void> {
	const said = typeof answer === "string" ? { verbatim: named(answer) } : answer;
	const text = "json" in said ? JSON.stringify(masked(said.json), null, 2) : printable(said.verbatim);
	if (ctx.hasUI) ctx.ui.notify(text, level);
	else if (ctx.mode === "print") await printOut(text);
	else console.error(text);
}

export class Invocation {
	readonly features: Features;
	readonly session: Session;
	readonly rows: Rows;
	/** What follows the command's name, without its flags. */
	readonly text: string;
	readonly words: string[];
	readonly #flags = new Set<string>();

	/** Flags count at either end only, so that the text between may mention them. */
	constructor(features: Features, rows: Rows, args: string, flags: string[] = []) {
		this.features = features;
		this.session = features.session;
		this.rows = rows;
		let text = args.trim();
		const atEitherEnd = (flag: string): RegExp => new RegExp(`^${flag}(?:\\s+|$)|\\s${flag}$`);
		const given = flags.filter((known) => args.includes(known));
		// Each round takes at least one off, whatever their order.
		for (const flag of given.flatMap(() => given)) {
			if (atEitherEnd(flag).test(text)) this.#flags.add(flag);
			text = text.replace(atEitherEnd(flag), "").trim();
		}
		this.text = text;
		this.words = text.split(/\s+/).filter(Boolean);
	}

	has(flag: string): boolean {
		return this.#flags.has(flag);
	}

	/** Throws where nothing may be written. */
	get curator(): Curator {
		const { session } = this;
		session.requireWritable();
		return new Curator(session.store, session.project, session.origin, session.instructions.entries());
	}

	say(message: string): Promise<void> {
		return say(this.session, message);
	}

	/** Without a UI, `--yes` is the answer, and its absence an error that shows what would happen. */
	async confirm(title: string, details: string): Promise<boolean> {
		if (this.has("--yes")) return true;
		const { ctx } = this.session;
		const shown = this.session.named(safeText(details));
		if (!ctx.hasUI) throw new Error(`${title}\n${shown}\nNothing was changed. Add --yes to go ahead.`);
		return confirm(ctx, { title, details: shown });
	}

	/** Opens Pi's editor. If `save` throws, it opens again with what was typed, so that a slip costs nothing. */
	async edit(title: string, current: string, save: (text: string) => Promise<string>): Promise<string> {
		let text: string | undefined = current;
		for (let heading = title; ; ) {
			text = await this.session.ctx.ui.editor(heading, text);
			if (text === undefined || text.trim() === current) return UNCHANGED;
			try {
				return await save(text);
			} catch (error) {
				heading = `${title}\nNot saved. ${this.session.named(describe(error))}`;
			}
		}
	}

	/** What follows the first word. */
	get rest(): string {
		return this.text.replace(/^\S+\s*/, "");
	}

	get ids(): string[] {
		return this.rows.idsIn(this.text);
	}
}
