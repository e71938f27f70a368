import { readJson, replaceFile } from "../base/files.ts";
import { hash } from "../base/strings.ts";
import type { Session } from "../core/session.ts";
import type { Entry } from "../store/entry.ts";

/** The last list that the user saw. A row number means that row, whatever has been added to the store since. */
export class Rows {
	readonly #session: Session;
	#ids?: string[];

	constructor(session: Session) {
		this.#session = session;
	}

	/** One-shot runs have no session in common, so their rows are kept on disk. */
	get #path(): string {
		return this.#session.store.statePath("rows", `${hash(this.#session.project.name)}.json`);
	}

	remember(entries: readonly Entry[]): void {
		const session = this.#session;
		this.#ids = entries.map((entry) => entry.id);
		if (session.ctx.hasUI || !session.switches.write) return;
		void session.inBackground(() => replaceFile(this.#path, JSON.stringify(this.#ids)));
	}

	/** The id for an id or a row number. */
	idOf(word: string | undefined): string {
		if (!word) throw new Error("Give an id or a row number from /hindsight list.");
		if (!/^#?\d+\.?$/.test(word)) return word;
		const ids = this.#ids ?? (this.#session.ctx.hasUI ? undefined : readJson<string[]>(this.#path));
		const id = ids?.[Number(word.replace("#", "")) - 1];
		if (id) return id;
		throw new Error(
			`${ids ? `The last list had no row ${word}` : "No list has been shown yet"}. Run /hindsight list, or give an id.`,
		);
	}

	/** Whether the text is only ids and row numbers, and not words to look for. */
	areIds(text: string): boolean {
		const { store } = this.#session;
		const known = new Set([...store.live(), ...store.archived()].map(({ id }) => id));
		return text.split(/[\s,]+/).every((word) => known.has(word) || /^(?:#?\d+\.?|(?:hint|user|rule)_\S+|)$/.test(word));
	}

	idsIn(text: string): string[] {
		const words = text.split(/[\s,]+/).filter(Boolean);
		return (words.length > 0 ? words : [undefined]).map((word) => this.idOf(word));
	}
}
