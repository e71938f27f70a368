/** What our screens share, made of Pi's own components. */

import { DynamicBorder, getSelectListTheme, rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type Focusable,
	getKeybindings,
	Input,
	type SelectItem,
	SelectList,
	sliceByColumn,
	Text,
	type TUI,
	visibleWidth,
} from "@earendil-works/pi-tui";

const LIST_KEYS = ["up", "down", "pageUp", "pageDown", "confirm", "cancel"] as const;

/** The rows that the frame, the filter, the hints and Pi's footer take. */
const CHROME_ROWS = 12;

export function listRows(tui: TUI): number {
	return Math.min(Math.max(tui.terminal.rows - CHROME_ROWS, 4), 20);
}

/** It names the first binding alone, so that the hints are one line at 80 columns. */
export function selectHint(name: "confirm" | "cancel", label: string): string {
	return rawKeyHint(getKeybindings().getKeys(`tui.select.${name}`)[0] ?? "", label);
}

export function framed(theme: Theme, width: number, title: string, body: readonly string[], footer: string): string[] {
	const border = new DynamicBorder((text) => theme.fg("accent", text)).render(width);
	const line = (text: string): readonly string[] => new Text(text, 1, 0).render(width);
	return [...border, ...line(theme.fg("accent", theme.bold(title))), ...body, ...line(footer), ...border];
}

/** `truncateToWidth` resets the colour before its own ellipsis, which would end the row's highlight early. */
function withEllipsis(text: string, width: number): string {
	return visibleWidth(text) > width ? `${sliceByColumn(text, 0, width - 1, true)}…` : text;
}

/** A list that typing filters. An item stays if its label or keywords have every typed word. */
export class FilterList implements Component, Focusable {
	readonly capturesViewportInput = true;
	onSelect?: (value: string) => void;
	onCancel?: () => void;
	readonly #input = new Input({ placeholder: "type to filter" });
	readonly #rows: number;
	#items: (SelectItem & { keywords: string })[] = [];
	#list?: SelectList;
	#values: string[] = [];

	constructor(rows: number) {
		this.#rows = rows;
	}

	get focused(): boolean {
		return this.#input.focused;
	}

	set focused(focused: boolean) {
		this.#input.focused = focused;
	}

	get selected(): string | undefined {
		return this.#list?.getSelectedItem()?.value;
	}

	/** The selection stays on its item, or on its row if the item is gone. */
	setItems(items: (SelectItem & { keywords?: string })[], wanted: string | undefined = this.selected): void {
		const row = this.#values.indexOf(wanted ?? "");
		this.#items = items.map((item) => ({ ...item, keywords: (item.keywords ?? item.label).toLowerCase() }));
		this.#filter();
		const kept = this.#values.indexOf(wanted ?? "");
		this.#list?.setSelectedIndex(kept === -1 ? row : kept);
	}

	#filter(): void {
		const words = this.#input.getValue().toLowerCase().split(/\s+/);
		const items = this.#items.filter(({ keywords }) => words.every((word) => keywords.includes(word)));
		this.#values = items.map((item) => item.value);
		this.#list = new SelectList(
			items,
			this.#rows,
			{ ...getSelectListTheme(), noMatch: () => "  Nothing matches" },
			{ truncatePrimary: ({ text, maxWidth }) => withEllipsis(text, maxWidth) },
		);
		this.#list.onSelect = (item) => this.onSelect?.(item.value);
		this.#list.onCancel = () => this.onCancel?.();
	}

	handleInput(data: string): void {
		const before = this.#input.getValue();
		const isListKey = LIST_KEYS.some((key) => getKeybindings().matches(data, `tui.select.${key}`));
		(isListKey ? this.#list : this.#input)?.handleInput(data);
		if (this.#input.getValue() !== before) this.#filter();
	}

	render(width: number): string[] {
		return [...this.#input.render(width), ...(this.#list?.render(width) ?? [])];
	}

	invalidate(): void {}
}

/** A text that scrolls, opened from a list. */
export class Page {
	readonly #text: Text;
	#scroll = 0;

	constructor(text: string) {
		this.#text = new Text(text, 1, 0);
	}

	handleInput(data: string): "open" | "closed" {
		const pressed = (name: (typeof LIST_KEYS)[number]): boolean => getKeybindings().matches(data, `tui.select.${name}`);
		this.#scroll += Number(pressed("down")) - Number(pressed("up"));
		return pressed("cancel") || pressed("confirm") ? "closed" : "open";
	}

	render(width: number, height: number, theme: Theme): string[] {
		const lines = this.#text.render(width);
		this.#scroll = Math.max(0, Math.min(this.#scroll, lines.length - height));
		const end = this.#scroll + height;
		return [...lines.slice(this.#scroll, end), end < lines.length ? theme.fg("dim", " ↓ more") : ""];
	}

	invalidate(): void {
		this.#text.invalidate();
	}
}
