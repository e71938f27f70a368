/** Lends a sandbox the person's own model, for the demo and the evaluation. */

import { copyFileSync, existsSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

export function useOwnModel(box, name) {
	const [provider, ...id] = name.split("/");
	if (id.length === 0) throw new Error(`Give the model as provider/id, not "${name}". See pi --list-models.`);
	const own = process.env.PI_CODING_AGENT_DIR ?? join(homedir(), ".pi", "agent");
	for (const file of ["models.json", "models-store.json"].filter((found) => existsSync(join(own, found)))) {
		copyFileSync(join(own, file), join(box.agentDir, file));
	}
	// Linked, not copied: a login that is refreshed here would otherwise leave the person's own copy invalid.
	if (existsSync(join(own, "auth.json"))) symlinkSync(join(own, "auth.json"), join(box.agentDir, "auth.json"));
	const keys = Object.entries(process.env).filter(([variable]) => !variable.startsWith("PI_"));
	box.env = { ...box.env, ...Object.fromEntries(keys), HOME: box.home };
	box.settings({ defaultProvider: provider, defaultModel: id.join("/") });
}
