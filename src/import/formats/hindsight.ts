/** The files of another hindsight store. Ratings, quotes and what only its user could switch on stay behind. */

import { pick } from "../../base/objects.ts";
import { readBlocks } from "../../store/document.ts";
import { isPending } from "../../store/entry.ts";
import type { Part } from "../fact.ts";

export const OWN_ENTRY = /^[^\S\n]*§[^\S\n]*(?:(?:hint|user)_[\w-]|\n(?:type|check|project):)/m;

export function readHindsight(source: string, isUsers: boolean): Part[] {
	let [line, counted] = [1, 0];
	return readBlocks(source, "MEMORY.md").flatMap(({ entry, start, usable, problems }): Part[] => {
		line += source.slice(counted, start).split("\n").length - 1;
		counted = start;
		const omit = (reason: string): Part => ({ reason, line, text: entry.summary });
		if (entry.archived || entry.hash) return [omit("It is archived.")];
		if (!usable) return [omit("It is empty, or over 8 KB.")];
		if (isPending(entry)) return [omit("It waits for an answer there.")];
		if (entry.instruction) return [omit("It belongs to a rule of an instruction file.")];
		const isStanding = isUsers || entry.pinned || entry.id.startsWith("user_");
		const fact: Part = {
			...pick(entry, ["summary", "detail", "when", "tags", "error", "created"]),
			line,
			type: isStanding ? "preference" : entry.type === "preference" ? "workflow" : entry.type,
			owner: entry.project ? { by: "project", values: [entry.project] } : undefined,
			isGlobal: !entry.project,
			header: { files: entry.files, check: entry.disarmed ? undefined : entry.check },
		};
		return [fact, ...problems.map(({ message, offset }) => ({ reason: message, line: line + offset }))];
	});
}
