/** One use of a command: its arguments, and its ways to answer and ask in each of Pi's modes. */

import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { tolerate } from "../base/errors.ts";
import { readJson, replaceFile } from "../base/files.ts";
import { maskSecrets } from "../base/secrets.ts";
import { hash, printable } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import { Curator } from "../learn/curate.ts";
import type { Entry } from "../store/entry.ts";

export interface Command {
	name: string;
	/** Its arguments, as `help` shows them. */
	usage?: string;
	help: string;
	flags?: string[];
	/** Gives the answer, if there is one. */
	run(call: Invocation): Promise<string | undefined> | string;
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

/** Never through `sendMessage`, which would enter the model's context. */
export async function say({ ctx }: Session, message: string, level: "info" | "error" = "info"): Promise<void> {
	const text = printable(message);
	if (ctx.hasUI) ctx.ui.notify(text, level);
	else if (ctx.mode === "print") await printOut(text);
	else console.error(text);
}

export class Invocation {
	readonly session: Session;
	/** What follows the command's name, without its flags. */
	readonly text: string;
	readonly words: string[];
	readonly #flags = new Set<string>();

	/** Flags count at either end only, so that the text between may mention them. */
	constructor(session: Session, args: string, flags: string[] = []) {
		this.session = session;
		let text = args.trim();
		const atEitherEnd = (flag: string): RegExp => new RegExp(`^${flag}(?:\\s+|$)|\\s${flag}$`);
		for (const flag of [...flags, ...flags].filter((known) => args.includes(known))) {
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
		return new Curator(session.store, session.project, { session: session.id });
	}

	say(message: string): Promise<void> {
		return say(this.session, message);
	}

	/** Without a UI, `--yes` is the answer, and its absence an error that shows what would happen. */
	async confirm(title: string, details: string): Promise<boolean> {
		if (this.has("--yes")) return true;
		const { ctx } = this.session;
		const shown = printable(maskSecrets(details));
		if (!ctx.hasUI) throw new Error(`${title}\n${shown}\nNothing was changed. Add --yes to go ahead.`);
		return ctx.ui.confirm(title, shown);
	}

	get #rowsPath(): string {
		return this.session.store.statePath("rows", `${hash(this.session.project.name)}.json`);
	}

	/** One-shot runs have no session in common, so their rows are kept on disk. */
	rememberRows(entries: readonly Entry[]): void {
		const { session } = this;
		session.rows = entries.map((entry) => entry.id);
		if (session.ctx.hasUI || !session.switches.write) return;
		void session.inBackground(() => replaceFile(this.#rowsPath, JSON.stringify(session.rows)));
	}

	/** The id for an id or a row number. A row is the one that the user saw, whatever has been added since. */
	idOf(word: string | undefined): string {
		if (!word) throw new Error("Give an id or a row number from /hindsight list.");
		if (!/^#?\d+\.?$/.test(word)) return word;
		const rows = this.session.rows ?? (this.session.ctx.hasUI ? undefined : readJson<string[]>(this.#rowsPath));
		const id = rows?.[Number(word.replace("#", "")) - 1];
		if (id) return id;
		throw new Error(
			`${rows ? `The last list had no row ${word}` : "No list has been shown yet"}. Run /hindsight list, or give an id.`,
		);
	}

	idsIn(text: string): string[] {
		const words = text.split(/[\s,]+/).filter(Boolean);
		return (words.length > 0 ? words : [undefined]).map((word) => this.idOf(word));
	}

	get ids(): string[] {
		return this.idsIn(this.text);
	}
}
