import * as fc from "fast-check";
import { expect, test } from "vitest";
import { blocksOf } from "../../src/markdown/blocks.ts";
import { parseMarkdown } from "../../src/markdown/notes.ts";

const PAGE = [
	"# Rules",
	"<!-- kept",
	"- out -->  Said after it",
	"",
	"Before a release:",
	"2. Run the tests",
	"\t- all of them",
	"• Tag it",
	"3、发布",
	"```sh",
	"# not a heading",
	"```",
	"",
	"[link]: one",
	"[link]: two",
	"---",
	"    make release",
	"",
];

test.each(["\n", "\r\n", "\r"])("blocks have their kinds, lines and texts with the line end %j", (eol) => {
	expect(blocksOf(PAGE.join(eol)).map(({ kind, line, text }) => [kind, line, text.split(eol)])).toEqual([
		["heading", 1, ["# Rules"]],
		["comment", 2, ["<!-- kept", "- out -->"]],
		["paragraph", 3, ["Said after it"]],
		["paragraph", 5, ["Before a release:"]],
		["item", 6, ["2. Run the tests", "\t- all of them"]],
		["item", 8, ["• Tag it"]],
		["item", 9, ["3、发布"]],
		["code", 10, ["```sh", "# not a heading", "```"]],
		["paragraph", 14, ["[link]: one", "[link]: two"]],
		["code", 17, ["    make release"]],
	]);
});

test.each([
	["- Build:\n```\nmake\n```\n- Ship", ["- Build:\n```\nmake\n```", "- Ship"]],
	["\t- One\n\t- Two", ["\t- One", "\t- Two"]],
	["<details>\n- One\n- Two", ["<details>", "- One", "- Two"]],
	["> One\n> and more", ["> One\n> and more"]],
	["<!-- never closed\n\n- One", ["<!-- never closed", "- One"]],
	["- One\n  <!-- its own -->", ["- One\n  <!-- its own -->"]],
	[`${"- ".repeat(20_000)}deep`, [`${"- ".repeat(20_000)}deep`]],
])("the notes of text %#", (source, notes) => {
	expect(parseMarkdown(source).notes.map(({ text }) => text)).toEqual(notes);
});

test("every word of any text is in exactly one block, and headings and comments begin with their marks", () => {
	const starts = ["", " ", "  ", "    ", "\t", "\u00a0", "\u3000"];
	const marks = [
		"",
		"",
		"- ",
		"-",
		"* ",
		"1. ",
		"• ",
		"# ",
		"> ",
		"```",
		"---",
		"<!-- ",
		"--> ",
		"<div>",
		"[a]: ",
		"| ",
	];
	const line = fc.tuple(
		...[starts, marks, marks, ["", "word", "word  ", "word\u2028word"], ["\n", "\r\n", "\n\n"]].map((parts) =>
			fc.constantFrom(...parts),
		),
	);
	const check = (lines) => {
		const source = lines.flat().join("");
		const blocks = blocksOf(source);
		expect(blocks.flatMap(({ text }) => text.match(/word/g) ?? [])).toEqual(source.match(/word/g) ?? []);
		for (const { kind, text, start, end, line } of blocks) {
			expect([text, line]).toEqual([source.slice(start, end), source.slice(0, start).split("\n").length]);
			if (kind === "heading") expect(text).toMatch(/^\s*#[^\n]*$/);
			if (kind === "comment") expect(text).toMatch(/^\s*<!--.*-->$/s);
		}
	};
	fc.assert(fc.property(fc.array(line, { maxLength: 12 }), check), {
		seed: 1,
		numRuns: 1000,
	});
});
