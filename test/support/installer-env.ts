import { execFileSync } from "node:child_process";
import { dirname } from "node:path";

/** npm keeps the machine's registry, certificates and cache, which the throwaway home lacks. */
export function installerEnv() {
	const kept = Object.entries(process.env).filter(([name]) => /proxy|cert|^npm_config_registry$/i.test(name));
	const config = (key) => execFileSync("npm", ["config", "get", key], { encoding: "utf8" }).trim();
	return {
		...Object.fromEntries(kept),
		PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
		// npm may run on another Node than the one that made the snapshot.
		NODE_OPTIONS: "",
		npm_config_userconfig: config("userconfig"),
		npm_config_cache: config("cache"),
		npm_config_prefer_offline: "true",
	};
}
