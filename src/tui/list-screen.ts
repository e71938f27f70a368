/**
 * The one list screen. A caller describes what is on it as a `List`, and is asked again after each key that it has
 * named. Filtering, scrolling, hints and the frame are done here.
 */

import { type ExtensionContext, rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, type KeyId, matchesKey, Text, type TUI } from "@earendil-works/pi-tui";
import { describe } from "../base/errors.ts";
import { printable } from "../base/strings.ts";
import { FilterList, framed, isPressed, joinWithin, type ListChoice, Pager, selectHint } from "./parts.ts";

/** The lines that the frame, the filter, the hints and Pi's footer take. */
const CHROME_LINES = 12;
const ABOUT_LINES = 3;

export interface Key {
	/** Letters go to the filter, so most keys take Ctrl. */
	key: KeyId;
	/** A key with no name works, but is left out of the hints. */
	name?: string;
	/** The screen steps aside while the key runs, as it must for Pi's editor and dialogs. */
	opensDialog?: boolean;
	/** A text that it gives, or an error that it throws, is shown until the next key. */
	run(): unknown;
}

export interface Row extends ListChoice {
	/** Shown below the list while the row is selected. */
	about?: string;
	/** The text that Enter opens. */
	page?(): string;
	keys?: Key[];
}

export interface List {
	title: string;
	rows: Row[];
	/** The value of the row that is selected at first. */
	selected?: string;
	/** Shown in place of a list with no rows. */
	empty?: string;
	warning?: string;
	/** Names our commands as Pi does, in what a key answers. */
	named?(message: string): string;
	/** The keys that need no row. */
	keys?: Key[];
	/** What the hints call Enter. With `onConfirm` it does that, and Escape is called "cancel". */
	confirmName: string;
	onConfirm?(selected: Row): void;
}

export interface ListContext<Result> {
	theme: Theme;
	columns: number;
	/** The key that has just run. */
	lastKey?: KeyId;
	close(result: Result): void;
}

class ListScreen implements Component, Focusable {
	readonly capturesViewportInput = true;
	/** Takes the screen down. With a key, it comes back once that key has run. */
	leave: (key?: Key) => void = () => {};
	readonly #tui: TUI;
	readonly #theme: Theme;
	readonly #build: (lastKey?: KeyId) => List;
	readonly #filter: FilterList<Row>;
	readonly #height: number;
	readonly #aboutLines: number;
	#list: List;
	#page?: { text: Text; pager: Pager };
	#message = "";

	constructor(tui: TUI, theme: Theme, build: (lastKey?: KeyId) => List) {
		this.#tui = tui;
		this.#theme = theme;
		this.#build = build;
		this.#list = build();
		const room = Math.min(ABOUT_LINES, Math.floor(tui.terminal.rows / 8));
		this.#aboutLines = this.#list.rows.some((row) => row.about) ? room : 0;
		this.#height = Math.min(Math.max(tui.terminal.rows - CHROME_LINES - this.#aboutLines, 4), 20);
		this.#filter = new FilterList(this.#height);
		this.#filter.setChoices(this.#list.rows, this.#list.selected);
	}

	get focused(): boolean {
		return this.#filter.focused;
	}

	set focused(focused: boolean) {
		this.#filter.focused = focused;
	}

	get #keys(): Key[] {
		return [...(this.#filter.selected?.keys ?? []), ...(this.#list.keys ?? [])];
	}

	async run(key: Key): Promise<void> {
		try {
			const outcome = key.run();
			// A key that needs no waiting is finished before the next one is read.
			const message = outcome instanceof Promise ? await outcome : outcome;
			this.#message = typeof message === "string" ? printable(message) : "";
			const before = this.#filter.selected?.value;
			this.#list = this.#build(key.key);
			this.#filter.setChoices(this.#list.rows, before);
			this.#page = this.#page && this.#filter.selected?.value === before ? this.#selectedPage() : undefined;
		} catch (error) {
			this.#message = describe(error);
		}
		this.#tui.requestRender();
	}

	#selectedPage(): { text: Text; pager: Pager } | undefined {
		const text = this.#filter.selected?.page?.();
		return text ? { text: new Text(text, 1, 0), pager: new Pager() } : undefined;
	}

	handleInput(data: string): void {
		const key = this.#keys.find(({ key }) => matchesKey(data, key));
		const [confirms, cancels] = [isPressed(data, "confirm"), isPressed(data, "cancel")];
		this.#message = "";
		if (key?.opensDialog) this.leave(key);
		else if (key) void this.run(key);
		else if (this.#page && (confirms || cancels)) this.#page = undefined;
		else if (this.#page) this.#page.pager.scroll(data);
		else if (cancels) this.leave();
		else if (!confirms) this.#filter.handleInput(data);
		// With no row in view, Enter would confirm what the user cannot see.
		else if (this.#list.onConfirm && this.#filter.selected) this.#list.onConfirm(this.#filter.selected);
		else this.#page = this.#selectedPage();
		this.#tui.requestRender();
	}

	#body(width: number): readonly string[] {
		if (this.#list.rows.length === 0) return new Text(this.#list.empty, 1, 0).render(width);
		if (!this.#page) return this.#filter.render(width);
		return this.#page.pager.render(this.#theme, this.#page.text.render(width), this.#height + this.#aboutLines + 1);
	}

	#hints(width: number): string {
		const { confirmName, onConfirm } = this.#list;
		const moves = this.#page
			? [selectHint("cancel", "back")]
			: [selectHint("confirm", confirmName), selectHint("cancel", onConfirm ? "cancel" : "close")];
		const keys = this.#keys.flatMap(({ key, name }) => (name ? rawKeyHint(key.replace("ctrl+", "^"), name) : []));
		return joinWithin([...moves, ...keys], width);
	}

	render(width: number): string[] {
		const theme = this.#theme;
		const wrapped = (color: "dim" | "warning", text: string = ""): readonly string[] =>
			new Text(text && theme.fg(color, text), 1, 0).render(width);
		const about = wrapped("dim", this.#page ? "" : this.#filter.selected?.about).slice(0, this.#aboutLines);
		const message = wrapped("warning", this.#list.named?.(this.#message) ?? this.#message).slice(0, this.#height);
		const foot = message.length > 0 ? message : [...about, ...wrapped("warning", this.#list.warning)];
		// A long message covers the end of the list, so that the screen keeps its height.
		const footLines = Math.max(foot.length, 1 + (this.#page ? 0 : this.#aboutLines));
		const body = [
			...this.#body(width).slice(0, this.#height + this.#aboutLines + 3 - footLines),
			...Array.from({ length: footLines }, (_, line) => foot[line] ?? ""),
		];
		return framed(theme, width, this.#list.title, body, this.#hints(width - 2));
	}

	invalidate(): void {
		this.#page?.text.invalidate();
	}
}

/** Gives what the list closed with, or undefined after Escape. */
export async function showList<Result>(
	{ ui }: ExtensionContext,
	build: (context: ListContext<Result>) => List,
): Promise<Result | undefined> {
	let screen: ListScreen | undefined;
	let result: Result | undefined;
	const close = (given: Result): void => {
		result = given;
		screen?.leave();
	};
	for (;;) {
		const key = await ui.custom<Key | undefined>((tui, theme, _keys, done) => {
			screen ??= new ListScreen(tui, theme, (lastKey) =>
				build({ theme, columns: tui.terminal.columns, lastKey, close }),
			);
			screen.leave = done;
			return screen;
		});
		if (!key) return result;
		await screen?.run(key);
	}
}
