/** The reviewer's side of a `rules` job: what it reads, its two tools, and the record of what it found. */

import { describe, Refusal } from "../base/errors.ts";
import { lazily } from "../base/package.ts";
import { count, indentContinuation, joinParagraphs } from "../base/strings.ts";
import { findRule } from "../instructions/rules.ts";
import { cleanCheck } from "../learn/arming.ts";
import { cleanProposal } from "../learn/proposal.ts";
import { digestText } from "../review/child/digest.ts";
import type { Duty, Reviewer } from "../review/child/reviewer.ts";
import { rulesNear, sentenceIn } from "../review/instructions.ts";
import type { Job } from "../review/job.ts";
import { requireReadsInside, writeCheck } from "../store/check.ts";
import { text, texts } from "../tools/parameters.ts";
import { tool } from "../tools/tool.ts";
import type { SectionsToRead } from "./planning.ts";
import { nameOf, type ProposedCheck, Readings } from "./sections.ts";

function readingOf({ job }: Reviewer): SectionsToRead {
	return job.reading as SectionsToRead;
}

/** Empty if another reviewer has read the same sections meanwhile. */
function textToRead(reviewer: Reviewer, readings: Readings): string {
	const { file, sections, rest } = readingOf(reviewer);
	if (sections.every(({ key }) => readings.has(key))) return "";
	const name = nameOf(file, reviewer);
	const part = (heading: string, text: string): string =>
		text && `${digestText(heading, { name })}\n  ${indentContinuation(text)}`;
	if (!rest) return part("instruction file", file.text);
	const texts = sections.map(({ text }) => text);
	const room = reviewer.attempt.budget - Buffer.byteLength(texts.join(""));
	const context = rulesNear(rest, texts.join("\n").split("\n"), (room * rest.length) / Buffer.byteLength(rest));
	return joinParagraphs(part("rest of the file", context), part("sections", texts.join("\n\n")));
}

/** The last job of a round that nobody asked for tells the user of all that the round found. */
function offerRound(reviewer: Reviewer, readings: Readings): void {
	const { job, attempt, project } = reviewer;
	const { keys, names } = readingOf(reviewer).round;
	const isSibling = (other: Job): boolean =>
		other.kind === job.kind && other.session === job.session && other.id !== job.id;
	const { length } = keys
		.flatMap((key) => readings.read(key)?.proposals ?? [])
		.filter((proposal) => !readings.isAccepted(proposal) && !readings.isDeclined(proposal));
	if (job.requested || attempt.queue.jobs().some(isSibling) || length === 0) return;
	const text = `Hindsight · ${count(length, "rule")} of ${names.join(" and ")} can be checked. Choose with /hindsight rules.`;
	attempt.queue.notices.post({ project: project.name, level: "info", text });
}

export function readingDuty(reviewer: Reviewer): Duty {
	const readings = new Readings(reviewer);
	/** By sentence and check, so that a repeated call adds nothing. */
	const proposals = new Map<string, ProposedCheck>();
	const noted = new Set<string>();
	let toRead: string | undefined;
	const keyOf = (quote: string): string | undefined =>
		readingOf(reviewer).sections.find(({ text }) => findRule(text, quote))?.key;

	const proposeCheck = tool({
		name: "propose_check",
		parameters: { quote: text(), check: text(), mistake: texts(), fix: texts() },
		async run({ quote, check: given, mistake, fix }) {
			const { tryOnExamples } = await lazily(() => import("./examples.ts"));
			const { file } = readingOf(reviewer);
			try {
				const sentence = sentenceIn(file.text, quote);
				if (!sentence) throw new Error("The quote does not stand in the file. Copy one sentence exactly.");
				if (!keyOf(sentence)) return "Left out: that rule is not in the sections to read now.";
				if (findRule(file.text, sentence)?.checks.length) return "Left out: that rule has a check already.";
				const { doubt } = cleanProposal({ summary: sentence, detail: "", type: "workflow" }, reviewer.project);
				if (doubt) throw new Error(`Leave it out: ${doubt}.`);
				const check = cleanCheck(given);
				requireReadsInside(check);
				tryOnExamples(check, mistake, fix, file.root);
				proposals.set(sentence + writeCheck(check), { sentence, check });
				return "The user will be asked.";
			} catch (error) {
				throw new Refusal(`Not proposed. ${describe(error)}`, { cause: error });
			}
		},
	});

	const noteRules = tool({
		name: "note_rules",
		parameters: { quotes: texts() },
		run({ quotes }) {
			for (const quote of quotes) noted.add(quote);
			return "Noted.";
		},
	});

	const record = (): void => {
		const { result } = reviewer.attempt;
		const { file, sections } = readingOf(reviewer);
		const proposedIn = Map.groupBy(proposals.values(), ({ sentence }) => keyOf(sentence));
		const notedIn = Map.groupBy(noted, keyOf);
		for (const { key } of sections)
			readings.write(key, { proposals: proposedIn.get(key) ?? [], others: notedIn.get(key)?.length ?? 0 });
		result.remarks.push(`Read ${nameOf(file, reviewer)}, and proposed ${count(proposals.size, "check")}.`);
		result.cause = undefined;
	};

	return {
		tools: [proposeCheck, noteRules],
		section() {
			toRead ??= textToRead(reviewer, readings);
			return toRead;
		},
		finish() {
			if (!reviewer.job.reading) return;
			const { cause, hopeless } = reviewer.attempt.result;
			// A model that kept making one faulty call has read the file all the same.
			if (!cause || hopeless) record();
			offerRound(reviewer, readings);
		},
	};
}
