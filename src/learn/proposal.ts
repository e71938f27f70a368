/** A lesson as a model or an import proposes it, and the entry that it may become. */

import { Refusal } from "../base/errors.ts";
import { type Project, pathWithin } from "../base/project.ts";
import { createMask } from "../base/secrets.ts";
import { clip, oneLine, printable } from "../base/strings.ts";
import { checkSize } from "../store/draft.ts";
import { type Content, type EntryType, MAX_ENTRY_BYTES, START_CONFIDENCE, type StoreFile } from "../store/entry.ts";
import { refusalOf } from "./guards.ts";
import { borrowsFromOutside, type Evidence, type Said, verifyQuote } from "./quote.ts";

const MAX_LIST = 12;

export interface Proposal {
	summary: string;
	type: EntryType;
	detail: string;
	tags?: string[];
	when?: string;
	scope?: "project" | "global";
	files?: string[];
	error?: string;
	quote?: string;
	replaces?: string;
}

export interface Lesson {
	file: StoreFile;
	content: Content;
	/** The message in which the user said it, if they did. */
	said?: Said;
	/** What was not stored as proposed, and why. */
	remark?: string;
}

/** Masked, printable and within the limits. Throws for what may not be stored at all. */
export function cleanProposal(proposal: Proposal, project: Project): Content {
	const whole = Object.values(proposal).flat().join("\n");
	if (whole.length > MAX_ENTRY_BYTES) checkSize(whole);
	const refusal = refusalOf(whole);
	if (refusal) throw new Refusal(`Not saved: ${refusal}.`);
	const mask = createMask();
	const line = (text: string = ""): string | undefined => oneLine(mask(printable(text))) || undefined;
	const lines = (texts: string[] = []): string[] =>
		[...new Set(texts.flatMap((text) => line(text) ?? []))].slice(0, MAX_LIST);
	const summary = line(proposal.summary);
	if (!summary) throw new Refusal("Not saved: the summary is empty. State the rule in one line.");
	const detail = mask(printable(proposal.detail))
		.replace(/^\s*\n/, "")
		.trimEnd();
	const files = lines(proposal.files).flatMap(
		(file) => pathWithin(project.root, file.replace(/:\d+(:\d+)?$/, "")) || [],
	);
	return {
		type: proposal.type,
		confidence: START_CONFIDENCE,
		tags: lines(proposal.tags),
		project: project.name,
		when: line(proposal.when),
		files: files.length > 0 ? files : undefined,
		error: line(proposal.error),
		quote: line(proposal.quote),
		summary,
		detail: detail === summary ? "" : detail,
	};
}

/** Decides the file and the scope. Only the user's own words make a preference or reach beyond the project. */
export function placeLesson(proposal: Proposal, project: Project, evidence: Evidence): Lesson {
	const content = cleanProposal(proposal, project);
	const preference = content.type === "preference";
	const global = proposal.scope === "global";
	const verdict = verifyQuote(content.summary, content.quote, evidence);
	if (!verdict.said) {
		const ordinary: Content = { ...content, type: preference ? "workflow" : content.type, quote: undefined };
		const remark = `It is an ordinary pattern for this project, not ${preference ? "a preference" : "global"}: ${verdict.doubt}.`;
		return { file: "MEMORY.md", content: ordinary, remark: preference || global ? remark : undefined };
	}
	const { said, summary } = verdict;
	if (!preference && !global) return { file: "MEMORY.md", content, said };

	const own = (text: string = ""): boolean => !borrowsFromOutside(text, said, evidence);
	const vouched: Content = {
		...content,
		summary: clip(summary, 1000),
		detail: own(content.detail) ? content.detail : "",
		when: own(content.when) ? content.when : undefined,
		tags: content.tags.filter(own),
		files: content.files?.every(own) ? content.files : undefined,
		error: own(content.error) ? content.error : undefined,
		confidence: preference ? 1 : content.confidence,
		project: global ? undefined : content.project,
	};
	const trimmed = vouched.summary !== content.summary || vouched.detail !== content.detail;
	const remark = trimmed ? "Wording that came from a file or a tool, not from the user, was left out." : undefined;
	return { file: preference ? "USER.md" : "MEMORY.md", content: vouched, said, remark };
}
