/** Lends a sandbox the person's own model, for the demo, the evaluation and replays. */

import { copyFileSync, existsSync, readFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { parse } from "jsonc-parser";

/** Makes the model available beside the scripted one, and gives it as our settings name it. */
export function lendOwnModel(box, name) {
	const [provider, ...id] = name.split("/");
	if (id.length === 0) throw new Error(`Give the model as provider/id, not "${name}". See pi --list-models.`);
	const own = process.env.PI_CODING_AGENT_DIR ?? join(homedir(), ".pi", "agent");
	for (const file of ["models.json", "models-store.json"].filter((found) => existsSync(join(own, found)))) {
		copyFileSync(join(own, file), join(box.agentDir, file));
	}
	const { providers } = parse(readFileSync(join(box.agentDir, "models.json"), "utf8")) ?? {};
	box.providers({ scripted: box.provider(), ...providers });
	// Linked, not copied: a login that is refreshed here would otherwise leave the person's own copy invalid.
	if (existsSync(join(own, "auth.json"))) symlinkSync(join(own, "auth.json"), join(box.agentDir, "auth.json"));
	const keys = Object.entries(process.env).filter(([variable]) => !variable.startsWith("PI_"));
	box.env = { ...box.env, ...Object.fromEntries(keys), HOME: box.home };
	return { provider, model: id.join("/") };
}

export function useOwnModel(box, name) {
	const { provider, model } = lendOwnModel(box, name);
	box.settings({ defaultProvider: provider, defaultModel: model });
}
