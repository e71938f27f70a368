import { test } from "../support/fixtures.ts";
import { installAndLearn } from "../support/installing.ts";
import { ROOT } from "../support/sandbox.ts";

test("from the checkout, which runs the source", async ({ box }) => {
	await installAndLearn(box, ROOT);
});
