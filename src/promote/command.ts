/** Moves lessons into files that the whole team gets. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { CONFIG_DIR_NAME, generateUnifiedPatch } from "@earendil-works/pi-coding-agent";
import { editText, readText, realTarget } from "../base/files.ts";
import { pathWithin } from "../base/project.ts";
import { clip, oneLine } from "../base/strings.ts";
import { completeIds } from "../commands/describe.ts";
import type { Command, Invocation } from "../commands/invocation.ts";
import { findEntry } from "../learn/curate.ts";
import { addEntry } from "../notebooks/editing.ts";
import { cleanNote } from "../notebooks/writing.ts";
import { type Entry, PROMOTED } from "../store/entry.ts";

const SKILL_NAME = /^(?=.{1,64}$)[a-z\d]+(?:-[a-z\d]+)*$/;
const DESCRIPTION_LIMIT = 1000;
/** Pi reads the first of these that exists, so a new AGENTS.md would hide a CLAUDE.md. */
const INSTRUCTION_FILES = ["AGENTS.md", "CLAUDE.md"];

function newSkill(name: string, entries: Entry[]): string {
	const occasions = entries.map((entry) => entry.when ?? entry.summary).join("; ");
	const description = clip(
		oneLine(cleanNote(`Lessons learned in this project. Use for: ${clip(occasions, 2000)}`)),
		DESCRIPTION_LIMIT,
	);
	return `---\nname: ${JSON.stringify(name)}\ndescription: ${JSON.stringify(description)}\n---\n\n# ${name}\n`;
}

async function promote(call: Invocation): Promise<string> {
	const { curator, session } = call;
	const { root } = session.project;
	const skill = /--skill(?:[ =]+(\S+))?/.exec(call.text);
	const name = skill?.[1] ?? "";
	if (skill && !SKILL_NAME.test(name))
		throw new Error("Name the skill in lower-case letters, digits and hyphens: --skill database-changes");
	const ids = call.rows.idsIn(call.text.replace(skill?.[0] ?? "", ""));
	const entries = ids.map((id) => findEntry(session.catalog.entries(), id));

	const instructions = INSTRUCTION_FILES.find((file) => existsSync(join(root, file))) ?? "AGENTS.md";
	const file = skill ? `${CONFIG_DIR_NAME}/skills/${name}/SKILL.md` : instructions;
	const path = join(root, file);
	if (!pathWithin(root, realTarget(path)))
		throw new Error(`${path} is a link that leads out of the project. Add the lessons by hand.`);
	const withLessons = (source: string): string =>
		entries.reduce(
			(text, entry) =>
				addEntry(text, "Instructions for agents", "Lessons learned", cleanNote(`${entry.summary}\n${entry.detail}`)),
			source || (skill ? newSkill(name, entries) : ""),
		);

	const before = readText(path) ?? "";
	const global = entries.some((entry) => !entry.project)
		? "\nA global lesson will no longer be shown in your other projects."
		: "";
	if (!(await call.confirm(`Change ${file}?`, generateUnifiedPatch(file, before, withLessons(before)) + global)))
		return "Nothing was changed.";
	editText(path, withLessons);
	const moved = await curator.archive(ids, `${PROMOTED} ${file}`, "Promoted");
	return `${moved}\nCommit ${file} to share it. Pi reads it after /reload.`;
}

export const PROMOTE_COMMAND: Command = {
	name: "promote",
	args: "<id>… [--skill <name>]",
	help: "Move lessons into the project's AGENTS.md, or into a skill",
	flags: ["--yes"],
	complete: completeIds,
	run: promote,
};
