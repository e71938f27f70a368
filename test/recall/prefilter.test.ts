import * as fc from "fast-check";
import { expect, test } from "vitest";
import { catalogOf, loadSet } from "../../bench/relevance-set.ts";
import { Catalog } from "../../src/recall/catalog.ts";
import { indexFor, indexOf } from "../../src/recall/entry-index.ts";
import { prefilterFor } from "../../src/text/prefilter.ts";
import { matchPrompt } from "../../src/text/relevance.ts";
import { terms } from "../../src/text/terms.ts";

const PIECES = [
	...["d", "sk", "us", "siz", "quer", "relat", "db", "k8s", "Api", "URL", "c", "42"],
	...["y", "e", "s", "ies", "ying", "ing", "ability", "ional", "ization", "ly"],
	...["_", "-", ".", "'", "’", "++", "#", "/", " ", "\n", "，"],
	...["é", "e\u0301", "ｄｂ", "ﬁ", "Деплой", "数据库", "消える", "サーバー", "ｻｰﾊﾞ", "배포"],
];

test("a prefilter loses no occurrence of its term, however that is spelled or joined", async () => {
	const text = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(""));
	await fc.assert(
		fc.property(text, (whole) => {
			const found = terms(whole);
			for (const term of found) {
				const only = (all) => all.filter((other) => other === term);
				expect(only(terms(prefilterFor(new Set([term]))(whole)))).toEqual(only(found));
			}
		}),
		{ seed: 20261225, numRuns: 5000 },
	);
});

test("a prefilter drops the other words", () => {
	const prefilter = prefilterFor(new Set(terms("database queries")));
	expect(prefilter("Keep each db query short, 先备份")).toBe("db query");
});

test("a first prompt gets from a part of the index what a later one gets from the whole", () => {
	const { lessons, prompts } = loadSet("backend");
	const catalog = catalogOf(lessons);
	const first = (prompt) => indexFor(new Catalog(catalog.store, catalog.project), prompt);
	expect([first("kafka").has("django"), indexOf(catalog).has("django")]).toEqual([false, true]);
	for (const { prompt } of prompts) {
		expect(matchPrompt(first(prompt), prompt)).toEqual(matchPrompt(indexOf(catalog), prompt));
	}
});
