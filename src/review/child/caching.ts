/** Lets a provider cache what the next review will send again, and nothing else. */

import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { textOf } from "../../transcript/turns.ts";

interface Part {
	text?: string;
	cache_control?: unknown;
	cachePoint?: unknown;
}

export function registerCaching(pi: ExtensionAPI, stableBlocks: () => string[]): void {
	// A cache is reused up to the end of a block, so the stable part of the digest goes in blocks of its own.
	pi.on("context", ({ messages }) => {
		const [digest, ...later] = messages.filter((message) => message.role !== "custom");
		const blocks = stableBlocks();
		if (digest?.role !== "user" || blocks.length === 0) return { messages: digest ? [digest, ...later] : [] };
		const texts = [...blocks, textOf(digest.content).slice(blocks.join("").length)];
		return { messages: [{ ...digest, content: texts.map((text) => ({ type: "text" as const, text })) }, ...later] };
	});

	// Pi puts the breakpoint at the very end. Writing to the cache costs extra, and that end never recurs.
	pi.on("before_provider_request", ({ payload }) => {
		// For some models an empty system message follows, which carries the thinking effort.
		const { messages } = payload as { messages?: { role?: string; content?: unknown }[] };
		const content = messages?.findLast(({ role }) => role !== "system")?.content;
		const parts: Part[] = Array.isArray(content) ? content : [];
		const [before, last] = [parts.at(-2), parts.at(-1)];
		if (last?.cachePoint && before?.text !== undefined) {
			// On Bedrock the breakpoint is a part of its own.
			parts.pop();
			if (parts.length > 1) parts.splice(-1, 0, last);
		} else if (last?.cache_control && last.text !== undefined) {
			if (before) before.cache_control = last.cache_control;
			delete last.cache_control;
		}
		return payload;
	});
}
