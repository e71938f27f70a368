/** A list in which the user ticks what they want. */

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Row, showList } from "./list-screen.ts";

export interface TickRow<Item> extends Pick<Row, "label" | "about"> {
	/** A row with no item has no box, and only informs. */
	item?: Item;
}

export interface TickList<Item> {
	rows: TickRow<Item>[];
	/** The others start ticked. */
	unticked?: Item[];
	confirmName: string;
	title(ticked: Item[]): string;
	warning?(ticked: Item[]): string | undefined;
	/** Gets the items that the user left unticked, unless they cancel. */
	onDecline?(items: Item[]): void;
}

/** The items that stay ticked, or none if the user cancels. */
export async function showTickList<Item>(ctx: ExtensionContext, list: TickList<Item>): Promise<Item[]> {
	const items = list.rows.flatMap(({ item }) => (item === undefined ? [] : [item]));
	const unticked = new Set(list.unticked);
	const tick = (item: Item | undefined): void => {
		if (item !== undefined && !unticked.delete(item)) unticked.add(item);
	};
	const chosen = await showList<Item[]>(ctx, ({ close }) => {
		const ticked = items.filter((item) => !unticked.has(item));
		return {
			title: list.title(ticked),
			rows: list.rows.map(({ label, about, item }, index) => ({
				value: String(index),
				label: item === undefined ? label : `[${unticked.has(item) ? " " : "x"}] ${label}`,
				keywords: label,
				about,
				keys: [{ key: "space", name: "tick or untick", run: () => tick(item) }],
			})),
			selected: String(list.rows.findIndex(({ item }) => item !== undefined)),
			warning: list.warning?.(ticked),
			keys: [{ key: "ctrl+a", name: "all or none", run: () => (ticked.length > 0 ? ticked : items).forEach(tick) }],
			confirmName: list.confirmName,
			onConfirm: () => close(ticked),
		};
	});
	if (chosen) list.onDecline?.([...unticked]);
	return chosen ?? [];
}
