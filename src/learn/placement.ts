/**
 * Decides where a proposed lesson goes. A preference, a global lesson and the replacement of the user's own lesson
 * reach far, so they need the user's typed words, and become a question if outside text could be their source.
 */

import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { citedPath } from "../recall/cited.ts";
import type { Content, Entry, StoreFile } from "../store/entry.ts";
import { isStanding, isTaught } from "../store/entry.ts";
import { GIVEN_KEYS } from "../store/fields.ts";
import type { Proposal } from "./proposal.ts";
import { cleanProposal } from "./proposal.ts";
import type { Evidence } from "./provenance.ts";
import { isFromUser, isInOwnWords, repeatsPassage } from "./provenance.ts";
import type { Said } from "./quote.ts";
import { findQuote } from "./quote.ts";

export interface Placement {
	file: StoreFile;
	content: Content;
	/** The user's sentence, if the quote was found. */
	said?: Said;
	/** No outside text can be its source. */
	isTrusted: boolean;
	/** What was not stored as proposed, and why. */
	caveats: string[];
}

export interface Surroundings {
	project: Project;
	session?: string;
	evidence: Evidence;
	/** The lesson that the proposal replaces. */
	replaced?: Entry;
	/** This project's lessons that the user never vouched for. Each may have come from a file in an earlier session. */
	learned?: readonly Entry[];
}

const ASK_NAMES: Record<string, string> = {
	preference: "a preference",
	global: "for every project",
	replacement: "a replacement",
};

export function isUsersOwn(entry: Entry): boolean {
	return isStanding(entry) || isTaught(entry) || entry.enforced === true;
}

/** This session made it from the same sentence, so replacing it mends a save and overrules nobody. */
export function isFirstDraft(entry: Entry, said: Said | undefined, session: string | undefined): boolean {
	const isLocal = entry.project !== undefined && !isStanding(entry) && !entry.enforced;
	return isLocal && said !== undefined && entry.quote === said.text && entry.session === session;
}

/** A successor takes the place of the user's own lesson, unless the proposal narrows it to this project. */
function reachOf({ type, scope }: Proposal, replaced: Entry | undefined): string[] {
	const own = replaced && isUsersOwn(replaced) ? replaced : undefined;
	const wanted = {
		preference: type === "preference" || own?.file === "USER.md",
		global: scope === "global" || (own !== undefined && !own.project && scope !== "project"),
		replacement: own !== undefined,
	};
	return Object.entries(wanted).flatMap(([name, isWanted]) => (isWanted ? name : []));
}

/** After outside text was read, only the user's own words may go beyond this project. */
function withOwnWordsOnly(content: Content, said: Said): { content: Content; dropped: string[] } {
	const keys = (["detail", ...GIVEN_KEYS] as const).filter((key) => key !== "quote");
	const dropped = keys.filter((key) => !isInOwnWords([content[key] ?? []].flat().join(", "), said));
	const blanks = Object.fromEntries(dropped.map((key) => [key, { detail: "", tags: [] }[key as string]]));
	return { content: { ...content, ...blanks }, dropped };
}

export function repeatsOutside(
	{ summary, detail }: Pick<Content, "summary" | "detail">,
	said: Said,
	evidence: Evidence,
): boolean {
	const borrowed = [summary, detail].filter((text) => !isInOwnWords(text, said));
	return evidence.hasOutside && borrowed.length > 0 && repeatsPassage(borrowed, evidence.outside(), evidence.typed);
}

function doubtAbout(said: Said, isUnconfirmed: boolean | undefined, replaced: Entry | undefined): string {
	if (said.unverified) return "the quote is from an old session, where typed words cannot be told from piped text";
	if (isUnconfirmed) return "it repeats a passage from a file or a tool";
	if (replaced?.enforced) return "the lesson that it replaces is enforced";
	return "text from files or tools was in the conversation, and the summary is not in the user's own words";
}

export function placeLesson(
	proposal: Proposal,
	{ project, session, evidence, replaced, learned = [] }: Surroundings,
): Placement {
	const files = proposal.files?.map((file) => (replaced?.files?.includes(file) ? file : citedPath(file, project)));
	const clean = cleanProposal({ ...proposal, ...(files && { files }) }, project, evidence.typed);
	const said = findQuote(clean.quote, evidence.typed);
	const reach = reachOf(proposal, replaced && isFirstDraft(replaced, said, session) ? undefined : replaced);
	const reachName = reach.map((name) => ASK_NAMES[name]).join(", ");
	const ordinary: Content = {
		...clean,
		type: clean.type === "preference" ? "workflow" : clean.type,
		quote: said?.text,
	};

	if (!said) {
		const why = clean.quote ? "the quote is not in what the user typed" : "no quote was given";
		if (reach.includes("replacement")) {
			throw new Refusal(
				`Not saved: ${replaced?.id} is the user's own, and ${why}. Replacing it takes their exact words.`,
			);
		}
		const caveat = reach.length > 0 ? `It is an ordinary lesson of this project, not ${reachName}` : "It has no quote";
		return {
			file: "MEMORY.md",
			content: ordinary,
			isTrusted: false,
			caveats: reach.length > 0 || clean.quote ? [`${caveat}: ${why}.`] : [],
		};
	}

	const earlier = learned
		.filter((entry) => entry.id !== replaced?.id)
		.map((entry) => `${entry.summary}\n${entry.detail}`)
		.join("\n");
	const echoesLearned = reach.length > 0 && repeatsPassage([clean.summary], earlier, evidence.typed);
	const isTrusted = isFromUser(clean.summary, said, { hasOutside: evidence.hasOutside || echoesLearned });
	const leavesProject = reach.includes("preference") || reach.includes("global");
	const own =
		isTrusted && leavesProject && evidence.hasOutside
			? withOwnWordsOnly(ordinary, said)
			: { content: ordinary, dropped: [] };
	const unconfirmed = said.unverified || repeatsOutside(own.content, said, evidence) || undefined;
	const doubt = doubtAbout(said, unconfirmed, replaced);

	if (reach.length === 0) {
		const caveats = unconfirmed ? [`It is not shown as the user's rule: ${doubt}.`] : [];
		return { file: "MEMORY.md", content: { ...ordinary, unconfirmed }, said, isTrusted, caveats };
	}
	if (!isTrusted || unconfirmed || replaced?.enforced) {
		const question = {
			unconfirmed,
			asks: reach,
			doubt: clean.doubt ?? doubt,
			replaces: reach.includes("replacement") ? replaced?.id : undefined,
		};
		const caveat = `It holds in this project, and the user is asked before it becomes ${reachName}: ${doubt}.`;
		return { file: "MEMORY.md", content: { ...ordinary, ...question }, said, isTrusted: false, caveats: [caveat] };
	}
	const isPreference = reach.includes("preference");
	const content: Content = {
		...own.content,
		...(isPreference && { type: "preference", confidence: 1 }),
		project: reach.includes("global") ? undefined : ordinary.project,
		pinned: replaced?.pinned,
	};
	const caveats =
		own.dropped.length > 0 ? [`Left out, as not in the user's own words: ${own.dropped.join(", ")}.`] : [];
	return { file: isPreference ? "USER.md" : "MEMORY.md", content, said, isTrusted, caveats };
}
