/** Saves the lesson that a model proposes: as a new entry, or by confirming one that is stored. */

import { Refusal } from "../base/errors.ts";
import { clip, oneLine, percent } from "../base/strings.ts";
import { isArmed } from "../recall/standing.ts";
import type { Draft } from "../store/draft.ts";
import type { Content, Entry, StoreFile } from "../store/entry.ts";
import { appliesTo, isPending, isPromoted, isQuestion, isStanding, isTaught } from "../store/entry.ts";
import { GIVEN_KEYS } from "../store/fields.ts";
import type { Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";
import { withCheck } from "./arming.ts";
import { afterRelearning } from "./confidence.ts";
import type { LearningContext } from "./context.ts";
import { hasCounted, noteOn, retire } from "./context.ts";
import { forgottenIn, forgottenLike } from "./forgotten.ts";
import type { Placement } from "./placement.ts";
import { isFirstDraft, isUsersOwn, placeLesson, repeatsOutside } from "./placement.ts";
import type { Proposal } from "./proposal.ts";
import { isFromUser } from "./provenance.ts";

export interface Learned {
	entry: Entry;
	isNew: boolean;
	/** What was not stored as proposed, and why. */
	caveats: string[];
	/** Another call could do better. Nothing helps a quote from an old session. */
	canMend: boolean;
	/** Stored lessons that it may repeat or contradict. Only the model can tell. */
	near: Entry[];
}

function refuseIfRetired({ content, said }: Placement, { store, project }: LearningContext): void {
	const promoted = store
		.entries("ARCHIVE.md")
		.find((entry) => isPromoted(entry) && appliesTo(entry, project) && isSameText(content.summary, entry.summary));
	if (promoted) throw new Refusal(`Not saved: the project has this already. It was ${promoted.reason}.`);
	const forgotten = forgottenLike(content.summary, forgottenIn(store, project));
	const isSaidAgain = said && !content.unconfirmed && said.at > Date.parse(forgotten?.archived ?? "");
	if (!forgotten || isSaidAgain) return;
	const message = `Not saved: the user told Pi to forget this (${forgotten.id}). It comes back only with a quote in which they say it again.`;
	throw forgotten.hash ? new PurgedLesson(message) : new Refusal(message);
}

/** Whoever reports this refusal must not write down the lesson's text. */
export class PurgedLesson extends Refusal {}

function referencedEntry(id: string | undefined, entries: Entry[], store: Store): Entry | undefined {
	const entry = entries.find((candidate) => candidate.id === id);
	// Small models fill such arguments with anything, and a retried review finds its own earlier work archived.
	if (entry || !id || !/^(?:hint|user)_/.test(id) || store.entries("ARCHIVE.md").some((old) => old.id === id))
		return entry;
	throw new Refusal(`Not saved: this project has no lesson ${clip(oneLine(id), 40)}. Give a known id, or none.`);
}

/** A stored lesson takes on the user's words if they can vouch for all that it says. */
function teaching(known: Entry, { content, said }: Placement, { evidence }: LearningContext): Partial<Content> {
	if (!said || isTaught(known)) return {};
	if (!known.project && !isFromUser(known.summary, said, evidence)) return {};
	const detail = known.project && content.detail ? content.detail : known.detail;
	const unconfirmed =
		said.unverified || repeatsOutside({ summary: known.summary, detail }, said, evidence) || undefined;
	const isUnchanged = known.quote === said.text && known.unconfirmed === unconfirmed;
	return isUnchanged ? {} : { quote: said.text, unconfirmed, ...(detail !== known.detail && { detail }) };
}

/** A second telling adds what the first lacked. It is evidence only from a session that did not know the lesson. */
function confirm(known: Entry, placement: Placement, context: LearningContext, draft: Draft): Entry {
	const { content } = placement;
	// Whatever is added to a standing or a global lesson reaches every prompt or every project, unchecked.
	const isLocal = !isStanding(known) && known.project !== undefined;
	const lacking = GIVEN_KEYS.filter((key) => isLocal && key !== "quote" && !known[key] && content[key]);
	const changes: Partial<Content> = {
		...Object.fromEntries(lacking.map((key) => [key, content[key]])),
		...teaching(known, placement, context),
	};
	const mayArm = isLocal || (placement.isTrusted && !content.check?.needs);
	if (content.check && mayArm && !isArmed(known)) Object.assign(changes, { check: content.check, disarmed: undefined });
	if (isLocal && content.asks && String(known.asks) !== String(content.asks)) {
		Object.assign(changes, { asks: content.asks, doubt: content.doubt, replaces: content.replaces });
	}
	const evidence = `relearned ${known.id}`;
	const isIndependent = known.session !== context.origin.session && !context.shown.has(known.id);
	if (isIndependent && known.file === "MEMORY.md" && !hasCounted(context, evidence)) {
		Object.assign(changes, afterRelearning(known));
		draft.evidence.push(evidence);
	}
	if (Object.keys(changes).length === 0) return known;
	const entry = draft.patch(known, changes);
	draft.notes.push(
		noteOn(changes.asks ? "Question in /hindsight pending" : `Confirmed (${percent(entry.confidence)})`, entry),
	);
	return entry;
}

/** A lesson saved again in the same words keeps its record, or a model could wipe a bad one by repeating it. */
function inheritedRecord({ file, content }: Placement, replaced: Entry | undefined): Partial<Content> {
	if (replaced?.file !== file || replaced.summary !== content.summary || replaced.detail !== content.detail) return {};
	const { confidence, helped, misled, ignored, applied } = replaced;
	return { confidence, helped, misled, ignored, applied };
}

/** Whether a stored lesson already reaches as far as one in this file and project would. */
function covers(stored: Entry, file: StoreFile, project: string | undefined): boolean {
	return (file !== "USER.md" || stored.file === file) && !(stored.project && !project);
}

function add(placement: Placement, replaced: Entry | undefined, context: LearningContext, draft: Draft): Entry {
	const { file, content } = placement;
	const isHeld = context.approval || isPending(content);
	const entry = draft.add(file, {
		...content,
		...inheritedRecord(placement, replaced),
		...(isHeld && { status: "pending", replaces: replaced?.id }),
		source: context.source,
		session: context.origin.session,
	});
	const verb = isHeld
		? "Waiting in /hindsight pending"
		: isQuestion(entry)
			? "Question in /hindsight pending"
			: "Learned";
	draft.notes.push(noteOn(verb, entry));
	return entry;
}

export async function learn(proposal: Proposal, context: LearningContext): Promise<Learned> {
	const { store, project, origin, evidence } = context;
	const here = (): Entry[] => store.live().filter((entry) => appliesTo(entry, project));
	const learned = here().filter((entry) => entry.project && !isUsersOwn(entry) && entry.session !== origin.session);
	const placed = placeLesson(proposal, {
		project,
		session: origin.session,
		evidence,
		learned,
		replaced: referencedEntry(proposal.replaces, here(), store),
	});
	const placement = await withCheck(placed, proposal, context);
	const { content } = placement;
	const caveats = [...placement.caveats, ...(isPending(content) ? [`It is held for the user: ${content.doubt}.`] : [])];
	const near = proposal.replaces || proposal.confirms ? [] : ((await context.near?.(content.summary)) ?? []);

	return store.change(origin, (draft) => {
		const entries = here();
		const replaced = referencedEntry(proposal.replaces, entries, store);
		const confirmed = referencedEntry(proposal.confirms, entries, store);
		const copies = store.live().filter((entry) => entry !== replaced && isSameText(content.summary, entry.summary));
		const twins = [...new Set([confirmed ?? [], copies].flat())].filter(
			(entry) => entry !== replaced && appliesTo(entry, project),
		);
		const known = twins.find((twin) => covers(twin, placement.file, content.project));
		if (!known) refuseIfRetired(placement, context);
		const entry = known ? confirm(known, placement, context, draft) : add(placement, replaced, context, draft);

		if (!isPending(entry) && !(known && context.approval)) {
			const outdated = twins.filter((twin) => twin !== known && covers(entry, twin.file, twin.project));
			// A lesson of the user's own stays until the question about replacing it is answered.
			const mayGo = (old: Entry): boolean =>
				!isUsersOwn(old) || (placement.isTrusted && !old.enforced) || isFirstDraft(old, placement.said, origin.session);
			for (const old of [replaced ?? [], outdated].flat().filter(mayGo)) retire(old, entry, draft);
		}
		if (!known && entry.project && copies.some((copy) => !appliesTo(copy, project) && !isPending(copy))) {
			draft.notes.push(`Another project learned this too. To have it everywhere: /hindsight scope ${entry.id} global`);
		}
		return {
			entry,
			isNew: !known,
			canMend: caveats.length > (placement.said?.unverified ? 1 : 0),
			caveats,
			near: known ? [] : near.filter((other) => !twins.some(({ id }) => id === other.id)),
		};
	});
}
