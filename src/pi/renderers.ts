/** Our lines in the transcript: one quiet line each, which Pi's expand key opens. */

import type { AgentToolResult, ExtensionAPI, Theme } from "@earendil-works/pi-coding-agent";
import { type Component, Text, TruncatedText } from "@earendil-works/pi-tui";
import { oneLine, printable } from "../base/text.ts";
import { itemLines } from "../recall/block.ts";
import type { Marks } from "./marks.ts";
import { textOf } from "./transcript.ts";

export function registerRenderers(pi: ExtensionAPI): void {
	pi.registerEntryRenderer<Marks["hindsight-shown"]>("hindsight-shown", ({ data }, { expanded, keyText }, theme) => {
		const items = itemLines(data?.text ?? "");
		if (items.length === 0) return undefined;
		if (expanded) return new Text(theme.fg("dim", printable(data?.text ?? "")), 1, 0);
		const more = items.length > 1 ? ` +${items.length - 1}` : "";
		return new TruncatedText(
			theme.fg("dim", `↳ hindsight${more} (${keyText("app.tools.expand")}) ${oneLine(items[0] ?? "")}`),
			1,
			0,
		);
	});
	pi.registerEntryRenderer<Marks["hindsight-notice"]>(
		"hindsight-notice",
		({ data }, _options, theme) => new Text(theme.fg("muted", printable(data?.text ?? "")), 1, 0),
	);
}

export function renderCall(name: string, subject: unknown, theme: Theme): Component {
	return new TruncatedText(
		`${theme.fg("toolTitle", theme.bold(name))} ${theme.fg("accent", oneLine(String(subject ?? "")))}`,
	);
}

export function renderResult(
	result: AgentToolResult<unknown>,
	{ expanded }: { expanded: boolean },
	theme: Theme,
): Component {
	const text = printable(textOf(result.content));
	return new Text(theme.fg("toolOutput", expanded ? text : (text.split("\n")[0] ?? "")), 0, 0);
}
