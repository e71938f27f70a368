import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { migrateSessionEntries, parseSessionEntries } from "@earendil-works/pi-coding-agent";
import { tolerate } from "../base/errors.ts";
import { listFolder, realTarget } from "../base/files.ts";
import { pathWithin } from "../base/project.ts";
import type { Mask } from "../base/secrets.ts";
import { takeWithin } from "../base/strings.ts";
import { Branch } from "./branch.ts";
import type { Turn } from "./turns.ts";

/**
 * Reads the newest branch of a session's file, or the newest one that has the turn `through`. `SessionManager.open` is
 * avoided because it rewrites files of older formats.
 */
export function readSessionFile(path: string, mask: Mask, through?: string): Branch & { cwd?: string } {
	const lines = parseSessionEntries(readFileSync(path, "utf8"));
	migrateSessionEntries(lines);
	const entries = lines.filter((entry) => entry.type !== "session");
	const byId = new Map(entries.map((entry) => [entry.id, entry]));
	const descendants = new Set(through && byId.has(through) ? [through] : []);
	for (const { id, parentId } of entries) if (descendants.has(parentId ?? "")) descendants.add(id);
	const leaf = byId.get([...descendants].at(-1) ?? "") ?? entries.at(-1);
	const branch = new Set<SessionEntry>();
	for (let entry = leaf; entry && !branch.has(entry); entry = byId.get(entry.parentId ?? "")) branch.add(entry);
	return Object.assign(new Branch([...branch].reverse(), entries, mask), {
		cwd: lines.find((line) => line.type === "session")?.cwd,
	});
}

const NEIGHBOURS = 8;
const NEIGHBOUR_BYTES = 24 * 1024 * 1024;

/** The turns of the project's latest other sessions in the same folder, oldest first. A custom folder mixes projects. */
export function neighbouringTurns(sessionFile: string | undefined, root: string, mask: Mask): Turn[] {
	if (!sessionFile) return [];
	const folder = dirname(sessionFile);
	const paths = listFolder(folder)
		.map((name) => join(folder, name))
		.filter((path) => path.endsWith(".jsonl") && path !== sessionFile);
	const sizeOf = (path: string): number => statSync(path, { throwIfNoEntry: false })?.size ?? 0;
	return takeWithin(paths.slice(-NEIGHBOURS).reverse(), NEIGHBOUR_BYTES, sizeOf)
		.reverse()
		.flatMap((path) => tolerate(["ENOENT", "EACCES", "EISDIR"], () => readSessionFile(path, mask)) ?? [])
		.filter(({ cwd }) => cwd !== undefined && pathWithin(root, realTarget(cwd)) !== undefined)
		.flatMap((branch) => branch.turns);
}
