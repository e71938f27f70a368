import { expect, test } from "vitest";
import { recallTool } from "../../src/tools/recall.ts";

const schemaOf = (tool) => JSON.parse(JSON.stringify(tool.parameters));
const noCore = () => expect.unreachable();

test("only a recall tool that can search past sessions offers their arguments", () => {
	expect(schemaOf(recallTool(noCore))).toEqual({
		type: "object",
		required: ["query"],
		properties: { query: { type: "string" }, maxResults: { type: "number" } },
	});
	const { properties } = schemaOf(recallTool(noCore, async () => undefined));
	expect(Object.keys(properties)).toEqual(["query", "maxResults", "scope", "when"]);
});
