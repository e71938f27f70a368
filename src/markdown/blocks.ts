/** The top-level blocks of a Markdown text with their places in it, so that an edit touches nothing else. */

import { Marked, type Token } from "@earendil-works/pi-tui";
import { BULLET, LINE } from "./lines.ts";

export interface Block {
	/** An item holds all that is nested in it. Quotes, tables and HTML other than comments count as paragraphs. */
	kind: "heading" | "item" | "paragraph" | "code" | "comment";
	/** Always `source.slice(start, end)`, with no line end at its end. */
	text: string;
	start: number;
	end: number;
	/** The number of its first line, from 1. */
	line: number;
}

const KINDS: Record<string, Block["kind"]> = {
	heading: "heading",
	list_item: "item",
	code: "code",
	html: "comment",
};

const none = (): undefined => undefined;

/** In notes, `---` below a line parts it from the next, and makes no heading of it. Tags hide nothing that follows. */
const { Lexer, defaults } = new Marked({
	gfm: false,
	tokenizer: {
		lheading: none,
		def: none,
		blockquote: none,
		html(source) {
			const raw = /^ {0,3}<!--.*?-->[ \t]*/s.exec(source)?.[0];
			return raw ? { type: "html", raw, text: raw, block: true, pre: false } : undefined;
		},
	},
});

/** Marked calls `blockTokens` for the inside of each item. We need none of it, and deep nesting would take minutes. */
class ShallowLexer extends Lexer {
	topLevel(text: string): Token[] {
		return super.blockTokens(text);
	}

	override blockTokens(): ReturnType<Marked["lexer"]> {
		// Marked counts on this call to come back to the top level.
		this.state.top = true;
		return Object.assign([], { links: {} });
	}
}

/** The line as Marked gets it. People write bullets and rules in more ways than CommonMark has. */
function standardized(line: string): string {
	if (/^\s*([-*_=])(?:\s*\1){2,}\s*$/.test(line)) return line.replace(/\S.*/, "---");
	return line.replace(/^(\s*)(?:(?:[-*+•]|\d+[.)])\s+|\d+、)/, "$1- ");
}

function tokensOf(text: string): Token[] {
	return new ShallowLexer(defaults).topLevel(text).flatMap((token): Token[] => {
		if (token.type === "list") return token.items;
		const isIndentedList = token.type === "code" && token.codeBlockStyle === "indented" && BULLET.test(token.text);
		return isIndentedList ? tokensOf(token.text) : [token];
	});
}

/** Marked gives no positions and evens out line ends and spaces, so each token is placed by counting its written lines. */
export function blocksOf(source: string): Block[] {
	const lines = Array.from(source.matchAll(LINE), ({ 1: text = "", index: start }, at) => ({
		text,
		start,
		line: at + 1,
	}));
	const written = lines.filter(({ text }) => text.trim()).reverse();
	return tokensOf(lines.map(({ text }) => (text.trim() ? standardized(text) : "")).join("\n")).flatMap((token) => {
		const length = token.raw.split("\n").filter((line) => line.trim()).length;
		const own = written.splice(written.length - length);
		const [first, last] = [own.at(-1), own[0]];
		if (!first || !last || token.type === "hr") return [];
		const kind = KINDS[token.type] ?? "paragraph";
		const end = last.start + (kind === "comment" ? last.text.indexOf("-->") + 3 : last.text.length);
		const rest = last.text.slice(end - last.start).trimStart();
		if (rest) written.push({ text: rest, start: last.start + last.text.length - rest.length, line: last.line });
		return { kind, text: source.slice(first.start, end), start: first.start, end, line: first.line };
	});
}
