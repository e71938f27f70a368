/**
 * Reads all branches of a session's file without its bulk: thinking, images, tool output and the content of edits. The
 * bulk is dropped line by line, so a large file is neither held in memory nor masked.
 */

import { closeSync, createReadStream, openSync, readSync } from "node:fs";
import type { FileEntry, SessionEntry, SessionHeader } from "@earendil-works/pi-coding-agent";
import { migrateSessionEntries, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import { asMark } from "../core/marks.ts";
import { Branch } from "./branch.ts";
import type { Turn } from "./turns.ts";
import { textOf } from "./turns.ts";

/** Nearly every header fits the first size. Pi gives up at the second. */
const HEADER_BYTES = [4096, 1024 * 1024];
/** Larger chunks become strings that V8 keeps until a full collection. */
const CHUNK_BYTES = 48 * 1024;

export interface Reading {
	mask: Mask;
	/** Whether the output of a command that succeeded is wanted even so. */
	keepsOutput(output: string): boolean;
	signal?: AbortSignal;
}

/** Undefined for a file that is still empty. Throws for one that Pi would not open. */
export function readHeader(path: string): SessionHeader | undefined {
	const file = openSync(path, "r");
	try {
		for (const size of HEADER_BYTES) {
			const buffer = Buffer.allocUnsafe(size);
			const lines = buffer.toString("utf8", 0, readSync(file, buffer, 0, size, 0)).split("\n");
			if (lines.length === 1 && lines[0] === "") return undefined;
			const [first] = lines.values().flatMap((line) => parseSessionEntries(line));
			if (first?.type === "session" && typeof first.id === "string") return first;
		}
		throw new Error("It does not begin as a Pi session does");
	} finally {
		closeSync(file);
	}
}

function commandAndPath({ command, path }: Record<string, unknown> = {}): Record<string, string> {
	return { ...(typeof command === "string" && { command }), ...(typeof path === "string" && { path }) };
}

function dropBulk(entry: FileEntry, { keepsOutput }: Reading): void {
	if (entry.type === "custom_message") entry.content = "";
	if (entry.type === "compaction") entry.summary = "";
	if (entry.type !== "message") return;
	const { message } = entry;
	// Pi opens sessions in which a message has no content.
	if (!("content" in message) || message.content === null) Object.assign(message, { content: [] });
	if (message.role === "bashExecution" && !message.exitCode && !keepsOutput(message.output ?? "")) message.output = "";
	if (message.role === "user" && typeof message.content !== "string")
		message.content = message.content.filter((part) => part.type === "text");
	if (message.role === "assistant") {
		if (typeof message.content === "string") message.content = [{ type: "text", text: message.content }];
		message.content = message.content.filter((part) => part.type !== "thinking");
		for (const part of message.content) if (part.type === "toolCall") part.arguments = commandAndPath(part.arguments);
	}
	if (message.role === "toolResult") {
		const isKept = message.isError || (message.toolName === "bash" && keepsOutput(textOf(message.content)));
		if (!isKept) message.content = [];
		message.details = undefined;
		for (const call of message.nestedCalls?.calls ?? []) call.arguments = commandAndPath(call.arguments);
	}
}

async function readEntries(path: string, reading: Reading): Promise<SessionEntry[]> {
	const entries: FileEntry[] = [];
	const take = (lines: string): void => {
		for (const entry of parseSessionEntries(lines).filter((parsed) => parsed?.type)) {
			dropBulk(entry, reading);
			entries.push(entry);
		}
	};
	let unfinished = "";
	const options = { encoding: "utf8", highWaterMark: CHUNK_BYTES, signal: reading.signal } as const;
	for await (const chunk of createReadStream(path, options) as AsyncIterable<string>) {
		const end = chunk.lastIndexOf("\n") + 1;
		if (end > 0) take(unfinished + chunk.slice(0, end));
		unfinished = end > 0 ? chunk.slice(end) : unfinished + chunk;
	}
	take(unfinished);
	migrateSessionEntries(entries);
	return entries.filter((entry) => entry.type !== "session");
}

/** The turns of the newest branch, and then for each abandoned branch the turns that no newer one has. */
export async function readBranches(path: string, reading: Reading): Promise<Turn[][]> {
	const entries = await readEntries(path, reading);
	const byId = new Map<string, SessionEntry>();
	const parents = new Map<SessionEntry, SessionEntry | undefined>();
	const privacyBefore = new Map<SessionEntry, SessionEntry | undefined>();
	for (const [index, entry] of entries.entries()) {
		// Where a damaged line breaks the chain, the line before stands in, so that what was private stays private.
		const parent = entry.parentId ? (byId.get(entry.parentId) ?? entries[index - 1]) : undefined;
		parents.set(entry, parent);
		privacyBefore.set(entry, parent && (asMark(parent, "hindsight-privacy") ? parent : privacyBefore.get(parent)));
		byId.set(entry.id, entry);
	}

	const marks = entries.filter((entry) => entry.type === "custom");
	const unread = new Set(entries);
	const branches: Turn[][] = [];
	for (const leaf of entries.toReversed()) {
		const own: SessionEntry[] = [];
		for (let entry: SessionEntry | undefined = leaf; entry && unread.delete(entry); entry = parents.get(entry))
			own.push(entry);
		const first = own.at(-1);
		if (!first) continue;
		// These marks of the shared part still hold in the branch.
		const before = [privacyBefore.get(first), parents.get(first)].filter((entry) => entry?.type === "custom");
		branches.push(new Branch([...before, ...own.reverse()], marks, reading.mask).turns);
	}
	return branches;
}
