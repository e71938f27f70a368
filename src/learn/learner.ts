/** Saves the lesson that a model proposes: as a new entry, or by confirming one that is stored. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Draft } from "../store/draft.ts";
import type { Content, Entry, StoreFile } from "../store/entry.ts";
import { appliesTo, isPending, isPromoted, isQuestion } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";
import { withCheck } from "./arming.ts";
import { confirm } from "./confirming.ts";
import type { LearningContext } from "./context.ts";
import { noteOn, retire } from "./context.ts";
import { fileByPaths } from "./filing.ts";
import { forgottenIn, forgottenLike } from "./forgotten.ts";
import type { Placement } from "./placement.ts";
import { isFirstDraft, isUsersOwn, placeLesson } from "./placement.ts";
import type { Proposal } from "./proposal.ts";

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

/** A successor keeps the triggers that it does not name. One in the same words keeps the record too, good or bad. */
function inherited({ file, content }: Placement, replaced: Entry | undefined, { root }: Project): Partial<Content> {
	if (replaced?.file !== file || replaced.project !== content.project) return {};
	const files = replaced.files?.filter((name) => existsSync(resolve(root, name)));
	const triggers = {
		when: content.when ?? replaced.when,
		error: content.error ?? replaced.error,
		files: content.files ?? (files?.length ? files : undefined),
	};
	if (replaced.summary !== content.summary || replaced.detail !== content.detail) return triggers;
	const { confidence, helped, misled, ignored, repeated, applied, check } = replaced;
	return { ...triggers, confidence, helped, misled, ignored, repeated, applied, check: content.check ?? check };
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
		...inherited(placement, replaced, context.project),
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

/** Replacing a lesson by its own summary, on the user's word, says that they had to repeat it. */
function asRepetition(proposal: Proposal, entries: Entry[]): Proposal {
	const isRepeated =
		proposal.quote &&
		entries.some(({ id, summary }) => id === proposal.replaces && isSameText(summary, proposal.summary));
	return isRepeated ? { ...proposal, confirms: proposal.replaces, replaces: undefined } : proposal;
}

export async function learn(given: Proposal, started: LearningContext): Promise<Learned> {
	const { proposal: filed, context } = fileByPaths(given, started);
	const { store, project, origin, evidence } = context;
	const isElsewhere = project !== started.project;
	const isNamed = ({ id }: Entry): boolean => id === given.replaces || id === given.confirms;
	const here = (): Entry[] =>
		store.live().filter((entry) => appliesTo(entry, project) || (isNamed(entry) && appliesTo(entry, started.project)));
	const proposal = asRepetition(filed, here());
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
		if (!known && isElsewhere) draft.notes.push(`It is filed under ${project.name}, where its files are.`);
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
