import { expect, test } from "vitest";
import {
	lessonId,
	list,
	oneOf,
	oneOfOrNone,
	optional,
	readArguments,
	text,
	texts,
	verbatim,
} from "../../src/tools/parameters.ts";

const SCOPES = ["lessons", "all-projects"];

test.for([
	["a list as text", text(), ["a", "b"], "a, b"],
	["a check as an object", text(), { run: ["npm"] }, '{"run":["npm"]}'],
	["a missing text", text(), undefined, ""],
	["a blank", optional(text()), "N/A", undefined],
	["an empty object", optional(text()), {}, undefined],
	["a note that says None", optional(verbatim()), "None", "None"],
	["a note that is left out", optional(verbatim()), null, undefined],
	["text as a list", list(), '["a", "b"]', ["a", "b"]],
	["a step with a comma", texts(), "echo a, b", ["echo a, b"]],
	["a copied line", lessonId(), "[60%] Use pnpm (hint_abc)", "hint_abc"],
	["another ending", oneOf(["helped"], { letters: 4 }), "Helpful", "helped"],
	["an unknown word, for Pi to refuse", oneOf(["read", "add"]), "remove", "remove"],
	["an underscore", oneOfOrNone(SCOPES, { letters: 5 }), "all_projects", "all-projects"],
	["a word that must not widen a search", oneOfOrNone(SCOPES, { letters: 5 }), "all", undefined],
])("reads %s", ([, parameter, value, expected]) => {
	expect(readArguments({ value: parameter }, { value }).value).toEqual(expected);
});

test("a parameter is found in any spelling or by an alias, and an unknown one is dropped", () => {
	const table = { maxResults: text(), summary: { ...text(), aliases: ["title"] } };
	const given = { max_results: 3, summary: "", Title: "Use pnpm", other: 1 };
	expect(readArguments(table, given)).toEqual({ maxResults: "3", summary: "Use pnpm" });
});
