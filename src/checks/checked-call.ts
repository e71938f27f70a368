/** Reads any tool's call as one of Pi's own, if its arguments plainly give a command or a change. Loaded for every call. */

import type { Call } from "../transcript/turns.ts";

/** A change to one file. The texts hold only what the call itself shows, and are empty where it shows nothing. */
export interface PlannedWrite {
	path: string;
	oldText?: string;
	newText?: string;
	/** The new text replaces all that the file holds. */
	replaces?: boolean;
	/** The path goes away, with all that is below it. */
	removes?: boolean;
}

type Input = Call["input"];

/** What tools call their arguments. */
const KEYS = {
	command: ["command", "cmd", "command_line", "commandLine"],
	folder: ["workdir", "workDir", "cwd", "working_directory", "workingDirectory", "working_dir", "directory"],
	path: ["path", "file_path", "filePath", "file", "filename", "target_file", "notebook_path", "relative_path"],
	content: ["content", "contents", "file_text"],
	oldText: ["oldText", "old_text", "old_string", "oldString", "old_str"],
	newText: ["newText", "new_text", "new_string", "newString", "new_str", "insert_text", "new_source", "replacement"],
	patch: ["patch", "patchText", "input", "diff"],
};

/** Matched against each word of a tool's name. */
const RUNS =
	/^(?:(?:ba|z)?sh|shell|exec|execute|run|command|cmd|terminal|process|spawn|bg|background|tmux|pty|monitor)$/;
const CHANGES = /^(?:write|edit|multiedit|create|append|insert|replace|patch|save)$/;
const REMOVES = /^(?:delete|remove|rm)$/;
const LEAVES_FILES_HERE = /^(?:read|view|search|grep|find|list|preview|diff|ssh|remote|github|gitlab)$/;

function textAt(input: Input | undefined, keys: string[]): string | undefined {
	return keys.map((key) => input?.[key]).find((value) => typeof value === "string");
}

function commandOf(input: Input): string | undefined {
	const words = KEYS.command.map((key) => input[key]).find(Array.isArray);
	const quoted = (list: unknown[]): string[] =>
		list.map(String).map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
	if (words) return words.length === 1 ? String(words[0]) : quoted(words).join(" ");
	const command = textAt(input, KEYS.command);
	return command && [command, ...quoted(Array.isArray(input.args) ? input.args : [])].join(" ");
}

/** Reads the `*** Update File:` format of `apply_patch`, and unified diffs. */
export function patchedFiles(patch: string): PlannedWrite[] {
	const header = /^(?:\*\*\* (Add|Update|Delete) File: (.+)|--- (?:a\/)?([^\t\n]+).*\n\+\+\+ (?:b\/)?([^\t\n]+).*)$/gm;
	const text = patch.replaceAll("\r\n", "\n");
	return [...text.matchAll(header)].flatMap((match, at, all): PlannedWrite[] => {
		const [line, verb, named, before = "", after = ""] = match;
		const path = (named ?? (after === "/dev/null" ? before : after)).trim();
		if (verb === "Delete" || after === "/dev/null") return [{ path, removes: true }];
		const body = text.slice(match.index + line.length, all[at + 1]?.index);
		const side = (lines: RegExp): string => body.match(lines)?.join("\n") ?? "";
		const texts = { oldText: side(/(?<=^[- ]).*/gm), newText: side(/(?<=^[+ ]).*/gm) };
		const movedTo = /^\*\*\* Move to: (.+)/m.exec(body)?.[1];
		return [...(movedTo ? [{ path, removes: true }] : []), { path: movedTo ?? path, ...texts }];
	});
}

/** An edit may stand at the top level, alone under a key such as `edits` or in a list there, and may name a file of its own. */
function editedFiles(input: Input): PlannedWrite[] {
	const edits = [input, input.edits, input.operations, input.multi, input.files].flat() as Array<Input | undefined>;
	const byPath = Map.groupBy(edits, (edit) => textAt(edit, KEYS.path) ?? textAt(input, KEYS.path));
	return [...byPath].flatMap(([path, own]) => {
		const side = (keys: string[]): string => own.flatMap((edit) => textAt(edit, keys) ?? []).join("\0");
		return path === undefined ? [] : { path, oldText: side(KEYS.oldText), newText: side(KEYS.newText) };
	});
}

/** The files that a call changes, with their paths as it gives them. */
export function changesOf({ name, input }: Call): PlannedWrite[] {
	if (Array.isArray(input.hindsightChanges)) return input.hindsightChanges;
	const [path, content] = [textAt(input, KEYS.path), textAt(input, KEYS.content)];
	if (name === "edit" || content === undefined) return editedFiles(input);
	return path === undefined ? [] : [{ path, newText: content, replaces: !name.includes("append") }];
}

/**
 * A `bash` or `powershell` call with a `command` and perhaps a `workdir`, or an `edit` or `write` call with a `path`.
 * A call that changes several files has the first as its `path`, and `changesOf` gives them all.
 */
export function asCheckedCall(toolName: string, input: Input): Call | undefined {
	const call = { name: toolName, input };
	if (/^(?:bash|powershell)$/.test(toolName) && typeof input.command === "string") return call;
	if (/^(?:edit|write)$/.test(toolName) && typeof input.path === "string") return call;

	const words = toolName.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
	const isNamed = (kind: RegExp): boolean => words.some((word) => kind.test(word));
	const path = textAt(input, KEYS.path);
	// An editor tool may take its verb as `command`.
	if ((isNamed(LEAVES_FILES_HERE) && !isNamed(CHANGES)) || input.command === "view") return undefined;
	if (input.host || input.repo || input.dry_run || input.dryRun) return undefined;

	const [command, workdir] = [commandOf(input), textAt(input, KEYS.folder)];
	if (command && (isNamed(RUNS) || workdir || input.cmd)) return { name: "bash", input: { command, workdir } };

	const givesText = [KEYS.content, KEYS.newText].some((keys) => textAt(input, keys) !== undefined);
	let changes = patchedFiles(textAt(input, KEYS.patch) ?? "");
	if (path && isNamed(REMOVES) && words.includes("file")) changes = [{ path, removes: true }];
	else if (changes.length === 0 && (givesText || input.edits || isNamed(CHANGES))) changes = changesOf(call);
	return changes[0] && { name: "edit", input: { path: changes[0].path, workdir, hindsightChanges: changes } };
}
