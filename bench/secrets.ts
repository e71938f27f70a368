/** How many secrets are masked, how many look-alikes are harmed, and what masking costs. `--misses` lists the rows. */

import { createMask } from "../src/base/secrets.ts";
import * as development from "./secrets/development.ts";
import * as heldOut from "./secrets/held-out.ts";
import * as moreShapes from "./secrets/more-shapes.ts";
import * as rarerShapes from "./secrets/rarer-shapes.ts";
import { score } from "./secrets/score.ts";

const MEGABYTE = 1_000_000;
const mask = createMask({});

for (const [name, table] of Object.entries({
	development,
	"more shapes": moreShapes,
	"rarer shapes": rarerShapes,
	"held out": heldOut,
})) {
	const { leaked, harmed } = score(table, mask);
	const { secrets, lookAlikes } = table;
	console.log(
		`${name}: ${secrets.length - leaked.length} of ${secrets.length} secrets masked, ${harmed.length} of ${lookAlikes.length} look-alikes harmed`,
	);
	if (process.argv.includes("--misses")) console.log({ leaked, harmed });
}

function milliseconds(piece, size) {
	const text = piece.repeat(Math.ceil(size / piece.length));
	const start = process.cpuUsage();
	mask(text);
	const { user, system } = process.cpuUsage(start);
	return Math.round((user + system) / 1000);
}

const REPEATED = {
	prose: "Run the tests with pnpm before you commit, and read the log if one fails.\n",
	"look-alikes": development.lookAlikes.join("\n"),
	spaces: " ",
	"one word": "a",
	"names without values": "password_",
	"names and spaces": `password${" ".repeat(50_000)}`,
	"nested assignments": "token=$",
	"open quotes": 'token="{',
	"token prefixes": "sk-eyJ-",
	"names in one long path": "key/",
	addresses: "://a:",
	commands: "mysql curl ",
	"open key blocks": ["-----BEGIN", "PRIVATE KEY-----"].join(" "),
};
console.log("\nCPU time in ms for 1 MB and for 4 MB of:");
for (const [name, piece] of Object.entries(REPEATED))
	console.log(`  ${name}: ${milliseconds(piece, MEGABYTE)} and ${milliseconds(piece, 4 * MEGABYTE)}`);
