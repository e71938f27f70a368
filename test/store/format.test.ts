import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { decodeLegacy } from "../../src/base/legacy-encodings.ts";
import { applyEdits, readBlocks } from "../../src/store/document.ts";
import { patchEntry, writeEntry } from "../../src/store/format.ts";
import { tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

const SEEDED = { seed: 20261225, numRuns: 400 };
const THREE = [
	{
		id: "hint_one",
		type: "workflow",
		confidence: 0.8,
		tags: ["prisma", "codegen"],
		summary: "Run prisma generate after editing schema.prisma",
		detail: "",
	},
	{
		id: "hint_two",
		type: "common-error",
		confidence: 0.7,
		tags: ["docker", "ports"],
		summary: expect.stringMatching(/café tests$/),
		detail: "",
	},
	{
		id: "hint_three",
		type: "anti-pattern",
		confidence: 0.6,
		tags: ["git"],
		summary: "不要在 main 分支上强制推送",
		detail: "",
	},
];
const NEW = { type: "workflow", confidence: 0.6, tags: [], summary: "A new one", detail: "" };
const sample = (name) => readFileSync(new URL(`../samples/stores/${name}.md`, import.meta.url));
const clean = sample("clean").toString();
const entriesOf = (text) => readBlocks(text, "MEMORY.md").map((block) => block.entry);

function storeWith(content) {
	const store = tempStore();
	write(store.path("MEMORY.md"), content);
	return store;
}

const SPELLINGS = {
	...Object.fromEntries(["clean", "windows", "titled", "typed", "legacy"].map((name) => [name, sample(name)])),
	"UTF-16LE": Buffer.from(`\uFEFF${clean}`, "utf16le"),
	"UTF-16BE": Buffer.from(`\uFEFF${clean}`, "utf16le").swap16(),
	"CR line ends": clean.replaceAll("\n", "\r"),
	"mixed line ends": clean.replaceAll("agent\n", "agent\r\n"),
	"trailing spaces": clean.replaceAll("\n", " \t\n").replaceAll(" \t\n \t\n", " \t\n\n"),
	"double spacing": clean.replaceAll("\n", "\n\n"),
	"front matter": clean.replace(/^(§.*)/gm, "$1\n---"),
	"headings between entries": clean.replace("§ hint_two", "## Docker\n\n<!-- mine -->\n\n§ hint_two"),
	"quotes and comments": clean.replace("0.8", '"0.8"').replace("0.7", "0.7 # unsure").replace("[git]", "['git']"),
	"full-width colons and no-break spaces": clean.replaceAll("type: ", "type：").replaceAll("§ ", "§\u00a0"),
};

describe.each(Object.entries(SPELLINGS))("%s", (name, content) => {
	test("holds the three entries", () => {
		const store = storeWith(content);
		expect(store.entries("MEMORY.md")).toMatchObject(THREE);
		expect(store.problems()).toEqual([]);
	});

	test("a new entry only adds bytes, and a change only touches its line", async () => {
		const store = storeWith(content);
		const bytes = () => readFileSync(store.path("MEMORY.md"));
		await store.change({}, (draft) => draft.add("MEMORY.md", NEW));
		expect(bytes().subarray(0, Buffer.byteLength(content))).toEqual(Buffer.from(content));
		const text = () => new TextDecoder(name.startsWith("UTF-16") ? name : "utf-8", { ignoreBOM: true }).decode(bytes());
		const before = text();
		await store.change({}, (draft) => draft.patch(store.entries("MEMORY.md")[2], { confidence: 0.9 }));
		expect(text()).toBe(before.replace(/confidence: 0\.6[ \t]*/, "confidence: 0.9"));
	});
});

test("a legacy source is read as text, and new lines in a CRLF file end in CRLF", async () => {
	expect(storeWith(sample("legacy")).entries("MEMORY.md")[0].source).toBe("Fixed: the #2 build [again]");
	const store = storeWith(sample("windows"));
	await store.change({}, (draft) => draft.add("MEMORY.md", NEW));
	expect(readFileSync(store.path("MEMORY.md"), "utf8")).not.toMatch(/(?<!\r)\n/);
});

test("a bare entry gets an id that outlives other changes and its own", async () => {
	const store = storeWith(sample("bare"));
	const bare = store.entries("MEMORY.md")[3];
	expect(bare).toMatchObject({ id: expect.stringMatching(/^hint_/), summary: "Ask before adding a dependency" });
	await store.change({}, (draft) => draft.remove(store.entries("MEMORY.md")[0]));
	expect(storeWith(readFileSync(store.path("MEMORY.md"))).entries("MEMORY.md")[2].id).toBe(bare.id);
	await store.change({}, (draft) => draft.patch(bare, { summary: "Ask first", pinned: true }));
	expect(store.entries("MEMORY.md")[2]).toMatchObject({ id: bare.id, summary: "Ask first", pinned: true });
});

test("damaged values give usable entries and one notice with the file, lines and values", () => {
	const store = storeWith(sample("damaged"));
	expect(store.entries("MEMORY.md")).toHaveLength(3);
	expect(store.problems()).toEqual([
		expect.stringMatching(/MEMORY\.md:\n.*line 12: confidence "high".*\n.*line 20: type "gotcha"/),
	]);
});

test("a copied id, an oversized entry and a file with no § are reported", () => {
	const copied = storeWith("§ hint_a\n---\nOne\n\n§ hint_a\n---\nTwo\n");
	expect(new Set(copied.entries("MEMORY.md").map((entry) => entry.id)).size).toBe(2);
	expect(copied.problems()[0]).toContain("line 5: the id hint_a is used twice");
	expect(storeWith(`§\n${"long ".repeat(3000)}`).problems()[0]).toContain("over 8 KB");
	expect(storeWith("- Use pnpm\n- Lint first\n").problems()[0]).toContain("no line that starts with §");
});

describe("properties", () => {
	const awkward = [
		"§",
		"§ hint_x",
		" §",
		"\\§",
		"\\",
		"---",
		"```",
		"<<<<<<< a",
		"=======",
		"# title",
		"<!-- c -->",
		"type: x",
		"a: b #c",
		"'",
		'"',
		"[",
		"- x",
		"*a",
		"null",
		"",
		" ",
		"中文",
		"👩‍👩‍👧",
	];
	const line = fc.oneof(fc.constantFrom(...awkward), fc.string({ unit: "grapheme" }), fc.string());
	const phrase = line.map((text) => text.trim()).filter(Boolean);
	const content = fc.record({
		type: fc.constant("workflow"),
		confidence: fc.integer({ min: 0, max: 100 }).map((value) => value / 100),
		tags: fc.array(phrase, { maxLength: 3 }),
		when: phrase,
		summary: phrase,
		detail: fc.array(line).map((lines) =>
			lines
				.join("\n")
				.replace(/^\s*\n/, "")
				.trimEnd(),
		),
	});
	const fileOf = (contents) =>
		applyEdits(
			"# Mine\n",
			[],
			contents.map((one, index) => ({ id: `hint_${index}`, text: writeEntry(`hint_${index}`, one) })),
		);

	test("any text is one entry after a round trip, under a header that is YAML", async () => {
		await fc.assert(
			fc.property(fc.array(content, { minLength: 1, maxLength: 4 }), (contents) => {
				const entries = entriesOf(fileOf(contents));
				expect(entries).toMatchObject(contents.map((one) => ({ ...one })));
				expect(fileOf(contents)).not.toMatch(/^<{7}/m);
				const header = entries[0].text.slice(entries[0].text.indexOf("\n"), entries[0].text.indexOf("\n---"));
				expect(parse(header)).toMatchObject({ when: contents[0].when, tags: contents[0].tags });
			}),
			SEEDED,
		);
	});

	test("a patch keeps the rest, and a removed entry goes back to the byte", async () => {
		await fc.assert(
			fc.property(fc.array(content, { minLength: 2, maxLength: 4 }), fc.nat(), phrase, (contents, pick, when) => {
				const source = fileOf(contents);
				const at = pick % contents.length;
				const entry = entriesOf(source)[at];
				expect(entriesOf(patchEntry(entry, { when }))).toMatchObject([{ ...contents[at], when }]);
				const without = applyEdits(source, readBlocks(source, "MEMORY.md"), [{ id: entry.id, text: null }]);
				const back = { id: entry.id, text: entry.text, above: `hint_${at + 1}` };
				expect(applyEdits(without, readBlocks(without, "MEMORY.md"), [back])).toBe(source);
			}),
			SEEDED,
		);
	});

	test("random bytes and lines never crash the reader", async () => {
		const keyed = fc
			.tuple(fc.constantFrom("", "  ", "tags: ", "when: ", "project: ", "created: ", "confidence: "), line)
			.map((parts) => parts.join(""));
		const bytes = fc.oneof(
			fc.uint8Array({ maxLength: 300 }),
			fc.array(fc.oneof(keyed, line), { maxLength: 30 }).map((lines) => `§\n${lines.join("\n")}`),
		);
		await fc.assert(
			fc.property(bytes, (data) => {
				const text = decodeLegacy(Buffer.from(data))?.text ?? Buffer.from(data).toString();
				for (const { entry, start, end } of readBlocks(text, "MEMORY.md"))
					expect(text.slice(start, end)).toBe(entry.text);
			}),
			{ ...SEEDED, numRuns: 1500 },
		);
	});
});
