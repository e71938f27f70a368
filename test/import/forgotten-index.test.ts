import * as fc from "fast-check";
import { expect, test } from "vitest";
import { indexForgotten } from "../../src/import/forgotten-index.ts";
import { forgottenLike } from "../../src/learn/forgotten.ts";
import { fingerprint, purgeHash } from "../../src/learn/purge-hash.ts";

const WORDS = ["the", "never", "pnpm", "prisma", "schema", "deploy", "redis", "lockfile", "Docker", "3000", "推送"];
const summaries = fc.array(fc.constantFrom(...WORDS), { minLength: 1, maxLength: 7 }).map((words) => words.join(" "));
const forgottenLessons = fc.oneof(
	summaries.map((summary) => ({ summary })),
	...[purgeHash, fingerprint].map((hashOf) => summaries.map((text) => ({ summary: "(purged)", hash: hashOf(text) }))),
);

test("the index keeps every forgotten lesson that a summary says again", async () => {
	let matches = 0;
	const property = fc.property(fc.array(forgottenLessons, { minLength: 10 }), summaries, (forgotten, summary) => {
		const candidates = indexForgotten(forgotten)(summary);
		for (const entry of forgotten.filter((lesson) => forgottenLike(summary, [lesson]))) {
			expect(candidates).toContain(entry);
			matches++;
		}
	});
	await fc.assert(property, { seed: 15, numRuns: 200 });
	expect(matches).toBeGreaterThan(50);
});
