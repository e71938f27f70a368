/** Our lines in the transcript: one quiet line each, which Pi's expand key opens. */

import type { ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Container, Text, TruncatedText } from "@earendil-works/pi-tui";
import { oneLine, printable } from "../base/strings.ts";
import type { Marks } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { isBlock, itemLines } from "../recall/block.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { textOf } from "../transcript/turns.ts";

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

/** These change nothing themselves. The calls in a `codemode` script are checked one by one. */
export const HARMLESS_TOOLS = ["read", "grep", "find", "ls", "codemode", "tool_search"];

/** What fits 80 columns, within the margins. */
const ONE_LINE = 78;

interface Frame {
	box: Box;
	call?: Component;
	result?: Component;
}

/**
 * Pi paints a blocked call red, as a failure. This draws Pi's usual frame itself, so that it can leave a held call out
 * altogether. Our own line stands in its place.
 */
function hidingHeldCalls(
	renderers: ToolRenderers | undefined,
	isHeld: (text: string) => boolean,
): ToolRenderers | undefined {
	const { renderShell, renderCall, renderResult } = renderers ?? {};
	if (!renderCall || !renderResult) return renderers;
	const frames = new WeakMap<object, Frame>();
	return {
		renderShell: "self",
		renderCall(args, theme, context) {
			const frame = frames.get(context.state) ?? { box: new Box(0, renderShell === "self" ? 0 : 1) };
			frames.set(context.state, frame);
			frame.call = renderCall(args, theme, { ...context, lastComponent: frame.call });
			frame.box.clear();
			frame.box.addChild(frame.call);
			if (renderShell === "self") return frame.box;
			const colour = context.isPartial ? "toolPendingBg" : context.isError ? "toolErrorBg" : "toolSuccessBg";
			frame.box.setBgFn((text) => theme.bg(colour, text));
			frame.box.setPaddingX(context.outputPad);
			return frame.box;
		},
		renderResult(result, options, theme, context) {
			const frame = frames.get(context.state);
			if (!frame) return renderResult(result, options, theme, context);
			if (context.isError && isHeld(textOf(result.content))) frame.box.clear();
			else {
				frame.result = renderResult(result, options, theme, { ...context, lastComponent: frame.result });
				frame.box.addChild(frame.result);
			}
			return new Container();
		},
	};
}

export function registerRenderers(session: Session, transcript: Transcript): void {
	const { pi } = session;
	const isHeld = (text: string): boolean => isBlock(text) && session.isBound && transcript.isOurBlock(text);
	pi.registerToolRenderer((name, next) => {
		return HARMLESS_TOOLS.includes(name) ? withoutBlocks(next()) : hidingHeldCalls(withoutBlocks(next()), isHeld);
	});
	pi.registerEntryRenderer<Marks["hindsight-shown"]>("hindsight-shown", ({ data }, { expanded, keyText }, theme) => {
		const items = itemLines(data?.text ?? "");
		if (items.length === 0) return undefined;
		if (expanded) return new Text(theme.fg("dim", printable(data?.text ?? "")), 1, 0);
		const call = data?.held ?? data?.overridden;
		const more = items.length > 1 ? ` +${items.length - 1}` : "";
		const line = `↳ hindsight${more} (${keyText("app.tools.expand")}) ${oneLine(items[0] ?? "")}`;
		if (!call) return new TruncatedText(theme.fg("dim", line), 1, 0);
		// These wrap, since a cut would fall on the rule, which is the part that the user needs.
		const rules = items.map((item) => oneLine(item).replace(/^\S+ /, "")).join("; ");
		const lead = `↳ hindsight ${data?.held ? "held" : "overridden by"} ${oneLine(call)}:`;
		const colour = data?.held ? "muted" : "warning";
		if (lead.length + rules.length < ONE_LINE) return new Text(theme.fg(colour, `${lead} ${rules}`), 1, 0);
		const lines = new Container();
		lines.addChild(new Text(theme.fg(colour, lead), 1, 0));
		lines.addChild(new Text(theme.fg(colour, rules), 3, 0));
		return lines;
	});
	pi.registerEntryRenderer<Marks["hindsight-notice"]>(
		"hindsight-notice",
		({ data }, _options, theme) => new Text(theme.fg("muted", printable(data?.text ?? "")), 1, 0),
	);
}
