/**
 * Tells which promoted lessons Pi does not give the agent. A file's name proves nothing, since another branch has the
 * same file without the lesson, so the lesson's own words are looked for in what Pi has loaded.
 */

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { type BeforeAgentStartEvent, loadSkillsFromDir, type Skill } from "@earendil-works/pi-coding-agent";
import { safeText } from "../base/secrets.ts";
import { findWholeRule } from "../instructions/rules.ts";
import type { Entry } from "../store/entry.ts";

/** The agent reads a skill from disk, but is led there by the description that Pi loaded, which may be outdated. */
function skillText({ baseDir, filePath, description }: Skill): string {
	const [onDisk] = loadSkillsFromDir({ dir: baseDir, source: "path" }).skills;
	return onDisk?.filePath === filePath && onDisk.description === description ? readFileSync(filePath, "utf8") : "";
}

export function notLoaded(promoted: Entry[], { systemPrompt, systemPromptOptions }: BeforeAgentStartEvent): Entry[] {
	const isHome = ({ baseDir }: Skill): boolean =>
		promoted.some(({ reason }) => reason?.endsWith(`/${basename(baseDir)}/SKILL.md`));
	// The options also list what the prompt leaves out, as when no tool can read a skill or an extension replaced it all.
	const { contextFiles, skills } = systemPromptOptions;
	const texts = [
		...contextFiles.map(({ content }) => content).filter((content) => systemPrompt.includes(content)),
		...skills.filter((skill) => isHome(skill) && systemPrompt.includes(`<name>${skill.name}</name>`)).map(skillText),
	];
	const isLoaded = (sentence: string): boolean => texts.some((text) => findWholeRule(text, safeText(sentence)));
	return promoted.filter(({ summary, detail }) => !isLoaded(summary) && !isLoaded(`${summary}\n${detail}`));
}
