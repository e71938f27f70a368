/** Saves entries until it is killed, and prints the id of each once it is saved. */

import { writeSync } from "node:fs";
import { Store } from "../../src/store/store.ts";

const store = new Store(process.argv[2]);
const content = { type: "workflow", confidence: 0.6, tags: [], summary: "Written under fire", detail: "" };
for (;;) {
	const entry = await store.change({}, (draft) => draft.add("MEMORY.md", content));
	writeSync(1, `${entry.id}\n`);
}
