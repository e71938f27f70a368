import { nanoid } from "nanoid";
import { Refusal } from "../base/errors.ts";
import type { Mask } from "../base/secrets.ts";
import { timestamp } from "../base/time.ts";
import { type Content, type Entry, idPrefix, MAX_ENTRY_BYTES, type StoreFile } from "./entry.ts";
import { createEntryMask, patchEntry, readEntry, writeEntry } from "./format.ts";
import type { EntryChange } from "./history.ts";
import type { LinkChange } from "./links.ts";

export function newId(file: StoreFile): string {
	// Without `-` and `_`, a double click in a terminal selects the whole id.
	return `${idPrefix(file)}${nanoid(10).replace(/[-_]/g, "x")}`;
}

/** The edits that make up one change. Nothing is written until the store commits them together. */
export class Draft {
	readonly notes: string[] = [];
	readonly evidence: string[] = [];
	undoes?: string;
	redoes?: string;
	links?: LinkChange;
	readonly #steps = new Map<string, EntryChange>();
	readonly #mask: Mask = createEntryMask();

	get steps(): EntryChange[] {
		return [...this.#steps.values()].filter((step) => step.before !== step.after);
	}

	/** The notes for the user. They quote entries, which may have been edited by hand. */
	get account(): string {
		return this.notes.map(this.#mask).join("\n");
	}

	/** A second edit of an entry builds on the first. */
	put(step: EntryChange): void {
		const key = `${step.file} ${step.id}`;
		const earlier = this.#steps.get(key);
		this.#steps.set(key, earlier ? { ...earlier, after: step.after } : step);
	}

	/** The entry as this draft leaves it in its file, or undefined if it is gone from there. */
	current(entry: Entry): Entry | undefined {
		const after = this.#steps.get(`${entry.file} ${entry.id}`)?.after;
		return after === undefined ? entry : after === null ? undefined : readEntry(after, entry.file).entry;
	}

	#write(file: StoreFile, id: string, before: string | null, after: string): Entry {
		this.put({ file, id, before, after });
		return readEntry(after, file).entry;
	}

	add(file: StoreFile, content: Content, id: string = newId(file)): Entry {
		return this.#write(file, id, null, checkSize(writeEntry(id, { created: timestamp(), ...content })));
	}

	patch(entry: Entry, changes: Partial<Content>): Entry {
		const text = patchEntry(entry, changes);
		if ("detail" in changes || "when" in changes) checkSize(text);
		return this.#write(entry.file, entry.id, entry.text, text);
	}

	remove(entry: Entry): void {
		this.put({ file: entry.file, id: entry.id, before: entry.text, after: null });
	}

	move(entry: Entry, file: StoreFile, changes: Partial<Content>): Entry {
		this.remove(entry);
		return this.#write(file, entry.id, null, this.#mask(patchEntry(entry, changes)));
	}

	/** The time has milliseconds, because it is compared with the time of what the user says next. */
	archive(entry: Entry, reason: string): void {
		this.move(entry, "ARCHIVE.md", { archived: new Date().toISOString(), reason, from: entry.file });
	}
}

export function checkSize(text: string): string {
	if (Buffer.byteLength(text) <= MAX_ENTRY_BYTES) return text;
	throw new Refusal("An entry holds 8 KB at most. Shorten it to the rule, its reason and when it applies.");
}
