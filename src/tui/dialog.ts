/**
 * The one dialog for questions. In the TUI its details scroll, while the question and the answers stay in view.
 * Elsewhere it is Pi's own dialog.
 *
 * It can open while the user is typing, so no answer is selected at first, and typing takes the selection away. Enter
 * on the first answer, which is the yes, turns the page until the end of the details has been on screen.
 */

import { type ExtensionContext, rawKeyHint, type Theme } from "@earendil-works/pi-coding-agent";
import { type Component, matchesKey, Text, type TUI, truncateToWidth } from "@earendil-works/pi-tui";
import { joinParagraphs, printable } from "../base/strings.ts";
import { framed, isPressed, joinWithin, Pager, selectHint } from "./parts.ts";

export interface Question {
	title: string;
	/** What it is about, such as a rule. It stays in view with the title. */
	subject?: string;
	details: string;
	signal?: AbortSignal;
}

/** The borders, the hints, and the line below the details. */
const CHROME_LINES = 4;

/** In a diff, only its colour tells the second row of a wrapped line from an unchanged line. */
function withColours(text: string, theme: Theme): string {
	if (!text.startsWith("--- ")) return text;
	return text.replace(/^[+-].*/gm, (line) => theme.fg(line[0] === "+" ? "toolDiffAdded" : "toolDiffRemoved", line));
}

class Dialog implements Component {
	readonly capturesViewportInput = true;
	readonly #tui: TUI;
	readonly #theme: Theme;
	readonly #heading: Text;
	readonly #details: Text;
	readonly #answers: string[];
	readonly #done: (answer?: string) => void;
	readonly #pager = new Pager();
	#selected?: number;

	constructor(tui: TUI, theme: Theme, question: Question, answers: string[], done: (answer?: string) => void) {
		const title = theme.fg("accent", theme.bold(printable(question.title)));
		this.#tui = tui;
		this.#theme = theme;
		this.#heading = new Text(`${title}\n${printable(question.subject ?? "")}`.trimEnd(), 1, 0);
		this.#details = new Text(withColours(printable(question.details).trimEnd(), theme), 1, 0);
		this.#answers = answers;
		this.#done = done;
	}

	get #mustReadOn(): boolean {
		return this.#selected === 0 && !this.#pager.hasShownEnd;
	}

	#move(data: string): number | undefined {
		const { length } = this.#answers;
		if (matchesKey(data, "left") || isPressed(data, "up")) return Math.max((this.#selected ?? length) - 1, 0);
		if (matchesKey(data, "right") || isPressed(data, "down")) return Math.min((this.#selected ?? -1) + 1, length - 1);
		return undefined;
	}

	handleInput(data: string): void {
		if (isPressed(data, "cancel")) this.#done();
		else if (!isPressed(data, "confirm")) this.#selected = this.#pager.scroll(data) ? this.#selected : this.#move(data);
		else if (this.#mustReadOn) this.#pager.turn();
		else if (this.#selected !== undefined) this.#done(this.#answers[this.#selected]);
		this.#tui.requestRender();
	}

	render(width: number): string[] {
		const theme = this.#theme;
		const buttons = this.#answers.map((answer, at) =>
			at === this.#selected ? theme.fg("accent", theme.bold(`→ [${answer}]`)) : `  [${answer}]`,
		);
		const answers = new Text(joinWithin(buttons, width - 2), 1, 0).render(width);
		const room = this.#tui.terminal.rows - CHROME_LINES - answers.length;
		const heading = this.#heading.render(width);
		// What does not fit into half of the room scrolls with the details.
		const pinned = heading.slice(0, Math.max(2, Math.floor(room / 2)));
		const lines = [...heading.slice(pinned.length), "", ...this.#details.render(width)];
		const page = this.#pager.render(theme, lines, Math.max(1, room - pinned.length));
		const enter = this.#selected === undefined ? [] : [selectHint("confirm", this.#mustReadOn ? "read on" : "answer")];
		const hints = [rawKeyHint("←→", "choose"), ...enter, selectHint("cancel", "cancel")].join("  ");
		return framed(theme, width, "", [...pinned, ...page, ...answers], truncateToWidth(hints, width - 2));
	}

	invalidate(): void {
		this.#heading.invalidate();
		this.#details.invalidate();
	}
}

/** Gives the answer that the user chose, or undefined if they cancel. */
export async function ask(ctx: ExtensionContext, question: Question, answers: string[]): Promise<string | undefined> {
	const { title, subject, details, signal } = question;
	if (ctx.mode !== "tui") return ctx.ui.select(joinParagraphs(title, subject, details), answers, { signal });
	if (signal?.aborted) return undefined;
	return ctx.ui.custom<string | undefined>(
		(tui, theme, _keys, done) => {
			signal?.addEventListener("abort", () => done(undefined), { once: true });
			return new Dialog(tui, theme, question, answers, done);
		},
		// As an overlay it has the whole screen, whatever other extensions show around Pi's editor.
		{
			overlay: true,
			overlayOptions: { anchor: "bottom-left", width: "100%" },
			blocked: { kind: "question", message: title },
		},
	);
}

export async function confirm(ctx: ExtensionContext, question: Question): Promise<boolean> {
	const { title, subject, details, signal } = question;
	if (ctx.mode !== "tui") return ctx.ui.confirm(title, joinParagraphs(subject, details), { signal });
	return (await ask(ctx, question, ["Yes", "No"])) === "Yes";
}
