/** What a tool call would do, in the terms that checks speak of: the commands it runs and the files it changes. */

import { readFileSync, statSync } from "node:fs";
import { BAD_PATH, tolerate } from "../base/errors.ts";
import { toolPath, withoutLinks } from "../base/paths.ts";
import type { Call } from "../transcript/turns.ts";
import { asCheckedCall, changesOf, type PlannedWrite } from "./checked-call.ts";
import { readScript, type Script, type ShellCommand } from "./shell.ts";

/** Its `path` is absolute, as the call names it. */
export interface Write extends Required<Omit<PlannedWrite, "replaces">> {
	/** The same file with all links resolved. */
	realPath: string;
	/** How many of the action's commands have started by the time of this write. */
	position: number;
}

export interface Action {
	commands: ShellCommand[];
	writes: Write[];
}

/** A longer command is let through unread, and a larger file is not compared with what replaces it. */
const MAX_COMMAND_CHARS = 1_000_000;
const MAX_COMPARED_BYTES = 8_000_000;

/** Plain PowerShell reads as bash once its escapes, its paths and its call operator are respelled. */
function asBash(powershell: string): string {
	return powershell
		.replaceAll("\r\n", "\n")
		.replace(/@(["'])\n.*?\n\1@/gs, "''")
		.replaceAll("\\", "/")
		.replaceAll("`", "\\")
		.replace(/(^|[;|\n]|&&)[ \t]*&[ \t]+/g, "$1 ")
		.replace(/\$env:(\w+)[ \t]*=[ \t]*/gi, "export $1=");
}

function scriptOf(given: Call, piFolder: string): Script {
	const call = asCheckedCall(given.name, given.input);
	if (!call) return { commands: [], changes: [] };
	const { command, workdir } = call.input;
	const cwd = typeof workdir === "string" ? toolPath(workdir, piFolder) : piFolder;
	if (call.name === "edit" || call.name === "write") {
		const changes = changesOf(call).map((change) => ({ ...change, path: toolPath(change.path, cwd), position: 0 }));
		return { commands: [], changes };
	}
	const source = typeof command === "string" && command.length <= MAX_COMMAND_CHARS ? command : "";
	return readScript(call.name === "powershell" ? asBash(source) : source, cwd);
}

/** Undefined when the file is too large to compare. */
function textOnDisk(path: string): string | undefined {
	const stats = tolerate(BAD_PATH, () => statSync(path, { throwIfNoEntry: false }));
	if (!stats?.isFile()) return "";
	return stats.size > MAX_COMPARED_BYTES ? undefined : tolerate(BAD_PATH, () => readFileSync(path, "utf8"));
}

/** A call that has run has overwritten its files, so all that it wrote counts as added. For another they are read now. */
export function actionOf(call: Call, cwd: string, { hasRun }: { hasRun: boolean }): Action {
	const { commands, changes } = scriptOf(call, cwd);
	const writes = changes.map(({ path, oldText = "", newText = "", replaces, removes = false, position }) => ({
		path,
		realPath: withoutLinks(path),
		oldText: replaces && newText && !hasRun ? (textOnDisk(path) ?? newText) : oldText,
		newText,
		removes,
		position,
	}));
	return { commands, writes };
}
