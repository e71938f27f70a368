/** The embedding runtime is far larger than we are and has native code, so it is installed only when asked for. */

import { execFile } from "node:child_process";
import { existsSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe } from "../base/errors.ts";
import { replaceFile } from "../base/files.ts";
import { clipMiddle } from "../base/strings.ts";
import type { Store } from "../store/store.ts";

export const RUNTIME = { name: "@huggingface/transformers", version: "4.3.2", megabytes: 480 };
const INSTALL_TIMEOUT_MS = 15 * 60_000;

/** The systems for which the runtime's native code is built. An Intel Mac is not among them. */
const BUILDS = ["darwin arm64", "linux arm64", "linux x64", "win32 arm64", "win32 x64"];

export function requireRuntimeBuild(): void {
	const system = `${process.platform} ${process.arch}`;
	if (BUILDS.includes(system)) return;
	throw new Error(
		`The embedding runtime has no build for ${system === "darwin x64" ? "Intel Macs" : system}, so nothing was downloaded. Use a server such as Ollama instead: /hindsight semantic on <address> <model>`,
	);
}

export function runtimeFolder(store: Store): string {
	return store.statePath("semantic");
}

/** Written last, so that an install that was cut short does not count. */
function receipt(folder: string): string {
	return join(folder, "node_modules", `.installed-${RUNTIME.version}`);
}

export function isRuntimeInstalled(folder: string): boolean {
	return existsSync(receipt(folder));
}

export async function installRuntime(folder: string): Promise<void> {
	replaceFile(
		join(folder, "package.json"),
		JSON.stringify({ private: true, dependencies: { [RUNTIME.name]: RUNTIME.version } }),
	);
	rmSync(join(folder, "node_modules"), { recursive: true, force: true });
	const env = { ...process.env, PATH: [dirname(process.execPath), process.env.PATH].join(delimiter) };
	// The packages carry their binaries. Their install scripts would only fetch support for GPUs.
	const args = ["install", "--ignore-scripts", "--no-audit", "--no-fund"];
	try {
		await promisify(execFile)("npm", args, {
			cwd: folder,
			env,
			shell: process.platform === "win32",
			timeout: INSTALL_TIMEOUT_MS,
		});
	} catch (error) {
		throw new Error(
			`npm could not install ${RUNTIME.name}: ${clipMiddle(describe(error), 600)}\nCheck npm and the network.`,
			{ cause: error },
		);
	}
	replaceFile(receipt(folder), "");
}
