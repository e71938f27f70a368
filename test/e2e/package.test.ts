import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { warmTest as test } from "../support/fixtures.ts";
import { PACKAGE, until } from "../support/sandbox.ts";
import { HAS_TMUX, Terminal } from "../support/terminal.ts";

test.for([{ extensions: ["+extensions/hindsight/index.ts"] }, { prompts: ["!other.md"] }])(
	"the package filter %j makes no commands of our texts for models",
	async (filter, { box }) => {
		box.settings({ packages: [{ source: PACKAGE, ...filter }] });
		const data = await (await box.rpc()).send({ type: "get_commands" });
		expect(data.commands.map(({ name }) => name)).toContain("hindsight");
		expect(data.commands.filter(({ source }) => source === "prompt")).toEqual([]);
	},
);

test.runIf(HAS_TMUX)("after an update Pi shows what the new version brings", async ({ box }) => {
	const settings = join(box.agentDir, "settings.json");
	await new Terminal(box, 80, 80).shows(/hindsight/);
	const seen = () => JSON.parse(readFileSync(settings, "utf8")).extensionChangelogVersions;
	const [key] = Object.keys(await until(seen));
	box.settings({ extensionChangelogVersions: { [key]: "1.0.0" } });
	const screen = await new Terminal(box, 80, 80).shows(/Extension Updates.*When you update/s);
	expect(screen).not.toContain("checks stop a forbidden command");
});
