import { readFileSync } from "node:fs";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { migrateSessionEntries, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import { Branch } from "./branch.ts";

/**
 * Reads the newest branch of a session's file, or the newest one that has the turn `through`. `SessionManager.open` is
 * avoided because it rewrites files of older formats.
 */
export function readSessionFile(path: string, mask: Mask, through?: string): Branch {
	const lines = parseSessionEntries(readFileSync(path, "utf8"));
	migrateSessionEntries(lines);
	const entries = lines.filter((entry) => entry.type !== "session");
	const byId = new Map(entries.map((entry) => [entry.id, entry]));
	const descendants = new Set(through && byId.has(through) ? [through] : []);
	for (const { id, parentId } of entries) if (descendants.has(parentId ?? "")) descendants.add(id);
	const leaf = byId.get([...descendants].at(-1) ?? "") ?? entries.at(-1);
	const branch = new Set<SessionEntry>();
	for (let entry = leaf; entry && !branch.has(entry); entry = byId.get(entry.parentId ?? "")) branch.add(entry);
	return new Branch([...branch].reverse(), entries, mask);
}
