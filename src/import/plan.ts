/** What an import would add. It passes the guards that a reviewer's lesson does, with no model. */

import { describe, Refusal } from "../base/errors.ts";
import { readText } from "../base/files.ts";
import type { Project } from "../base/project.ts";
import { safeText } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import { timestamp } from "../base/time.ts";
import { forgottenIn, forgottenLike } from "../learn/forgotten.ts";
import { cleanProposal } from "../learn/proposal.ts";
import { checkSize } from "../store/draft.ts";
import { appliesTo, type Content, type StoreFile } from "../store/entry.ts";
import { derivedId, writeEntry } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { canonical } from "../text/same-text.ts";
import { indexForgotten } from "./forgotten-index.ts";
import { type Fact, readFacts } from "./formats.ts";
import type { MemoryFile } from "./sources.ts";

const MAX_FACTS = 5000;

export interface Addition {
	source: MemoryFile;
	/** Made from the text, so a second import knows it even after the user has reworded it. */
	id: string;
	file: StoreFile;
	content: Content;
}

export interface Plan {
	additions: Addition[];
	known: number;
	/** What was left out, and why. */
	refused: string[];
}

function additionOf({ bare: _, created, ...fact }: Fact, source: MemoryFile, project: Project): Addition {
	const clean = cleanProposal(fact, project);
	const file = fact.type === "preference" ? "USER.md" : "MEMORY.md";
	const content: Content = {
		...clean,
		confidence: file === "USER.md" ? 1 : clean.confidence,
		created: created ?? timestamp(),
		source: `import from ${source.tool ?? safeText(source.path)}`,
		project: source.global ? undefined : project.name,
	};
	const id = derivedId(file, [content.summary, content.detail, content.project].join("\n"));
	checkSize(writeEntry(id, content));
	return { source, id, file, content };
}

export function planImport(sources: MemoryFile[], store: Store, project: Project): Plan {
	const plan: Plan = { additions: [], known: 0, refused: [] };
	const stored = store.live().filter((entry) => appliesTo(entry, project));
	const retired = store.entries("ARCHIVE.md").filter((entry) => entry.reason !== "cleared");
	const ids = new Set([...store.live(), ...retired].map((entry) => entry.id));
	const storedBySummary = Map.groupBy(stored, (entry) => canonical(entry.summary));
	const forgottenNear = indexForgotten(forgottenIn(store, project));
	const planned = new Set<string>();

	const consider = (fact: Fact, source: MemoryFile): void => {
		const addition = additionOf(fact, source, project);
		const { summary, detail } = addition.content;
		const wordings = [summary, ...(fact.bare ? [fact.bare] : [])];
		const twins = wordings.flatMap((wording) => storedBySummary.get(canonical(wording)) ?? []);
		const key = `${canonical(summary)}\n${detail}`;
		const isKnown =
			ids.has(addition.id) || planned.has(key) || twins.some((entry) => !detail || !entry.source?.startsWith("import"));
		if (isKnown) plan.known++;
		else if (wordings.some((wording) => forgottenLike(wording, forgottenNear(wording))))
			throw new Refusal("You told Pi to forget this.");
		else plan.additions.push(addition);
		planned.add(key);
	};

	for (const source of sources) {
		let facts: Fact[] = [];
		try {
			facts = readFacts(source.path, readText(source.path) ?? "", source.tool !== undefined);
		} catch (error) {
			plan.refused.push(describe(error));
		}
		if (plan.additions.length + facts.length > MAX_FACTS)
			throw new Error(`An import takes ${MAX_FACTS} entries at most. Split ${source.path}.`);
		for (const fact of facts) {
			try {
				consider(fact, source);
			} catch (error) {
				if (!(error instanceof Refusal)) throw error;
				plan.refused.push(`"${clip(oneLine(safeText(fact.summary)), 50)}": ${error.message}`);
			}
		}
	}
	return plan;
}
