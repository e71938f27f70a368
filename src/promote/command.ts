/** Moves lessons into files that the whole team gets. */

import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
	CONFIG_DIR_NAME,
	generateUnifiedPatch,
	getAgentDir,
	loadProjectContextFiles,
} from "@earendil-works/pi-coding-agent";
import { editText, readText, realTarget } from "../base/files.ts";
import { pathWithin } from "../base/paths.ts";
import { joinLines } from "../base/strings.ts";
import { completeIds } from "../commands/describe.ts";
import { type Command, type Invocation, UNCHANGED } from "../commands/invocation.ts";
import { findWholeRule, withCheck } from "../instructions/rules.ts";
import { findEntry, refuseInstructions } from "../learn/curate.ts";
import { addEntry } from "../notebooks/editing.ts";
import { cleanNote } from "../notebooks/writing.ts";
import { isArmed } from "../recall/standing.ts";
import { type Entry, PROMOTED } from "../store/entry.ts";
import { SKILL_NAME, skillWith, suggestName } from "./skill.ts";
import { asSteps } from "./steps.ts";

interface Home {
	/** From the project's root. */
	file: string;
	withLessons(source: string): string;
	/** What the user should know before they agree. */
	remarks: string[];
}

function isProcedure(entry: Entry): boolean {
	return asSteps(entry.detail) !== undefined;
}

/** Pi reads only one instruction file in a folder, so any other would be unread or would hide that one. */
function instructions(root: string, entries: Entry[]): Home {
	const read = loadProjectContextFiles({ cwd: root, agentDir: getAgentDir() }).find(
		({ path }) => dirname(path) === root,
	);
	const file = read ? basename(read.path) : "AGENTS.md";
	const add = (text: string, entry: Entry): string => {
		const note = cleanNote(`${entry.summary}\n${entry.detail}`);
		const sentence = cleanNote(entry.summary);
		const isThere = findWholeRule(text, note);
		const added = isThere ? text : addEntry(text, "Instructions for agents", "Lessons learned", note);
		return isArmed(entry) ? withCheck(added, sentence, entry.check) : added;
	};
	const remarks = entries
		.filter(isProcedure)
		.map((entry) => `${entry.id} is a procedure, which suits a skill better: --skill ${suggestName(entry)}`);
	if (file === "AGENTS.override.md")
		remarks.push(
			`Pi reads ${file} in place of AGENTS.md here. If that file is only yours, the team does not get this.`,
		);
	return { file, withLessons: (source) => entries.reduce(add, source), remarks };
}

function skill(root: string, entries: Entry[], name: string): Home {
	const fileIn = (folder: string): string => `${folder}/skills/${name}/SKILL.md`;
	const existing = [CONFIG_DIR_NAME, ".agents"].map(fileIn).find((file) => existsSync(join(root, file)));
	return {
		file: existing ?? fileIn(CONFIG_DIR_NAME),
		withLessons: (source) => skillWith(source, name, entries),
		remarks: [],
	};
}

/** Gives the skill's name if the lessons are procedures and the user wants a skill of them. */
async function offerSkill(call: Invocation, entries: Entry[]): Promise<string | undefined> {
	const [first] = entries;
	if (!first || !entries.every(isProcedure) || !call.session.ctx.hasUI || call.has("--yes")) return undefined;
	const name = suggestName(first);
	const why = `"${first.summary}" is a procedure. The agent opens a skill only for the tasks that need it.\nNo puts it in the project's instructions. For another name, add --skill <name>.`;
	return (await call.confirm(`Make it the skill ${name}?`, why)) ? name : undefined;
}

async function promote(call: Invocation): Promise<string> {
	const { curator, session } = call;
	const { root } = session.project;
	const option = /--skill(?:[ =]+(\S+))?/.exec(call.text);
	if (option && !SKILL_NAME.test(option[1] ?? ""))
		throw new Error("Name the skill in lower-case letters, digits and hyphens: --skill database-changes");
	const ids = call.rows.idsIn(call.text.replace(option?.[0] ?? "", ""));
	const moved = session.catalog.promoted().find(({ id }) => ids.includes(id));
	if (moved)
		throw new Error(`${moved.id} was ${moved.reason} already. To move it again, run /hindsight restore ${moved.id}.`);
	refuseInstructions(session.instructions.entries(), ids);
	const entries = ids.map((id) => findEntry(session.catalog.entries(), id));

	const name = option?.[1] ?? (await offerSkill(call, entries));
	const { file, withLessons, remarks } = name ? skill(root, entries, name) : instructions(root, entries);
	const path = join(root, file);
	if (!pathWithin(root, realTarget(path)))
		throw new Error(`${path} is a link that leads out of the project. Add the lessons by hand.`);
	const before = readText(path) ?? "";
	const patch = generateUnifiedPatch(file, before, withLessons(before));
	if (!(await call.confirm(`Change ${file}?`, [patch, ...remarks].join("\n")))) return UNCHANGED;
	editText(path, withLessons);
	return joinLines(
		await curator.archive(ids, `${PROMOTED} ${file}`, "Promoted"),
		`Commit ${file} to share it. Pi reads it after /reload. Wherever Pi has not loaded it, the agent still gets it from hindsight.`,
		call.has("--yes") && remarks,
	);
}

export const PROMOTE_COMMAND: Command = {
	name: "promote",
	args: "<id>… [--skill <name>]",
	help: "Move lessons into the project's AGENTS.md, or into a skill",
	flags: ["--yes"],
	complete: completeIds,
	run: promote,
};
