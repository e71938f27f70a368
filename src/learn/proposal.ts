/** A lesson as a model or an import proposes it, and the entry that it may become. */

import { Refusal } from "../base/errors.ts";
import { type Project, pathWithin } from "../base/project.ts";
import { createMask } from "../base/secrets.ts";
import { clip, oneLine } from "../base/strings.ts";
import { checkSize } from "../store/draft.ts";
import { type Content, MAX_ENTRY_BYTES, START_CONFIDENCE, type StoreFile } from "../store/entry.ts";
import type { GivenKey } from "../store/fields.ts";
import { GIVEN_KEYS } from "../store/fields.ts";
import { refusalOf } from "./guards.ts";
import { borrowsFromOutside, type Evidence, type Said, verifyQuote } from "./quote.ts";

const MAX_LIST = 12;

export interface Proposal extends Partial<Pick<Content, GivenKey>>, Pick<Content, "summary" | "type" | "detail"> {
	scope?: "project" | "global";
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
	const line = (text: string = ""): string | undefined => oneLine(mask(text)) || undefined;
	const lines = (texts: string[] = []): string[] =>
		[...new Set(texts.flatMap((text) => line(text) ?? []))].slice(0, MAX_LIST);
	const summary = line(proposal.summary);
	if (!summary) throw new Refusal("Not saved: the summary is empty. State the rule in one line.");
	const detail = mask(proposal.detail)
		.replace(/^\s*\n/, "")
		.trimEnd();
	const given: Pick<Proposal, GivenKey> = Object.fromEntries(
		GIVEN_KEYS.map((key) => {
			const value = proposal[key];
			return [key, Array.isArray(value) ? lines(value) : line(value)];
		}),
	);
	const files = given.files?.flatMap((file) => pathWithin(project.root, file.replace(/:\d+(:\d+)?$/, "")) || []);
	return {
		...given,
		type: proposal.type,
		confidence: START_CONFIDENCE,
		tags: given.tags ?? [],
		project: project.name,
		files: files?.length ? files : undefined,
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
		const remark = `It is an ordinary lesson for this project, not ${preference ? "a preference" : "global"}: ${verdict.doubt}.`;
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
