import { readFileSync } from "node:fs";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { migrateSessionEntries, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import type { Mask } from "../base/secrets.ts";
import type { Turn } from "./turns.ts";
import { readTurns } from "./turns.ts";

/** The turns of a file's last branch. `SessionManager.open` is avoided because it rewrites files of older formats. */
export function readSessionFile(path: string, mask: Mask): Turn[] {
	const lines = parseSessionEntries(readFileSync(path, "utf8"));
	migrateSessionEntries(lines);
	const entries = lines.filter((entry) => entry.type !== "session");
	const byId = new Map(entries.map((entry) => [entry.id, entry]));
	const branch = new Set<SessionEntry>();
	for (let entry = entries.at(-1); entry && !branch.has(entry); entry = byId.get(entry.parentId ?? "")) {
		branch.add(entry);
	}
	return readTurns([...branch].reverse(), entries, mask);
}
