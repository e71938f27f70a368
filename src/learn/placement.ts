/** Decides where a proposed lesson goes: into this project, further on the user's word, or into a question. */

import { citedPath } from "../recall/cited.ts";
import { type Content, type Entry, isPending, isUsersOwn, ownerOf, type StoreFile } from "../store/entry.ts";
import type { LearningContext } from "./context.ts";
import { CUES } from "./merge.ts";
import { decide } from "./policy.ts";
import { cleanProposal, type Proposal } from "./proposal.ts";
import { isFromUser, isInOwnWords, repeatsPassage } from "./provenance.ts";
import { findQuote, type Said, sentencesOf } from "./quote.ts";
import { type Caveat, partNames, Unsaved } from "./setbacks.ts";
import { doubtAbout, isUnconfirmed, type Occasion, ownerFacing, wordFor } from "./word.ts";

/** A part of a proposal that another call could get right. */
export type Mend = "quote" | "wording" | "check";

export interface Placement {
	/** The proposal as an ordinary lesson of this project, with nothing left out. */
	proposed: Content;
	/** Where it goes and as what, if it is new. */
	file: StoreFile;
	content: Content;
	/** The user's sentence, if the quote was found. */
	said?: Said;
	caveats: Caveat[];
	mends: Mend[];
	/** A check that is armed only on the user's yes, and why. */
	burden?: Pick<Content, "check" | "doubt">;
}

/** The stored lessons that bear on a proposal. */
interface Related {
	replaced?: Entry;
	amended?: Entry;
	/** This project's lessons that the user never vouched for. Each may have come from a file in an earlier session. */
	learned?: readonly Entry[];
}

const ASK_NAMES = { preference: "a preference", global: "for every project", replacement: "a replacement" };
type Reach = keyof typeof ASK_NAMES;

function nameOf(asks: Reach[]): string {
	return asks.map((ask) => ASK_NAMES[ask]).join(", ");
}

/** A successor takes the place of the user's own lesson, unless the proposal narrows it to this project. */
function reachOf({ type, scope }: Proposal, replaced: Entry | undefined): Reach[] {
	const own = replaced && isUsersOwn(replaced) ? replaced : undefined;
	const isPreference = type === "preference" || own?.file === "USER.md";
	const isGlobal = scope === "global" || (own !== undefined && !own.project && scope !== "project");
	return [...(isPreference ? ["preference" as const] : []), ...(isGlobal ? ["global" as const] : [])];
}

/** After outside text was read, only the user's own words may go beyond this project. */
function withOwnWordsOnly(
	content: Content,
	said: Said,
	typed: Said[],
): { content: Content; dropped: (keyof Content)[] } {
	// The reason for a rule is usually the sentence beside it.
	const own = [said.text, ...sentencesOf(typed.findLast(({ at }) => at === said.at)?.text ?? "")];
	const isOwn = (words: string): boolean => own.some((text) => isInOwnWords(words, { ...said, text }));
	const dropped = (["detail", ...CUES] as const).filter((key) => !sentencesOf(String(content[key] ?? "")).every(isOwn));
	const blanks = Object.fromEntries(dropped.map((key) => [key, { detail: "", tags: [] }[key as string]]));
	return { content: { ...content, ...blanks }, dropped };
}

/** Repeating an untaught lesson counts as repeating outside text. */
function withEchoes(occasion: Occasion, summary: string, { learned = [], replaced }: Related): Occasion {
	const { evidence, origin } = occasion;
	const earlier = learned.filter(({ id }) => id !== replaced?.id).map((entry) => `${entry.summary}\n${entry.detail}`);
	const hasOutside = evidence.hasOutside || repeatsPassage([summary], earlier.join("\n"), evidence.typed);
	return { origin, evidence: { ...evidence, hasOutside } };
}

