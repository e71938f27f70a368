/** Our lines in the transcript: one quiet line each, which Pi's expand key opens. */

import type { ExtensionAPI, ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Text, TruncatedText } from "@earendil-works/pi-tui";
import { oneLine, printable } from "../base/strings.ts";
import type { Marks } from "../core/marks.ts";
import { isBlock, itemLines } from "../recall/block.ts";
import { OWN_TOOLS } from "../transcript/turns.ts";

/** A collapsed result shows its last lines, where the block that we append would push the error out of sight. */
function withoutBlocks(renderers: ToolRenderers | undefined): ToolRenderers | undefined {
	const { renderShell, renderCall, renderResult } = renderers ?? {};
	if (!renderResult) return renderers;
	return {
		renderShell,
		renderCall,
		renderResult(result, options, ...rest) {
			const own = result.content.filter((part, at) => at === 0 || part.type !== "text" || !isBlock(part.text));
			return renderResult(options.expanded ? result : { ...result, content: own }, options, ...rest);
		},
	};
}

export function registerRenderers(pi: ExtensionAPI): void {
	pi.registerToolRenderer((name, next) => (OWN_TOOLS.includes(name) ? next() : withoutBlocks(next())));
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
