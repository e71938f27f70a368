/**
 * Pi's entry point. An install runs the bundle, which Node loads from its compile cache, several times faster than Pi's
 * loader can load the source. A developer's checkout runs the source, so that an edit needs no build.
 */

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import * as piCodingAgent from "@earendil-works/pi-coding-agent";
import * as piTui from "@earendil-works/pi-tui";
import * as typebox from "typebox";

type Extension = typeof import("./extension.ts");

/** Only this file passes through Pi's loader. Left to Node, the bundle would find no Pi, or a second one. */
const FROM_PI: Record<string, unknown> = {
	"@earendil-works/pi-coding-agent": piCodingAgent,
	"@earendil-works/pi-tui": piTui,
	typebox,
};

function loadBundle(): Extension {
	const load = createRequire(import.meta.url);
	const path = load.resolve("../dist/extension.cjs");
	// So that /reload takes up an update.
	delete load.cache[path];
	return load(path)((name: string) => FROM_PI[name] ?? load(name));
}

/** Older versions lack hooks and fields that we rely on, and fail in ways that would not point to the cause. */
const OLDEST_PI = "1.8.0";

function standAside(pi: piCodingAgent.ExtensionAPI): void {
	const text = `hindsight: it needs Pi ${OLDEST_PI} or later, and this is ${piCodingAgent.VERSION}, so it does nothing. Run pi update.`;
	const tell = async (_: unknown, ctx: piCodingAgent.ExtensionContext): Promise<void> => {
		if (ctx.hasUI) ctx.ui.notify(text, "warning");
		else console.error(text);
	};
	pi.on("session_start", tell);
	// Without these, the commands would be sent to the model as prompts.
	for (const name of ["hindsight", "forget"])
		pi.registerCommand(name, { description: "Needs a newer Pi", handler: tell });
}

export default async function (pi: piCodingAgent.ExtensionAPI): Promise<void> {
	if (String(piCodingAgent.VERSION).localeCompare(OLDEST_PI, "en", { numeric: true }) < 0) return standAside(pi);
	const has = (path: string): boolean => existsSync(new URL(path, import.meta.url));
	// npm builds no bundle where install scripts are turned off.
	const runsSource = has("../node_modules/typescript") || !has("../dist/extension.cjs");
	await (runsSource ? await import("./extension.ts") : loadBundle()).hindsight(pi);
}