export function placeLesson(
	proposal: Proposal,
	context: Pick<LearningContext, "project" | "evidence" | "origin" | "approval">,
	related: Related = {},
): Placement {
	const { project, evidence } = context;
	const { replaced, amended } = related;
	const stored = (replaced ?? amended)?.files;
	const files = proposal.files?.map((file) => (stored?.includes(file) ? file : citedPath(file, project)));
	const clean = cleanProposal({ ...proposal, ...(files && { files }) }, project, evidence.typed);
	const said = findQuote(clean.quote, evidence.typed);
	const inDoubt = (content: Content): true | undefined => (said && isUnconfirmed(content, said, evidence)) || undefined;
	const type = clean.type === "preference" ? "workflow" : clean.type;
	const proposed: Content = { ...clean, type, quote: said?.text, unconfirmed: inDoubt(clean) };

	const reach = reachOf(proposal, replaced);
	const far =
		said && reach.length > 0 && evidence.hasOutside
			? withOwnWordsOnly(proposed, said, evidence.typed)
			: { content: proposed, dropped: [] };
	const occasion = said && (reach.length > 0 || replaced) ? withEchoes(context, clean.summary, related) : context;
	const word = inDoubt(far.content) ? "doubtful" : wordFor(said, { text: clean.summary, lesson: replaced }, occasion);
	const grounds = { word, approval: context.approval || isPending(clean) };
	const replacing = replaced ? decide("replace", ownerFacing(replaced, said, context), grounds) : "apply";
	const spreading = reach.length > 0 ? decide("spread", ownerOf({ ...proposed, file: "MEMORY.md" }), grounds) : "apply";

	const noWord = clean.quote ? "the quote is not in what the user typed" : "no quote was given";
	if (replacing === "refuse") {
		throw new Unsaved(
			`Not saved: ${replaced?.id} is the user's own, and ${noWord}. Replacing it takes their exact words.`,
			"it would replace a lesson of yours unasked",
		);
	}
	const doubt = doubtAbout(proposed, said, word, replaced);
	// Nothing mends a quote from an old session, or a doubt that other words would not lift.
	const isMisworded =
		said && !said.unverified && (proposed.unconfirmed || !isFromUser(clean.summary, said, occasion.evidence));
	const fault = said ? isMisworded && "wording" : evidence.typed.length > 0 && "quote";
	const local = (forModel: string | false | undefined, forUser?: string, content = proposed): Placement => ({
		proposed,
		file: "MEMORY.md",
		content,
		said,
		caveats: forModel ? [{ forModel, forUser }] : [],
		mends: forModel && fault ? [fault] : [],
	});
	const asks: Reach[] = [
		...(spreading === "refuse" ? [] : reach),
		...(replacing === "ask" ? ["replacement" as const] : []),
	];
	if (replacing === "ask" || spreading === "ask") {
		const content = { ...proposed, asks, doubt, replaces: replacing === "ask" ? replaced?.id : undefined };
		const caveat = `It holds in this project, and the user is asked before it becomes ${nameOf(asks)}: ${doubt}.`;
		return local(!grounds.approval && caveat, undefined, content);
	}
	if (spreading === "refuse")
		return local(
			`It is an ordinary lesson of this project, not ${nameOf(reach)}: ${noWord}.`,
			`its place ${reach.includes("global") ? "in every project" : "among your preferences"}, since you did not type such a rule`,
		);
	if (reach.length === 0 && said)
		return local(
			proposed.unconfirmed && `It is not shown as the user's rule: ${doubt}.`,
			`its standing as your rule, since ${doubt}`,
		);
	if (reach.length === 0)
		return local(clean.quote && `It has no quote: ${noWord}.`, "a quote, since you did not type it");
	const isPreference = reach.includes("preference");
	const content: Content = {
		...far.content,
		...(isPreference && { type: "preference", confidence: 1 }),
		project: reach.includes("global") ? undefined : proposed.project,
		unconfirmed: undefined,
	};
	const loss = `It is saved without its ${far.dropped.join(", ")}, which the user did not type.`;
	const lost = `its ${partNames(far.dropped)}, since only your own words may go beyond this project`;
	return {
		...local(far.dropped.length > 0 && loss, lost, content),
		file: isPreference ? "USER.md" : "MEMORY.md",
		mends: [],
	};
}
