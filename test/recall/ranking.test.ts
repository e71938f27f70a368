import { expect, test } from "vitest";
import { DEFAULTS } from "../../src/base/settings.ts";
import { DAY, timestamp } from "../../src/base/time.ts";
import { renderItems } from "../../src/recall/block.ts";
import { Catalog } from "../../src/recall/catalog.ts";
import { choose, search } from "../../src/recall/choose.ts";
import { answersTo } from "../../src/recall/failures.ts";
import { writeEntry } from "../../src/store/format.ts";
import { terms } from "../../src/text/terms.ts";
import { projectAt, tempStore } from "../support/fixtures.ts";
import { write } from "../support/sandbox.ts";

function fill(store, entries) {
	const texts = entries.map((entry, index) =>
		writeEntry(`hint_${index}`, { type: "workflow", confidence: 0.6, tags: [], detail: "", ...entry }),
	);
	write(store.path("MEMORY.md"), texts.join("\n\n"));
}

function catalogOf(entries, store = tempStore()) {
	fill(store, entries);
	return new Catalog(store, projectAt(store.folder));
}

const chosen = (catalog, prompt) =>
	choose(catalog, prompt, DEFAULTS).flatMap((choice) => (choice.leftOut ? [] : choice.item.id));
const RAMBLE =
	"We had a long week of planning, the designers want rounder corners, and support is buried in tickets. ".repeat(12);

test.each([
	["Squash migrations before merging", "I am migrating the table, squashed or not?"],
	["Call getUserProfile through the cache", "why is get_user_profile slow"],
	["Keep src/billing/invoiceTotals.ts free of floats", "look at invoiceTotals.ts"],
	["Build the C++ bindings with ninja", "the c++ bindings are broken"],
	["Take a database snapshot before touching the configuration", "change the db config"],
	["Restart the celerybeat scheduler after a deploy", "the celery scheduler is stuck"],
	["保存した値が消えるときはロックを使う", "値が消えてしまう"],
	["修改数据库表结构后要运行迁移", "帮我改一下数据库的表结构"],
	["テストの前に Redis を起動する", "Redis を使うテストを実行して"],
	["배포 전에 마이그레이션을 실행한다", "마이그레이션 배포해줘"],
	[
		"Rotate the webhook signing certificate with make certs",
		`${RAMBLE}Anyway. How do I rotate the webhook certificate?`,
	],
	[
		"Serialize BigInt ids as strings",
		"TypeError: Do not know how to serialize a BigInt\n    at stringify (/a/node_modules/express/lib/response.js:1:2)",
	],
])("a store of one finds %s, and is otherwise silent", (summary, prompt) => {
	const catalog = catalogOf([{ summary }]);
	expect([chosen(catalog, prompt), chosen(catalog, "fix the typo in the readme"), chosen(catalog, "ok")]).toEqual([
		["hint_0"],
		[],
		[],
	]);
});

test.each([
	["Use continuous collision detection on fast bodies", "continue where we left off"],
	["Siempre hacer copia antes de migrar", "quiero hacer siempre esto antes"],
])("everyday words do not find %s", (summary, prompt) => {
	expect(chosen(catalogOf([{ summary }]), prompt)).toEqual([]);
});

test("C, C++ and C# are different terms", () => {
	expect(terms("C++ and C#, not C")).toEqual(["c++", "c#"]);
});

test("one lesson is found among 10,000, and a change on disk keeps the other entries' objects", () => {
	const store = tempStore();
	const filler = Array.from({ length: 10_000 }, (_, number) => ({
		summary: `Restart service${number} after changing its config`,
	}));
	const catalog = catalogOf([...filler, { summary: "Rotate the webhook certificate" }], store);
	expect(chosen(catalog, "rotate the webhook certificate")).toEqual(["hint_10000"]);
	const [first] = catalog.entries();
	fill(store, [...filler, { summary: "Vacuum the ledger table" }]);
	expect([chosen(catalog, "rotate the webhook certificate"), chosen(catalog, "vacuum the ledger")]).toEqual([
		[],
		["hint_10000"],
	]);
	expect(catalog.entries()[0]).toBe(first);
});

test("equals rank by confidence and freshness, and the unfit are held back", () => {
	const summary = "Rotate the webhook certificate";
	const catalog = catalogOf([
		{ summary, confidence: 0.7, created: timestamp(Date.now() - 800 * DAY) },
		{ summary, confidence: 0.6 },
		{ summary, confidence: 0.9 },
		{ summary, confidence: 0.2 },
		{ summary, confidence: 0.9, files: ["gone.ts"] },
		{ summary, confidence: 0.9, project: "example.com/other" },
		{ summary, confidence: 0.9, status: "pending" },
	]);
	expect(chosen(catalog, "rotate the webhook certificate")).toEqual(["hint_2", "hint_1", "hint_0"]);
	expect(renderItems(catalog.entries().slice(0, 2))).toMatch(/hint_0\)\n {2}Not confirmed for 2y\.\n.*hint_1\)$/);
});

test("the most confident of many equals wins", () => {
	const equals = Array.from({ length: 40 }, (_, number) => ({
		summary: "Rotate the webhook certificate",
		confidence: number === 39 ? 0.9 : 0.1,
	}));
	expect(chosen(catalogOf(equals), "rotate the webhook certificate")).toEqual(["hint_39"]);
});

test("a search finds what a prompt would pass over", () => {
	const catalog = catalogOf([{ summary: "Keep the seed idempotent", detail: "Use upsert with fixed ids." }]);
	const query = "anything about upsert semantics in sqlite triggers";
	expect([chosen(catalog, query), search(catalog, query, 3).length, search(catalog, "kumquat", 3)]).toEqual([
		[],
		1,
		[],
	]);
});

test.each([
	[
		"src/a.ts(12,3): error TS2339: Property 'user' does not exist",
		"\x1b[31mlib/b.ts(99,1): error TS2339: Property 'user' does not exist\x1b[0m",
		true,
	],
	["container 3f2a9c81d7e0 is unhealthy after 30s", "Error: container 77b1e0aa42c9 is unhealthy after 12.5s", true],
	[
		"ModuleNotFoundError: No module named 'yaml'",
		"File \"/x/y.py\", line 3\nModuleNotFoundError: No module named 'yaml'",
		true,
	],
	["ModuleNotFoundError: No module named 'yaml'", "ModuleNotFoundError: No module named 'numpy'", false],
	["Cannot find module '@prisma/client'", "Error: Cannot find module './util.js'", false],
	["connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379", false],
	["connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:5432", true],
	["Command exited with code 1", "no such file\nCommand exited with code 1", false],
	["Error: build failed", "Error: build failed", false],
])("the error %s against %j: %s", (error, output, matches) => {
	expect(answersTo(output, [{ error }])).toHaveLength(matches ? 1 : 0);
});
