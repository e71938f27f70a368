/** What our screens share, made of Pi's own components. */

import { DynamicBorder, getSelectListTheme, type Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type Focusable,
	getKeybindings,
	Input,
	type SelectItem,
	SelectList,
	sliceByColumn,
	Text,
	visibleWidth,
} from "@earendil-works/pi-tui";

const LIST_KEYS = ["up", "down", "pageUp", "pageDown", "confirm", "cancel"] as const;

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
