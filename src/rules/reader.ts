/** The reviewer's side of a `rules` job: what it reads, its two tools, and the record of what it found. */

import { defineTool, type ToolDefinition } from "@earendil-works/pi-coding-agent";
import { Type } from "typebox";
import { describe, Refusal } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import { count, indentContinuation } from "../base/strings.ts";
import { findRule } from "../instructions/rules.ts";
import { cleanCheck, requireReadsInProject } from "../learn/arming.ts";
import { cleanProposal } from "../learn/proposal.ts";
import { digestText, joinSections } from "../review/child/digest.ts";
import type { Reader, Reviewer } from "../review/child/reviewer.ts";
import { rulesNear, sentenceIn } from "../review/instructions.ts";
import { writeCheck } from "../store/check.ts";
import { asCheckText, asText, textResult, tidyArguments, toolText } from "../tools/common.ts";
import type { Reading } from "./planning.ts";
import { nameOf, type Proposal, Readings } from "./sections.ts";

interface Given {
	quote: string;
	check: string;
	mistake: string[];
	fix: string[];
}

function asTexts(value: unknown): string[] {
	return [value].flat().flatMap((item) => asText(item)?.trim() ?? []);
}

export class FileReader implements Reader {
	readonly #reviewer: Reviewer;
	readonly #readings: Readings;
	/** By sentence and check, so that a repeated call adds nothing. */
	readonly #proposals = new Map<string, Proposal>();
	readonly #noted: string[] = [];

	constructor(reviewer: Reviewer) {
		this.#reviewer = reviewer;
		this.#readings = new Readings(reviewer);
	}

	get #reading(): Reading {
		return this.#reviewer.job.reading as Reading;
	}

	section(): string {
		const { file, sections, rest } = this.#reading;
		if (sections.every(({ key }) => this.#readings.has(key))) return "";
		const name = nameOf(file, this.#reviewer);
		const part = (heading: string, text: string): string =>
			text && `${digestText(heading, { name })}\n  ${indentContinuation(text)}`;
		if (!rest) return part("instruction file", file.text);
		const texts = sections.map(({ text }) => text);
		const room = this.#reviewer.attempt.budget - Buffer.byteLength(texts.join(""));
		const context = rulesNear(rest, texts.join("\n").split("\n"), (room * rest.length) / Buffer.byteLength(rest));
		return joinSections([part("rest of the file", context), part("sections", texts.join("\n\n"))]);
	}

	#keyOf(quote: string): string | undefined {
		return this.#reading.sections.find(({ text }) => findRule(text, quote))?.key;
	}

	async #propose({ quote, check: given, mistake, fix }: Given): Promise<string> {
		const { tryOnExamples } = await lazily(() => import("./examples.ts"));
		const { file } = this.#reading;
		try {
			const sentence = sentenceIn(file.text, quote);
			if (!sentence) throw new Error("The quote does not stand in the file. Copy one sentence exactly.");
			if (!this.#keyOf(sentence)) return "Left out: that rule is not in the sections to read now.";
			if (findRule(file.text, sentence)?.checks.length) return "Left out: that rule has a check already.";
			const { doubt } = cleanProposal({ summary: sentence, detail: "", type: "workflow" }, this.#reviewer.project);
			if (doubt) throw new Error(`Leave it out: ${doubt}.`);
			const check = cleanCheck(given);
			requireReadsInProject(check);
			tryOnExamples(check, mistake, fix, file.root);
			this.#proposals.set(sentence + writeCheck(check), { sentence, check });
			return "The user will be asked.";
		} catch (error) {
			throw new Refusal(`Not proposed. ${describe(error)}`, { cause: error });
		}
	}

	tools(): ToolDefinition[] {
		const texts = Type.Array(Type.String());
		return [
			defineTool({
				name: "propose_check",
				label: "Propose check",
				description: toolText("propose_check"),
				parameters: Type.Object({ quote: Type.String(), check: Type.String(), mistake: texts, fix: texts }),
				prepareArguments(raw) {
					const { quote, check, mistake, fix } = tidyArguments(raw);
					return {
						quote: asText(quote) ?? "",
						check: asCheckText(check) ?? "",
						mistake: asTexts(mistake),
						fix: asTexts(fix),
					};
				},
				execute: async (_id, given) => textResult(await this.#propose(given)),
			}),
			defineTool({
				name: "note_rules",
				label: "Note rules",
				description: toolText("note_rules"),
				parameters: Type.Object({ quotes: texts }),
				prepareArguments: (raw) => ({ quotes: asTexts(tidyArguments(raw).quotes) }),
				execute: async (_id, { quotes }) => {
					this.#noted.push(...quotes);
					return textResult("Noted.");
				},
			}),
		];
	}

	/** A model that kept making one faulty call has read the file all the same. */
	#record(): void {
		const { result } = this.#reviewer.attempt;
		const { file, sections } = this.#reading;
		if (result.cause && !result.hopeless) return;
		const proposals = Map.groupBy(this.#proposals.values(), ({ sentence }) => this.#keyOf(sentence));
		const others = Map.groupBy(new Set(this.#noted), (quote) => this.#keyOf(quote));
		for (const { key } of sections)
			this.#readings.write(key, { proposals: proposals.get(key) ?? [], others: others.get(key)?.length ?? 0 });
		result.remarks.push(`Read ${nameOf(file, this.#reviewer)}, and proposed ${count(this.#proposals.size, "check")}.`);
		result.cause = undefined;
	}

	finish(): void {
		this.#record();
		this.#offer();
	}

	/** The last job of a round that nobody asked for tells the user of all that the round found. */
	#offer(): void {
		const { job, attempt, project } = this.#reviewer;
		const { keys, names } = this.#reading.round;
		const isLast = !attempt.queue
			.jobs()
			.some((other) => other.reading && other.session === job.session && other.id !== job.id);
		const { length } = keys
			.flatMap((key) => this.#readings.read(key)?.proposals ?? [])
			.filter((proposal) => !this.#readings.isAccepted(proposal) && !this.#readings.isDeclined(proposal));
		if (job.requested || !isLast || length === 0) return;
		const text = `Hindsight · ${count(length, "rule")} of ${names.join(" and ")} can be checked. Choose with /hindsight rules.`;
		attempt.queue.notices.post({ project: project.name, level: "info", text });
	}
}
