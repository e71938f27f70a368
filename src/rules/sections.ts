/** Instruction files in sections, and what the reviewer has made of each. A section is read once, on whatever branch. */

import { pathWithin } from "../base/paths.ts";
import { hash, oneLine } from "../base/strings.ts";
import type { Core } from "../core/core.ts";
import type { InstructionFile } from "../instructions/files.ts";
import { plainWords, type Rule, rulesOf } from "../instructions/rules.ts";
import { forgottenIn, forgottenLike } from "../learn/forgotten.ts";
import { INSTRUCTIONS_LIMIT } from "../review/instructions.ts";
import { JsonFolder } from "../review/json-folder.ts";
import { portionsWithin } from "../review/steps.ts";
import type { Check } from "../store/check.ts";
import type { Entry } from "../store/entry.ts";

/** Small enough for the smallest window. It is in bytes, which follow the tokens of every script. */
const SECTION_BYTES = 2500;

export interface Section {
	/** Follows its words, so that line ends and the comments of checks are no change. */
	key: string;
	/** As it is written, below the headings that it stands under. */
	text: string;
}

export interface ProposedCheck {
	sentence: string;
	check: Check;
}

export interface Findings {
	proposals: ProposedCheck[];
	/** How many of its rules take judgement. */
	others: number;
}

/** Undefined for the user's own file, which Pi loads in every project. */
export function projectOf({ isUsers }: InstructionFile, { project }: Core): string | undefined {
	return isUsers ? undefined : project.name;
}

export function nameOf({ path }: InstructionFile, { project }: Core): string {
	return pathWithin(project.root, path) ?? path;
}

export function sectionsOf(file: InstructionFile, core: Core): Section[] {
	const written = ({ start, end }: Rule): string => file.text.slice(start, end);
	const levelOf = (rule: Rule): number => /^#+(?=\s)/.exec(written(rule))?.[0].length ?? 0;
	let headings: Rule[] = [];
	const rules = rulesOf(file.text).filter(({ end }) => end <= INSTRUCTIONS_LIMIT);
	const underHeadings = Map.groupBy(rules, (rule) => {
		if (levelOf(rule) > 0) headings = [...headings.filter((outer) => levelOf(outer) < levelOf(rule)), rule];
		return headings;
	});
	return [...underHeadings].flatMap(([above, own]) =>
		portionsWithin(own, SECTION_BYTES, ({ text }) => Buffer.byteLength(text)).map((part) => {
			const lead = above.filter((heading) => !part.includes(heading));
			const words = [...lead, ...part].map(({ text }) => oneLine(text));
			return {
				key: hash([projectOf(file, core), nameOf(file, core), ...words].join("\n"), 20),
				text: [...lead.map(written), file.text.slice(part[0]?.start, part.at(-1)?.end)].join("\n"),
			};
		}),
	);
}

function isTiedTo({ sentence }: ProposedCheck): (entry: Entry) => boolean {
	return ({ instruction = "" }) => plainWords(instruction) === plainWords(sentence);
}

export class Readings extends JsonFolder<Findings> {
	readonly #core: Core;
	readonly #declined: JsonFolder<true>;

	constructor(core: Core) {
		super(core.store.statePath("rules"));
		this.#core = core;
		this.#declined = new JsonFolder(core.store.statePath("rules", "declined"));
	}

	#keyOf({ sentence }: ProposedCheck): string {
		return hash(`${this.#core.project.name}\n${plainWords(sentence)}`, 20);
	}

	decline(proposal: ProposedCheck): void {
		this.#declined.write(this.#keyOf(proposal), true);
	}

	/** The user unticked it, or accepted it and then forgot it. */
	isDeclined(proposal: ProposedCheck): boolean {
		const forgotten = forgottenIn(this.#core.store, this.#core.project);
		const purged = forgottenLike(
			proposal.sentence,
			forgotten.filter((entry) => entry.hash),
		);
		return this.#declined.has(this.#keyOf(proposal)) || Boolean(purged) || forgotten.some(isTiedTo(proposal));
	}

	isAccepted(proposal: ProposedCheck): boolean {
		return this.#core.catalog
			.tied()
			.filter(isTiedTo(proposal))
			.some(({ check }) => check);
	}
}
