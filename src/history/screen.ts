/** `/hindsight search --sessions` in the TUI: the progress, the list of matches, and an excerpt. */

import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { ExtensionCommandContext, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { rawKeyHint } from "@earendil-works/pi-coding-agent";
import type { Component, Focusable, TUI } from "@earendil-works/pi-tui";
import { CancellableLoader, matchesKey, Text, visibleWidth } from "@earendil-works/pi-tui";
import { count, oneLine } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import type { Invocation } from "../commands/invocation.ts";
import { FilterList, framed, listRows, Page, selectHint } from "../commands/tui/parts.ts";
import type { PastSearch } from "../core/core.ts";
import { remarksOn } from "./answer.ts";
import { excerptOf, matchesIn, renderExcerpt, stretchOf } from "./excerpts.ts";
import type { Hit } from "./finder.ts";
import type { Results } from "./past.ts";

const RESUME_KEY = "ctrl+r";
const EXCERPT_ROOM = 4000;
/** The columns that the cursor and the margins take. */
const ROW_MARGIN = 6;

/** Runs a search under a spinner. Gives undefined if the user cancels it. */
export async function withProgress(
	{ ui }: ExtensionContext,
	search: (progress: Pick<PastSearch, "signal" | "onProgress">) => Promise<Results>,
): Promise<Results | undefined> {
	let outcome: Promise<Results | undefined> | undefined;
	await ui.custom<void>((tui, theme, _keys, done) => {
		const withHint = (message: string): string => `${message}  ${selectHint("cancel", "cancel")}`;
		const loader = new CancellableLoader(
			tui,
			(text) => theme.fg("accent", text),
			(text) => theme.fg("muted", text),
			withHint("Searching past sessions"),
		);
		outcome = search({ signal: loader.signal, onProgress: (message) => loader.setMessage(withHint(message)) }).catch(
			(error) => (loader.aborted ? undefined : Promise.reject(error)),
		);
		const close = (): void => done();
		outcome.then(close, close);
		return loader;
	});
	return outcome;
}

function highlighted(text: string, terms: ReadonlySet<string>, theme: Theme): string {
	let [shown, done] = ["", 0];
	for (const { start, end } of matchesIn(text, terms).sort((a, b) => a.start - b.start)) {
		if (end <= done) continue;
		const from = Math.max(start, done);
		shown += text.slice(done, from) + theme.bold(theme.underline(text.slice(from, end)));
		done = end;
	}
	return shown + text.slice(done);
}

class Matches implements Component, Focusable {
	readonly capturesViewportInput = true;
	readonly #results: Results;
	readonly #tui: TUI;
	readonly #theme: Theme;
	readonly #done: (resume?: Hit) => void;
	readonly #list: FilterList;
	#page?: Page;

	constructor(results: Results, withFolder: boolean, tui: TUI, theme: Theme, done: (resume?: Hit) => void) {
		[this.#results, this.#tui, this.#theme, this.#done] = [results, tui, theme, done];
		this.#list = new FilterList(listRows(tui));
		this.#list.setItems(results.hits.map((hit, index) => ({ value: String(index), ...this.#row(hit, withFolder) })));
		this.#list.onSelect = () => this.#openExcerpt();
		this.#list.onCancel = () => done();
	}

	get focused(): boolean {
		return this.#list.focused;
	}

	set focused(focused: boolean) {
		this.#list.focused = focused;
	}

	get #selected(): Hit | undefined {
		return this.#results.hits[Number(this.#list.selected)];
	}

	#row({ file, focus, lines }: Hit, withFolder: boolean): { label: string; keywords: string } {
		const { terms } = this.#results;
		const lead = `${localTime(focus.at).slice(0, 10)} ${withFolder ? `${oneLine(basename(file.cwd))} ` : ""}${focus.who}: `;
		const text = oneLine(focus.text);
		// A Chinese or Japanese character takes two columns.
		const columns =
			(this.#tui.terminal.columns - lead.length - ROW_MARGIN) * (text.length / Math.max(visibleWidth(text), 1));
		const label = lead + highlighted(stretchOf(text, terms, Math.max(Math.floor(columns), 20)), terms, this.#theme);
		return { label, keywords: [lead, ...lines.map((line) => line.text)].join(" ") };
	}

	#openExcerpt(): void {
		const hit = this.#selected;
		if (!hit) return;
		const text = renderExcerpt(excerptOf(hit, this.#results, EXCERPT_ROOM), true);
		this.#page = new Page(highlighted(text, this.#results.terms, this.#theme));
	}

	handleInput(data: string): void {
		if (matchesKey(data, RESUME_KEY) && this.#selected) this.#done(this.#selected);
		else if (!this.#page) this.#list.handleInput(data);
		else if (this.#page.handleInput(data) === "closed") this.#page = undefined;
		this.#tui.requestRender();
	}

	render(width: number): string[] {
		const theme = this.#theme;
		const body = this.#page?.render(width, listRows(this.#tui) + 1, theme) ?? this.#list.render(width);
		const remarks = new Text(theme.fg("warning", remarksOn(this.#results).join(" ")), 1, 0).render(width);
		const moves = this.#page
			? [selectHint("cancel", "back")]
			: [selectHint("confirm", "excerpt"), selectHint("cancel", "close")];
		const hints = [...moves, rawKeyHint(RESUME_KEY.replace("ctrl+", "^"), "resume that session")].join("  ");
		const title = `Past sessions · ${count(this.#results.hits.length, "match", "matches")}`;
		return framed(theme, width, title, [...body, ...remarks], hints);
	}

	invalidate(): void {
		this.#page?.invalidate();
	}
}

export async function pickSession(
	call: Invocation,
	ctx: ExtensionCommandContext,
	results: Results,
): Promise<string | undefined> {
	const hit = await ctx.ui.custom<Hit | undefined>(
		(tui, theme, _keys, done) => new Matches(results, call.has("--all"), tui, theme, done),
	);
	if (!hit) return undefined;
	if (hit.file.session === call.session.id) return "That is this session. /tree goes to its earlier turns.";
	if (!existsSync(hit.file.path)) throw new Error(`${hit.file.path} has been deleted. Search again.`);
	await ctx.switchSession(hit.file.path);
	return undefined;
}
