/** `/hindsight search --sessions` in the TUI: the progress, the list of matches, and an excerpt. */

import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { ExtensionCommandContext, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import { CancellableLoader, visibleWidth } from "@earendil-works/pi-tui";
import { count, oneLine } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import type { Invocation } from "../commands/invocation.ts";
import type { PastSearch } from "../core/core.ts";
import { type ListContext, type Row, showList } from "../tui/list-screen.ts";
import { selectHint } from "../tui/parts.ts";
import { remarksOn } from "./answer.ts";
import { excerptOf, matchesIn, renderExcerpt, stretchOf } from "./excerpts.ts";
import type { Hit } from "./finder.ts";
import type { Results } from "./past.ts";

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

function rowOf(hit: Hit, results: Results, withFolder: boolean, { theme, columns, close }: ListContext<Hit>): Row {
	const { file, focus, lines } = hit;
	const { terms } = results;
	const lead = `${localTime(focus.at).slice(0, 10)} ${withFolder ? `${oneLine(basename(file.cwd))} ` : ""}${focus.who}: `;
	const text = oneLine(focus.text);
	// A Chinese or Japanese character takes two columns.
	const room = (columns - lead.length - ROW_MARGIN) * (text.length / Math.max(visibleWidth(text), 1));
	return {
		value: String(results.hits.indexOf(hit)),
		label: lead + highlighted(stretchOf(text, terms, Math.max(Math.floor(room), 20)), terms, theme),
		keywords: [lead, ...lines.map((line) => line.text)].join(" "),
		page: () => highlighted(renderExcerpt(excerptOf(hit, results, EXCERPT_ROOM), true), terms, theme),
		keys: [{ key: "ctrl+r", name: "resume that session", run: () => close(hit) }],
	};
}

export async function pickSession(
	call: Invocation,
	ctx: ExtensionCommandContext,
	results: Results,
): Promise<string | undefined> {
	const hit = await showList<Hit>(ctx, (screen) => ({
		title: `Past sessions · ${count(results.hits.length, "match", "matches")}`,
		rows: results.hits.map((hit) => rowOf(hit, results, call.has("--all"), screen)),
		warning: remarksOn(results).join(" "),
		confirmName: "excerpt",
	}));
	if (!hit) return undefined;
	if (hit.file.session === call.session.id) return "That is this session. /tree goes to its earlier turns.";
	if (!existsSync(hit.file.path)) throw new Error(`${hit.file.path} has been deleted. Search again.`);
	await ctx.switchSession(hit.file.path);
	return undefined;
}
