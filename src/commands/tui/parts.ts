/** What our screens share, made of Pi's own components. */

import { DynamicBorder, getSelectListTheme, rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import { getKeybindings, Input, SelectList, sliceByColumn, Text, visibleWidth } from "@earendil-works/pi-tui";

const LIST_KEYS = ["up", "down", "pageUp", "pageDown", "confirm", "cancel"] as const;

export function isPressed(data: string, name: (typeof LIST_KEYS)[number]): boolean {
	return getKeybindings().matches(data, `tui.select.${name}`);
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

export interface Choice {
	value: string;
	label: string;
	/** What the filter looks through, where that is not the label. */
	keywords?: string;
}

/** A text field with a list below it, which keeps the choices that have every typed word. */
export class FilterList<T extends Choice> extends Input {
	readonly capturesViewportInput = true;
	readonly #height: number;
	#all: T[] = [];
	#shown: T[] = [];
	#list?: SelectList;

	constructor(height: number) {
		super({ placeholder: "type to filter" });
		this.#height = height;
	}

	get selected(): T | undefined {
		const value = this.#list?.getSelectedItem()?.value;
		return this.#shown.find((choice) => choice.value === value);
	}

	/** Selects the choice with the value `wanted`, or its row if it is gone. */
	setChoices(choices: T[], wanted?: string): void {
		const isWanted = ({ value }: T): boolean => value === wanted;
		const row = this.#shown.findIndex(isWanted);
		const words = this.getValue().toLowerCase().split(/\s+/);
		this.#all = choices;
		this.#shown = choices.filter(({ label, keywords = label }) =>
			words.every((word) => keywords.toLowerCase().includes(word)),
		);
		this.#list = new SelectList(
			this.#shown,
			this.#height,
			{ ...getSelectListTheme(), noMatch: () => "  Nothing matches" },
			{ truncatePrimary: ({ text, maxWidth }) => withEllipsis(text, maxWidth) },
		);
		this.#list.onSelect = ({ value }) => this.onSubmit?.(value);
		this.#list.onCancel = () => this.onEscape?.();
		this.#list.setSelectedIndex(this.#shown.some(isWanted) ? this.#shown.findIndex(isWanted) : row);
	}

	override handleInput(data: string): void {
		const before = this.getValue();
		if (LIST_KEYS.some((key) => isPressed(data, key))) this.#list?.handleInput(data);
		else super.handleInput(data);
		if (this.getValue() !== before) this.setChoices(this.#all);
	}

	override render(width: number): string[] {
		return [...super.render(width), ...(this.#list?.render(width) ?? [])];
	}
}
