/** `/hindsight` in the TUI: the list, a lesson's details, and a key for each change. */

import { basename } from "node:path";
import { rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type Focusable,
	type KeyId,
	matchesKey,
	Text,
	type TUI,
	truncateToWidth,
} from "@earendil-works/pi-tui";
import { describe } from "../../base/errors.ts";
import { createMask, safeText } from "../../base/secrets.ts";
import { oneLine } from "../../base/strings.ts";
import { CheckLog } from "../../checks/log.ts";
import { appliesTo, type Entry, isQuestion } from "../../store/entry.ts";
import { editEntry, setEnforced } from "../change.ts";
import { ageOf, details, entriesHere, label, traitsOf } from "../describe.ts";
import type { Invocation } from "../invocation.ts";
import { NO_LESSONS, tally } from "../list.ts";
import { FilterList, framed, listRows, Page, selectHint } from "./parts.ts";

interface Action {
	key: KeyId;
	name: string;
	run(call: Invocation, entry: Entry): Promise<string>;
}

/** Letters go to the filter, so these take Ctrl. */
const ACTIONS: Action[] = [
	{ key: "ctrl+x", name: "forget", run: ({ curator }, entry) => curator.forget([entry.id]) },
	{ key: "ctrl+p", name: "pin", run: ({ curator }, entry) => curator.pin([entry.id], !entry.pinned) },
	{ key: "ctrl+g", name: "scope", run: ({ curator }, entry) => curator.scope(entry.id, entry.project !== undefined) },
];
const APPROVE: Action = { key: "ctrl+y", name: "approve", run: ({ curator }, entry) => curator.approve([entry.id]) };
const ENFORCE: Action = {
	key: "ctrl+f",
	name: "enforce",
	run: (call, entry) => setEnforced(call, [entry.id], !entry.enforced),
};
const EDIT_KEY = "ctrl+e";
const UNDO_KEY = "ctrl+z";
const REDO_KEY = "ctrl+r";

class Browser implements Component, Focusable {
	readonly capturesViewportInput = true;
	/** What the last key did. */
	message = "";
	/** Closes the screen. With an id, it opens again after Pi's editor has edited that lesson. */
	done: (editId?: string) => void = () => {};
	readonly #call: Invocation;
	readonly #tui: TUI;
	readonly #theme: Theme;
	readonly #list: FilterList;
	#entries: Entry[] = [];
	/** The details that are open. */
	#page?: Page;

	constructor(call: Invocation, tui: TUI, theme: Theme) {
		this.#call = call;
		this.#tui = tui;
		this.#theme = theme;
		this.#list = new FilterList(listRows(tui));
		this.#list.onSelect = () => this.#openDetails();
		this.#list.onCancel = () => this.done();
	}

	get focused(): boolean {
		return this.#list.focused;
	}

	set focused(focused: boolean) {
		this.#list.focused = focused;
	}

	get #selected(): Entry | undefined {
		const id = this.#list.selected;
		return this.#entries.find((entry) => entry.id === id);
	}

	get #actions(): Action[] {
		const entry = this.#selected;
		return [...(entry && isQuestion(entry) ? [APPROVE] : []), ...(entry?.check ? [ENFORCE] : []), ...ACTIONS];
	}

	reload(): void {
		const { session } = this.#call;
		const selected = this.#list.selected;
		this.#entries = entriesHere(session, this.#call.has("--all"));
		this.#call.rows.remember(this.#entries);
		const mask = createMask();
		const counts = new CheckLog(session.store).counts();
		const digits = String(this.#entries.length).length;
		const items = this.#entries.map((entry, index) => {
			const scope = !entry.project
				? "global"
				: appliesTo(entry, session.project)
					? "project"
					: oneLine(basename(entry.project));
			const marks = traitsOf(entry, counts.get(entry.id));
			const state = marks.length > 0 ? `(${marks.join(", ")}) ` : "";
			const columns = [
				String(index + 1).padStart(digits),
				label(entry).padStart(7),
				truncateToWidth(scope, 7, "", true),
				ageOf(entry).padStart(4),
			];
			const row = `${columns.join(" ")}  ${state}${oneLine(mask(entry.summary))}`;
			return {
				value: entry.id,
				label: row,
				keywords: [scope, state, entry.id, entry.type, entry.summary, entry.detail, entry.when, ...entry.tags].join(
					" ",
				),
			};
		});
		this.#list.setItems(items);
		if (this.#page && this.#list.selected === selected) this.#openDetails();
		else this.#page = undefined;
	}

	#openDetails(): void {
		const entry = this.#selected;
		this.#page = entry && new Page(safeText(details(entry, this.#call.session)));
	}

	async #perform(change: () => Promise<string>): Promise<void> {
		try {
			this.message = await change();
			this.reload();
		} catch (error) {
			this.message = describe(error);
		}
		this.#tui.requestRender();
	}

	handleInput(data: string): void {
		const entry = this.#selected;
		const action = this.#actions.find(({ key }) => matchesKey(data, key));
		this.message = "";
		if (matchesKey(data, UNDO_KEY)) void this.#perform(() => this.#call.curator.undo());
		else if (matchesKey(data, REDO_KEY)) void this.#perform(() => this.#call.curator.redo());
		else if (entry && action) void this.#perform(() => action.run(this.#call, entry));
		else if (entry && matchesKey(data, EDIT_KEY)) this.done(entry.id);
		else if (!this.#page) this.#list.handleInput(data);
		else if (this.#page.handleInput(data) === "closed") this.#page = undefined;
		this.#tui.requestRender();
	}

	#body(width: number): readonly string[] {
		if (this.#entries.length === 0) return new Text(NO_LESSONS, 1, 0).render(width);
		return this.#page?.render(width, listRows(this.#tui) + 1, this.#theme) ?? this.#list.render(width);
	}

	render(width: number): string[] {
		// Eighty columns have room for only one of the two.
		const back = this.message.startsWith("Undone") ? { key: REDO_KEY, name: "redo" } : { key: UNDO_KEY, name: "undo" };
		const keys = [{ key: EDIT_KEY, name: "edit" }, ...this.#actions, back];
		const moves = this.#page
			? [selectHint("cancel", "back")]
			: [selectHint("confirm", "details"), selectHint("cancel", "close")];
		const hints = [...moves, ...keys.map(({ key, name }) => rawKeyHint(key.replace("ctrl+", "^"), name))].join("  ");
		const message = truncateToWidth(
			` ${this.#theme.fg("warning", oneLine(safeText(this.message).replaceAll("\n", " · ")))}`,
			width,
		);
		return framed(this.#theme, width, `Hindsight · ${tally(this.#entries)}`, [...this.#body(width), message], hints);
	}

	invalidate(): void {
		this.#page?.invalidate();
	}
}

export async function browse(call: Invocation): Promise<undefined> {
	// An unreadable file is an error message, not a broken screen.
	call.session.store.live();
	let browser: Browser | undefined;
	for (let message = ""; ; ) {
		const editId = await call.session.ctx.ui.custom<string | undefined>((tui, theme, _keys, done) => {
			browser ??= new Browser(call, tui, theme);
			Object.assign(browser, { done, message }).reload();
			return browser;
		});
		if (!editId) return undefined;
		message = await editEntry(call, editId).catch(describe);
	}
}
