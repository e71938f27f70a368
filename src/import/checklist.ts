/** The TUI's preview of an import, in which lessons can be unticked. What is left out is listed below them. */

import { rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, type Focusable, getKeybindings, matchesKey, Text } from "@earendil-works/pi-tui";
import type { Project } from "../base/project.ts";
import { createMask } from "../base/secrets.ts";
import { count, oneLine } from "../base/strings.ts";
import { FilterList, framed } from "../commands/tui/parts.ts";
import type { Session } from "../core/session.ts";
import type { Addition, FilePlan } from "./plan.ts";
import { destinationOf, excerpt, lineList, marksOf, pathOf, remarksOn } from "./preview.ts";

const ABOUT_ROWS = 3;
/** The frame, the filter, the lines about the selected row, and Pi's footer. */
const CHROME_ROWS = 14;

interface Row {
	label: string;
	/** Shown below the list while the row is selected. */
	about: string;
	addition?: Addition;
}

function rowsOf(plans: FilePlan[], project: Project): Row[] {
	const mask = createMask();
	return plans.flatMap((plan) => {
		const path = pathOf(plan);
		const lessons = plan.additions.map((addition): Row => {
			const destination = destinationOf(addition, project);
			const isTaught = addition.file === "USER.md";
			const scope = `${destination.split(/[/\\]/).at(-1)}${isTaught ? ", taught" : ""}`;
			return {
				addition,
				label: `${scope} · ${marksOf(addition)}${addition.content.summary}`,
				about: `Line ${addition.line}, for ${destination}. ${addition.content.summary} ${addition.content.detail}`,
			};
		});
		// A format's bookkeeping can be most of a file, so it gets one row for each reason.
		const groups = Map.groupBy(plan.omissions, (omission) => (omission.text ? omission : omission.reason));
		const omitted = [...groups.values()].map((group): Row => {
			const { text, reason = "" } = group[0] ?? {};
			const lines = group.flatMap(({ line }) => line ?? []);
			const about = `${reason}${lines.length > 0 ? ` (${lineList(lines)})` : ""}`;
			return { label: `    left out · ${text ? excerpt(text, mask) : about}`, about };
		});
		const known = `${plan.known.length} known already`;
		return [
			{ label: path, about: [path, plan.source.tool, plan.format].filter(Boolean).join(", ") },
			...remarksOn(plan).map((remark) => ({ label: `    ${remark}`, about: remark })),
			...lessons,
			...(plan.known.length > 0 ? [{ label: `    ${known}`, about: lineList(plan.known) }] : []),
			...omitted,
		].map((row) => ({ ...row, label: mask(row.label), about: oneLine(mask(row.about)) }));
	});
}

class Checklist implements Component, Focusable {
	readonly capturesViewportInput = true;
	readonly #rows: Row[];
	readonly #additions: Addition[];
	readonly #theme: Theme;
	readonly #list: FilterList;
	readonly #warningFor: (chosen: Addition[]) => string | undefined;
	#ticked: Set<Addition>;
	#warning?: string;

	constructor(rows: Row[], list: FilterList, theme: Theme, warningFor: (chosen: Addition[]) => string | undefined) {
		this.#rows = rows;
		this.#list = list;
		this.#theme = theme;
		this.#warningFor = warningFor;
		this.#additions = rows.flatMap(({ addition }) => addition ?? []);
		this.#ticked = new Set(this.#additions);
		this.#refresh(String(rows.findIndex(({ addition }) => addition)));
	}

	get focused(): boolean {
		return this.#list.focused;
	}

	set focused(focused: boolean) {
		this.#list.focused = focused;
	}

	get chosen(): Addition[] {
		return this.#additions.filter((addition) => this.#ticked.has(addition));
	}

	get #selected(): Row | undefined {
		return this.#rows[Number(this.#list.selected)];
	}

	#refresh(selected?: string): void {
		const items = this.#rows.map(({ label, addition }, index) => {
			const box = addition ? `[${this.#ticked.has(addition) ? "x" : " "}] ` : "";
			return { value: String(index), label: box + label, keywords: label };
		});
		this.#list.setItems(items, selected);
		this.#warning = this.#warningFor(this.chosen);
	}

	handleInput(data: string): void {
		const addition = this.#selected?.addition;
		if (matchesKey(data, "ctrl+a")) {
			this.#ticked = new Set(this.#ticked.size > 0 ? [] : this.#additions);
			this.#refresh();
		} else if (matchesKey(data, "space")) {
			if (addition && !this.#ticked.delete(addition)) this.#ticked.add(addition);
			this.#refresh();
		} else this.#list.handleInput(data);
	}

	render(width: number): string[] {
		const wrapped = (color: "dim" | "warning", text: string = ""): string[] =>
			new Text(text && this.#theme.fg(color, text), 1, 0).render(width).slice(0, ABOUT_ROWS);
		const about = wrapped("dim", this.#selected?.about);
		const body = [
			...this.#list.render(width),
			...Array.from({ length: ABOUT_ROWS }, (_, row) => about[row] ?? ""),
			...wrapped("warning", this.#warning),
		];
		const key = (name: "confirm" | "cancel"): string => getKeybindings().getKeys(`tui.select.${name}`)[0] ?? "";
		const hints = [
			rawKeyHint("space", "tick or untick"),
			rawKeyHint("^a", "all or none"),
			rawKeyHint(key("confirm"), "import"),
			rawKeyHint(key("cancel"), "cancel"),
		];
		const title = `Import ${this.#ticked.size.toLocaleString("en-US")} of ${count(this.#additions.length, "lesson")}?`;
		return framed(this.#theme, width, title, body, hints.join("  "));
	}

	invalidate(): void {}
}

/** The lessons that stay ticked, or none if the user cancels. */
export function chooseAdditions(
	{ ctx, project }: Session,
	plans: FilePlan[],
	warningFor: (chosen: Addition[]) => string | undefined,
): Promise<Addition[]> {
	return ctx.ui.custom<Addition[]>((tui, theme, _keys, done) => {
		const list = new FilterList(Math.min(Math.max(tui.terminal.rows - CHROME_ROWS, 4), 20));
		const checklist = new Checklist(rowsOf(plans, project), list, theme, warningFor);
		list.onSelect = () => done(checklist.chosen);
		list.onCancel = () => done([]);
		return checklist;
	});
}
