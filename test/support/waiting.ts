import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { write } from "./sandbox.ts";

/** Gives a count of the reviewers that have looked for a slot, found none and begun to wait. Call it before Pi starts. */
export function watchWaiting(box) {
	const folder = join(box.home, "waiting");
	mkdirSync(folder);
	const spy = `const timers = require("node:timers/promises");
		const sleep = timers.setTimeout;
		if (process.env.PI_HINDSIGHT_REVIEWER) timers.setTimeout = (...args) => {
			require("node:fs").writeFileSync(${JSON.stringify(folder)} + "/" + process.pid, "");
			return sleep(...args);
		};`;
	box.env.NODE_OPTIONS += ` --require ${JSON.stringify(write(join(box.home, "spy.cjs"), spy))}`;
	return () => readdirSync(folder).length;
}
