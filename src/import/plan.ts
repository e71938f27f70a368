/** What an import would add. It passes the guards that a reviewer's lesson does, with no model. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { describe, Refusal } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { timestamp } from "../base/time.ts";
import { cleanProposal } from "../learn/proposal.ts";
import { checkSize } from "../store/draft.ts";
import type { Content, Entry, StoreFile } from "../store/entry.ts";
import { spellField } from "../store/fields.ts";
import { writeEntry } from "../store/format.ts";
import { type Fact, isFact, type Omission } from "./fact.ts";
import { type ParsedMemory, readMemory } from "./formats.ts";
import { importedId, type KnownLessons } from "./known.ts";
import type { FindProjects } from "./owners.ts";
import { holdsFreeNotes, type MemoryFile } from "./sources.ts";

const MAX_FACTS = 5000;

export interface ReadFile extends ParsedMemory {
	source: MemoryFile;
}

export interface Addition {
	line: number;
	id: string;
	file: StoreFile;
	content: Content;
	/** The ordinary lesson that an earlier import made of this rule of the user's. */
	replaces?: Entry;
}

export interface FilePlan extends ReadFile {
	additions: Addition[];
	/** The lines of the facts that are in the store already. */
	known: number[];
	omissions: Omission[];
}

export interface Planning {
	project: Project;
	/** What `--global` or `--project` asked for. */
	scope?: "global" | "project";
	findProjects: FindProjects;
	known: KnownLessons;
}

function readSource(source: MemoryFile): ParsedMemory {
	const unread = (reason: string): ParsedMemory => ({ format: "not read", parts: [{ reason }] });
	if (source.skipped) return unread(source.skipped);
	try {
		return readMemory(source.path, readText(source.path) ?? "", holdsFreeNotes(source));
	} catch (error) {
		return unread(describe(error));
	}
}

export function readMemoryFiles(sources: MemoryFile[]): ReadFile[] {
	let total = 0;
	return sources.map((source) => {
		const reading = readSource(source);
		total += reading.parts.filter(isFact).length;
		if (total > MAX_FACTS) throw new Error(`An import takes ${MAX_FACTS} entries at most. Split ${source.path}.`);
		return { source, ...reading };
	});
}

/** The projects that a fact is filed under. No flag takes a fact from another project that the fact itself names. */
function destinationsOf(fact: Fact, source: MemoryFile, planning: Planning): (Project | "global")[] {
	const { project, scope, findProjects } = planning;
	const owner = fact.owner ?? (scope ? undefined : source.owner);
	const found = owner ? findProjects(owner) : [];
	if (source.isConfined && found.some((one) => one !== project))
		throw new Refusal("A file in this project cannot add lessons to another project.");
	const asked = scope === "global" ? scope : project;
	if (found.length > 0) return found.map((one) => (one === project ? asked : one));
	if (scope) return [asked];
	if (fact.isGlobal && !source.isOutsideText) return ["global"];
	if (!owner) return [source.global ? "global" : project];
	const named = owner.values.at(-1);
	if (!named) throw new Refusal("The file does not say which project it is for. Add --project or --global.");
	throw new Refusal(
		`It is for "${named}", which cannot be identified here. Import from inside that project, or add --project or --global.`,
	);
}

function additionOf(fact: Fact, source: MemoryFile, project: Project, isGlobal: boolean): Addition {
	const { summary, detail, when, tags, error, line } = fact;
	const type = fact.type === "preference" && source.isOutsideText ? "workflow" : fact.type;
	// A lesson whose files are all gone is never shown, and other tools write "N/A" and the like there.
	const files = fact.files?.filter((file) => existsSync(resolve(project.root, file)));
	const clean = cleanProposal({ summary, detail, type, when, tags, error, files }, project);
	const file = type === "preference" ? "USER.md" : "MEMORY.md";
	const header = Object.values(fact.header ?? {})
		.map(spellField)
		.join(" ");
	if (safeText(header) !== header) throw new Refusal("Its check or its files seem to hold a secret.");
	const content: Content = {
		...clean,
		...fact.header,
		confidence: file === "USER.md" ? 1 : clean.confidence,
		created: fact.created ?? timestamp(),
		source: `import from ${source.tool ?? safeText(source.path)}`,
		project: isGlobal ? undefined : project.name,
	};
	const id = importedId(file, content, content.project);
	checkSize(writeEntry(id, content));
	return { line, id, file, content };
}

export function planFile(read: ReadFile, planning: Planning): FilePlan {
	const plan: FilePlan = { ...read, additions: [], known: [], omissions: [] };
	const orOmit = (fact: Fact, action: () => void): void => {
		try {
			action();
		} catch (error) {
			if (!(error instanceof Refusal)) throw error;
			plan.omissions.push({ reason: error.message, line: fact.line, text: fact.summary });
		}
	};
	const file = (fact: Fact, destination: Project | "global"): void => {
		const project = destination === "global" ? planning.project : destination;
		const addition = additionOf(fact, read.source, project, destination === "global");
		const verdict = planning.known.admit(fact, addition.content, project);
		if (verdict.isNew) plan.additions.push({ ...addition, replaces: verdict.replaces });
		else plan.known.push(fact.line);
	};
	const fileEverywhere = (fact: Fact): void => {
		for (const destination of destinationsOf(fact, read.source, planning)) orOmit(fact, () => file(fact, destination));
	};
	for (const part of read.parts.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0))) {
		if (isFact(part)) orOmit(part, () => fileEverywhere(part));
		else plan.omissions.push(part);
	}
	return plan;
}
