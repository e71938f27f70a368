/** A lesson as a model or an import proposes it, and the entry that it may become. */

import { Refusal } from "../base/errors.ts";
import { pathWithin } from "../base/paths.ts";
import type { Project } from "../base/project.ts";
import { createMask } from "../base/secrets.ts";
import { oneLine } from "../base/strings.ts";
import { checkSize } from "../store/draft.ts";
import { type Content, MAX_ENTRY_BYTES, START_CONFIDENCE } from "../store/entry.ts";
import { GIVEN_KEYS, type GivenKey } from "../store/fields.ts";
import { type Danger, dangerOf } from "./guards.ts";
import type { Said } from "./quote.ts";
import { Unsaved } from "./setbacks.ts";

const MAX_LIST = 12;

export interface Proposal extends Partial<Pick<Content, GivenKey>>, Pick<Content, "summary" | "type" | "detail"> {
	scope?: "project" | "global";
	/** As the model gave it. A faulty check must not cost the lesson, so it is read later. */
	check?: unknown;
	mistake?: string;
	fix?: string;
	/** A quote of the project's instructions, which the user had to say again. */
	instruction?: string;
	replaces?: string;
	/** The id of a stored lesson that says the same in other words. */
	confirms?: string;
}

/** Masked, printable and within the limits. A dangerous lesson is refused, or held unless the user typed the command. */
export function cleanProposal(proposal: Proposal, project: Project, typed: readonly Said[] = []): Content {
	const textIn = (fields: object): string => Object.values(fields).flat().join("\n");
	if (textIn(proposal).length > MAX_ENTRY_BYTES) checkSize(textIn(proposal));
	const found = dangerOf(textIn({ ...proposal, quote: "", mistake: "", fix: "" }));
	const isTyped = ({ passage }: Danger): boolean =>
		typed.some(({ text, unverified }) => !unverified && text.includes(passage) && dangerOf(text));
	const danger = found?.isHeld && isTyped(found) ? undefined : found;
	if (danger && !danger.isHeld) throw new Unsaved(`Not saved: ${danger.reason}.`, danger.reason);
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
		...(danger && { status: "pending", doubt: danger.reason }),
		type: proposal.type,
		confidence: START_CONFIDENCE,
		tags: given.tags ?? [],
		project: project.name,
		files: files?.length ? files : undefined,
		summary,
		detail: detail === summary ? "" : detail,
	};
}
