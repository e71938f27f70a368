/**
 * Finds the extension behind a model. Pi does not tell which one registered a provider, so this reads the source of
 * the user's own extensions, never a project's. The reviewer checks the outcome before it sends anything.
 */

import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Api, Model } from "@earendil-works/pi-ai";
import { DefaultPackageManager, getAgentDir, parseArgs, SettingsManager } from "@earendil-works/pi-coding-agent";
import { realTarget } from "../../base/files.ts";
import { PACKAGE_ROOT } from "../../base/package.ts";
import { expandHome, pathWithin } from "../../base/paths.ts";
import { VIRTUAL_API } from "../launch.ts";

const MAX_FILES = 60;
const MAX_BYTES = 4 * 1024 * 1024;
const LOCAL_IMPORT = /(?:from|import\(?|require\()\s*["'](\.{1,2}\/[^"']+)["']/g;

function isSource(path: string): boolean {
	const stats = existsSync(path) ? statSync(path) : undefined;
	return Boolean(stats?.isFile() && stats.size < MAX_BYTES);
}

/** An extension's entry file and the files that it imports. */
function sourceOf(entry: string): string {
	const files = new Set([entry].filter(isSource));
	let source = "";
	for (const file of files) {
		const text = readFileSync(file, "utf8");
		source += text;
		for (const [, specifier = ""] of text.matchAll(LOCAL_IMPORT)) {
			const base = join(dirname(file), specifier);
			const path = [base, base.replace(/\.js$/, ".ts"), `${base}.ts`, `${base}.js`, join(base, "index.ts")].find(
				isSource,
			);
			if (path && files.size < MAX_FILES) files.add(path);
		}
	}
	return source;
}

async function userExtensions(cwd: string): Promise<string[]> {
	const agentDir = getAgentDir();
	const settingsManager = SettingsManager.create(cwd, agentDir, { projectTrusted: false });
	const packages = new DefaultPackageManager({ cwd, agentDir, settingsManager });
	const { extensions = [], noExtensions } = parseArgs(process.argv.slice(2));
	const local = extensions.map((path) => resolve(expandHome(path))).filter(existsSync);
	const installed = noExtensions ? [] : (await packages.resolve(async () => "skip")).extensions;
	const given = (await packages.resolveExtensionSources(local, { temporary: true })).extensions;
	return [...given, ...installed]
		.filter((found) => found.enabled && found.metadata.scope !== "project")
		.map((found) => found.path);
}

export async function providerExtensions(model: Model<Api>, cwd: string): Promise<string[]> {
	const isOurs = (path: string): boolean =>
		["src", "extensions"].some((folder) => pathWithin(join(PACKAGE_ROOT, folder), realTarget(path)) !== undefined);
	const providers = (await userExtensions(cwd))
		.filter((path) => !isOurs(path))
		.map((path) => ({ path, source: sourceOf(path) }))
		.filter(({ source }) => /\bregister(?:Provider|VirtualModel)\b/.test(source));
	const naming = providers.filter(({ source }) =>
		['"', "'", "`"].some((quote) => source.includes(quote + model.provider + quote)),
	);
	// A router may send the request to any provider, and an id may be computed.
	return (model.api === VIRTUAL_API || naming.length === 0 ? providers : naming).map(({ path }) => path);
}
