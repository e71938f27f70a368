/** Our lines in the transcript: one quiet line each, which Pi's expand key opens. */

import type { ToolRenderers } from "@earendil-works/pi-coding-agent";
import { Box, type Component, Container, Text, TruncatedText, visibleWidth } from "@earendil-works/pi-tui";
import { cached } from "../base/objects.ts";
import { oneLine, printable } from "../base/strings.ts";
import type { Marks } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { isBlock, lessonsIn } from "../recall/block.ts";
import type { Transcript } from "../transcript/transcript.ts";
import { READING_TOOLS, textOf } from "../transcript/turns.ts";
import { plainLine } from "../tui/parts.ts";

const COLLAPSED_LINES = 10;

type IsHeld = (text: string) => boolean;

/** Our blocks are written for the model, so a result is drawn without them. */
function withoutBlocks(renderers: ToolRenderers | undefined, isHeld: IsHeld): ToolRenderers | undefined {
	if (!renderers) return undefined;
	const { renderShell, renderCall, renderResult } = renderers;
	return {
		renderShell,
		renderCall,
		renderResult(result, options, theme, context) {
			const content = result.content.filter((part, at) => part.type !== "text" || !(at ? isBlock : isHeld)(part.text));
			const hasBlock = content.length < result.content.length;
			if (hasBlock && content.length === 0) return new Container();
			if (renderResult) return renderResult({ ...result, content }, options, theme, context);
			// Throwing is Pi's way to ask for its own drawing of a result.
			if (!hasBlock) throw new Error("The tool has no renderer.");
			const lines = printable(textOf(content)).split("\n");
			return new Text(theme.fg("toolOutput", lines.slice(options.expanded ? 0 : -COLLAPSED_LINES).join("\n")), 0, 0);
		},
	};
}

/** These change nothing themselves. The calls in a `codemode` script are checked one by one. */
export const HARMLESS_TOOLS = [...READING_TOOLS, "codemode", "tool_search"];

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
function hidingHeldCalls(renderers: ToolRenderers | undefined, isHeld: IsHeld): ToolRenderers | undefined {
	const { renderShell, renderCall, renderResult } = renderers ?? {};
	if (!renderCall || !renderResult) return renderers;
	const frames = new WeakMap<object, Frame>();
	return {
		renderShell: "self",
		renderCall(args, theme, context) {
			const frame = cached(frames, context.state, () => ({ box: new Box(0, renderShell === "self" ? 0 : 1) }));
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
		const own = next();
		const clean = withoutBlocks(own, isHeld);
		return HARMLESS_TOOLS.includes(name) || !own?.renderResult ? clean : hidingHeldCalls(clean, isHeld);
	});
	pi.registerEntryRenderer<Marks["hindsight-shown"]>("hindsight-shown", ({ data }, { expanded, keyText }, theme) => {
		const lessons = lessonsIn(data?.text ?? "");
		if (lessons.length === 0) return undefined;
		const items = lessons.map(({ id, summary, detail }) =>
			expanded ? `${plainLine(summary)} (${id})${printable(detail)}` : plainLine(summary),
		);
		const call = data?.held ?? data?.overridden;
		const more = items.length > 1 ? ` +${items.length - 1}` : "";
		const line = `↳ hindsight${more} (${keyText("app.tools.expand")}) ${items[0]}`;
		if (!call && !expanded) return new TruncatedText(theme.fg("dim", line), 1, 0);
		// These wrap, since a cut would fall on the rule, which is the part that the user needs.
		const rules = items.join(expanded ? "\n" : "; ");
		const lead = call ? `↳ hindsight ${data?.held ? "held" : "overridden by"} ${oneLine(call)}:` : "↳ hindsight";
		const colour = data?.overridden ? "warning" : "muted";
		if (!expanded && visibleWidth(lead + rules) < ONE_LINE) return new Text(theme.fg(colour, `${lead} ${rules}`), 1, 0);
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
