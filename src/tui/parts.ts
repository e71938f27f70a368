/** What our screens share, made of Pi's own components. */

import { DynamicBorder, getSelectListTheme, rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import {
	getKeybindings,
	Input,
	matchesKey,
	SelectList,
	sliceByColumn,
	Text,
	truncateToWidth,
	visibleWidth,
} from "@earendil-works/pi-tui";
import { count, oneLine } from "../base/strings.ts";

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
	return [...border, ...line(title && theme.fg("accent", theme.bold(title))), ...body, ...line(footer), ...border];
}

/** A line breaks between two parts, never inside one. */
export function joinWithin(parts: string[], width: number): string {
	return parts.reduce((text, part) => {
		const line = `${text.split("\n").at(-1)}  ${part}`;
		return text + (visibleWidth(line) > width ? "\n" : "  ") + part;
	});
}

/** A window on a long text. Pi's `ScrollView` gets a height only from the layout of its fullscreen mode. */
export class Pager {
	hasShownEnd = false;
	#top = 0;
	#height = 0;
	#last = 0;

	/** Gives whether the key was one for scrolling, and there is something to scroll. */
	scroll(data: string): boolean {
		const pages = Number(isPressed(data, "pageDown")) - Number(isPressed(data, "pageUp"));
		const ends = Number(matchesKey(data, "end")) - Number(matchesKey(data, "home"));
		const step =
			Number(isPressed(data, "down")) - Number(isPressed(data, "up")) + pages * this.#height + ends * this.#last;
		this.#top = Math.max(0, Math.min(this.#top + step, this.#last));
		return step !== 0 && this.#last > 0;
	}

	turn(): void {
		this.#top += this.#height;
	}

	/** At most `height` of the lines, and one more that says where they are. */
	render(theme: Theme, lines: readonly string[], height: number): string[] {
		this.#height = height;
		this.#last = Math.max(0, lines.length - height);
		this.#top = Math.min(this.#top, this.#last);
		const below = this.#last - this.#top;
		this.hasShownEnd ||= below === 0;
		const place = below > 0 ? ` ↓ ${count(below, "more line")} (↓, PgDn, End)` : "";
		return [...lines.slice(this.#top, this.#top + height), theme.fg("dim", place)];
	}
}

/** `truncateToWidth` resets the colour before its own ellipsis, which would end the row's highlight early. */
function withEllipsis(text: string, width: number): string {
	return visibleWidth(text) > width ? `${sliceByColumn(text, 0, width - 1, true)}…` : text;
}

/** Cuts or pads the text to exactly this many columns. */
export function fitted(text: string, width: number): string {
	return truncateToWidth(withEllipsis(text, width), width, "", true);
}

/** A rule for a row, without Markdown's bold. The stars of code and of file patterns stay. */
export function plainLine(text: string): string {
	return oneLine(text).replace(/(`[^`]*`)|(?<![\w/])\*\*(?![\s/.])(.+?)(?<![\s/])\*\*/g, "$1$2");
}

export interface ListChoice {
	value: string;
	label: string;
	/** What the filter looks through, where that is not the label. */
	keywords?: string;
}

/** A text field with a list below it, which keeps the choices that have every typed word. */
export class FilterList<T extends ListChoice> extends Input {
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
