/** The turns in a session's file, by branch. */

import { statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setImmediate as nextTurnOfLoop } from "node:timers/promises";
import { type FileEntry, migrateSessionEntries, type SessionEntry } from "@earendil-works/pi-coding-agent";
import { tolerate } from "../base/errors.ts";
import { listFolder, realTarget } from "../base/files.ts";
import { pathWithin } from "../base/paths.ts";
import type { Mask } from "../base/secrets.ts";
import { takeWithin } from "../base/strings.ts";
import { asMark } from "../core/marks.ts";
import { entriesByChunk } from "../core/session-entries.ts";
import { Branch } from "./branch.ts";
import { failuresIn } from "./errors.ts";
import { isReply } from "./replies.ts";
import { partsOf, type Turn, textOf } from "./turns.ts";

const NEIGHBOURS = 8;
const NEIGHBOUR_BYTES = 24 * 1024 * 1024;

/** Each entry with its parent, in the order of the file. */
function parentsOf(lines: FileEntry[]): Map<SessionEntry, SessionEntry | undefined> {
	migrateSessionEntries(lines);
	const entries = lines.filter((entry) => entry.type !== "session");
	const byId = new Map<string, SessionEntry>();
	const parents = new Map<SessionEntry, SessionEntry | undefined>();
	for (const [index, entry] of entries.entries()) {
		// Where a damaged line breaks the chain, the line before stands in, so that what was private stays private.
		parents.set(entry, entry.parentId ? (byId.get(entry.parentId) ?? entries[index - 1]) : undefined);
		byId.set(entry.id, entry);
	}
	return parents;
}

/** Reads the newest branch, or the newest one that has the turn `through`. */
export function readSessionFile(path: string, mask: Mask, through?: string): Branch & { cwd?: string } {
	const lines = [...entriesByChunk(path)].flat();
	const parents = parentsOf(lines);
	const entries = [...parents.keys()];
	const descendants = new Set<SessionEntry | undefined>();
	for (const [entry, parent] of parents) if (entry.id === through || descendants.has(parent)) descendants.add(entry);
	const branch: SessionEntry[] = [];
	for (let entry = [...descendants].at(-1) ?? entries.at(-1); entry; entry = parents.get(entry)) branch.push(entry);
	return Object.assign(new Branch(branch.reverse(), entries, mask), {
		cwd: lines.find((line) => line.type === "session")?.cwd,
	});
}

/** The project's latest other sessions in the same folder, oldest first. A custom folder mixes projects. */
export function neighbouringSessions(
	sessionFile: string | undefined,
	root: string,
	mask: Mask,
): Array<Branch & { cwd: string }> {
	if (!sessionFile) return [];
	const folder = dirname(sessionFile);
	const paths = listFolder(folder)
		.map((name) => join(folder, name))
		.filter((path) => path.endsWith(".jsonl") && path !== sessionFile);
	const isInProject = (cwd?: string): boolean => cwd !== undefined && pathWithin(root, realTarget(cwd)) !== undefined;
	const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
	return takeWithin(paths.slice(-NEIGHBOURS).reverse(), NEIGHBOUR_BYTES, sizeOf)
		.reverse()
		.flatMap((path) => tolerate(["ENOENT", "EACCES", "EISDIR"], () => readSessionFile(path, mask)) ?? [])
		.filter((branch): branch is Branch & { cwd: string } => isInProject(branch.cwd));
}

export function neighbouringTurns(sessionFile: string | undefined, root: string, mask: Mask): Turn[] {
	return neighbouringSessions(sessionFile, root, mask).flatMap(({ turns }) => turns);
}

/** What a call is about: its command, its path, or the first question that it asks. */
function subjectOf({ command, path, question, questions }: Record<string, unknown> = {}): Record<string, string> {
	const [first] = [questions].flat() as ({ question?: unknown; prompt?: unknown } | undefined)[];
	const subject = { command, path, question: question ?? first?.question ?? first?.prompt };
	return Object.fromEntries(
		Object.entries(subject).filter((pair): pair is [string, string] => typeof pair[1] === "string"),
	);
}

/** Drops thinking, images, the content of edits, and tool output that is neither a failure nor a reply. */
function dropBulk(entry: FileEntry): void {
	if (entry.type === "custom_message") entry.content = "";
	if (entry.type === "compaction") entry.summary = "";
	if (entry.type !== "message") return;
	const { message } = entry;
	// Pi opens sessions in which a message has no content.
	if (!("content" in message) || message.content === null) Object.assign(message, { content: [] });
	if (message.role === "bashExecution" && !message.exitCode && !failuresIn(message.output ?? "")) message.output = "";
	if (message.role === "user") message.content = partsOf(message.content).filter((part) => part.type === "text");
	if (message.role === "assistant") {
		message.content = partsOf(message.content).filter((part) => part.type !== "thinking");
		for (const part of message.content) if (part.type === "toolCall") part.arguments = subjectOf(part.arguments);
	}
	if (message.role === "toolResult" && !isReply(message)) {
		const isKept = message.isError || (message.toolName === "bash" && failuresIn(textOf(message.content)));
		if (!isKept) message.content = [];
		message.details = undefined;
		for (const call of message.nestedCalls?.calls ?? []) call.arguments = subjectOf(call.arguments);
	}
}

/**
 * The turns of the newest branch, and then for each abandoned branch the turns that no newer one has. The bulk is
 * dropped chunk by chunk, so a large file is neither held in memory nor masked, and does not hold up the UI.
 */
export async function readBranches(
	path: string,
	mask: Mask,
	signal?: AbortSignal,
): Promise<{ branches: Turn[][]; name?: string }> {
	const lines: FileEntry[] = [];
	for (const entries of entriesByChunk(path)) {
		for (const entry of entries) dropBulk(entry);
		lines.push(...entries);
		await nextTurnOfLoop(undefined, { signal });
	}
	const parents = parentsOf(lines);
	const privacyBefore = new Map<SessionEntry, SessionEntry | undefined>();
	for (const [entry, parent] of parents)
		privacyBefore.set(entry, parent && (asMark(parent, "hindsight-privacy") ? parent : privacyBefore.get(parent)));

	const unread = new Set(parents.keys());
	const marks = [...unread].filter((entry) => entry.type === "custom");
	const branches: Turn[][] = [];
	for (const leaf of [...unread].reverse()) {
		const own: SessionEntry[] = [];
		for (let entry: SessionEntry | undefined = leaf; entry && unread.delete(entry); entry = parents.get(entry))
			own.push(entry);
		const first = own.at(-1);
		if (!first) continue;
		// These marks of the shared part still hold in the branch.
		const before = [privacyBefore.get(first), parents.get(first)].filter((entry) => entry?.type === "custom");
		branches.push(new Branch([...before, ...own.reverse()], marks, mask).turns);
	}
	const named = [...parents.keys()].findLast((entry) => entry.type === "session_info");
	const privacy = named && privacyBefore.get(named);
	const isPrivate = privacy && asMark(privacy, "hindsight-privacy")?.private;
	return { branches, name: named?.name && !isPrivate ? mask(named.name) : undefined };
}
