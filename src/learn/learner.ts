/** Saves the lesson that a model proposes: as a new entry, or by confirming one that is stored. */

import { Refusal } from "../base/errors.ts";
import { clip, oneLine } from "../base/strings.ts";
import type { Draft } from "../store/draft.ts";
import { appliesTo, type Entry, isPending, ownerOf, type StoreFile } from "../store/entry.ts";
import type { Store } from "../store/store.ts";
import { isSameText } from "../text/same-text.ts";
import { withTriedCheck } from "./arming.ts";
import { type LearningContext, noteOn } from "./context.ts";
import { fileByPaths } from "./filing.ts";
import { refuseIfForgotten } from "./forgotten.ts";
import { holdsAllOf } from "./merge.ts";
import { type Mend, type Placement, placeLesson } from "./placement.ts";
import { decide } from "./policy.ts";
import type { Proposal } from "./proposal.ts";
import { askToArm, type Revision, revise } from "./revising.ts";
import type { Caveat } from "./setbacks.ts";
import { fromPredecessor, fromTwin, supersede } from "./superseding.ts";
import { tieToInstruction } from "./tying.ts";
import { ownerFacing, wordFor } from "./word.ts";

export interface Learned {
	entry: Entry;
	isNew: boolean;
	/** A change to a stored lesson that waits for the user. */
	question?: Entry;
	caveats: Caveat[];
	mends: Mend[];
	/** Stored lessons that it may repeat or contradict. Only the model can tell. */
	near: Entry[];
}

function referencedEntry(id: string | undefined, entries: Entry[], store: Store): Entry | undefined {
	const entry = entries.find((candidate) => candidate.id === id);
	// Small models fill such arguments with anything, and a retried review finds its own earlier work archived.
	if (entry || !id || !/^(?:hint|user)_/.test(id) || store.entries("ARCHIVE.md").some((old) => old.id === id))
		return entry;
	throw new Refusal(`Not saved: this project has no lesson ${clip(oneLine(id), 40)}. Give a known id, or none.`);
}

/** Whether a stored lesson already reaches as far as one in this file and project would. */
function covers(stored: Entry, file: StoreFile, project: string | undefined): boolean {
	return (file !== "USER.md" || stored.file === file) && !(stored.project && !project);
}

function add({ file, content }: Placement, { instruction }: Proposal, context: LearningContext, draft: Draft): Entry {
	const approval = context.approval || isPending(content);
	const isHeld = decide("save", ownerOf({ ...content, file }), { approval }) === "ask";
	const entry = draft.add(file, {
		...content,
		...(isHeld && { status: "pending" }),
		...(instruction && { instruction, repeated: 1 }),
		source: context.source,
		session: context.origin.session,
	});
	const learned = instruction ? "Your instructions say it, and you had to say it again" : "Learned";
	draft.notes.push(noteOn(isHeld ? "Proposed" : learned, entry));
	if (entry.doubt) draft.notes.push(`You were asked about it because ${entry.doubt}.`);
	return entry;
}

/** Gives the entry once it has taken the place of those of its twins that may go. */
function absorb(first: Entry, twins: Entry[], { said }: Placement, context: LearningContext, draft: Draft): Entry {
	return twins.reduce((entry, twin) => {
		const owner = ownerFacing(twin, said, context);
		const grounds = { word: wordFor(said, { text: entry.summary }, context), approval: context.approval };
		const inherited = fromTwin(entry, twin);
		const isCovered = covers(entry, twin.file, twin.project) && isSameText(entry.summary, twin.summary);
		const isRedundant = owner === "model" || (isCovered && holdsAllOf(inherited.check, twin.check));
		return isRedundant && decide("replace", owner, grounds) === "apply"
			? supersede(entry, twin, inherited, draft)
			: entry;
	}, first);
}

/** To replace a lesson by its own summary is to amend it, or with only a new quote to say that the user repeated it. */
function readIntent(proposal: Proposal, entries: Entry[]): { proposal: Proposal; revision: Revision } {
	const same = entries.find(({ id, summary }) => id === proposal.replaces && isSameText(summary, proposal.summary));
	const hasNewDetail = Boolean(proposal.detail) && proposal.detail !== same?.detail;
	// The model's own lesson starts afresh in other words, without its record.
	if (!same || (hasNewDetail && ownerOf(same) === "model")) return { proposal, revision: { kind: "confirmation" } };
	return {
		proposal: { ...proposal, confirms: same.id, replaces: undefined },
		revision: { kind: proposal.quote && !hasNewDetail ? "confirmation" : "amendment" },
	};
}

/** A preference follows the user to every project, unless it cites files or stands for one that is kept to this project. */
function withScope(proposal: Proposal, entries: Entry[]): Proposal {
	const { type, scope, files, summary, confirms, replaces } = proposal;
	const isMeant = (entry: Entry): boolean =>
		[confirms, replaces].includes(entry.id) || isSameText(entry.summary, summary);
	const isLocal = files?.length || entries.some((entry) => entry.file === "USER.md" && entry.project && isMeant(entry));
	return type === "preference" && !scope && !isLocal ? { ...proposal, scope: "global" } : proposal;
}

export async function learn(given: Proposal, started: LearningContext): Promise<Learned> {
	const { proposal: filed, context } = given.instruction
		? tieToInstruction(given, started)
		: fileByPaths(given, started);
	const { store, project, origin } = context;
	const isNamed = ({ id }: Entry): boolean => id === given.replaces || id === given.confirms;
	// What joins a tied entry lapses with its sentence. The agent has no instructions to look in, but a hold gave it the id.
	const isInForce = (entry: Entry): boolean =>
		!entry.instruction ||
		Boolean(context.findInstruction ? context.findInstruction(entry.instruction) : isNamed(entry));
	const lapsed = new Set(
		store.live().flatMap((entry) => (appliesTo(entry, project) && !isInForce(entry) ? entry.id : [])),
	);
	const lessons = (): Entry[] => store.live().filter((entry) => !entry.amends && !lapsed.has(entry.id));
	const here = (): Entry[] =>
		lessons().filter((entry) => appliesTo(entry, project) || (isNamed(entry) && appliesTo(entry, started.project)));
	const { proposal, revision } = readIntent(withScope(filed, here()), here());
	const learned = here().filter((entry) => ownerOf(entry) === "model" && entry.session !== origin.session);
	const named = referencedEntry(proposal.replaces, here(), store);
	const placed = placeLesson(proposal, context, { learned, replaced: named });
	const { summary } = placed.content;
	const findTwins = (): { twins: Entry[]; known?: Entry } => {
		const confirmed = referencedEntry(proposal.confirms, here(), store);
		const twins = [...new Set([confirmed ?? [], here().filter((entry) => isSameText(summary, entry.summary))].flat())]
			.filter((entry) => entry.id !== named?.id)
			.filter((entry) => appliesTo(entry, project));
		return { twins, known: twins.find((twin) => covers(twin, placed.file, placed.content.project)) };
	};
	const placement = await withTriedCheck(placed, proposal, context, findTwins().known);
	const { content, caveats } = placement;
	const near = proposal.replaces || proposal.confirms ? [] : ((await context.near?.(summary)) ?? []);

	return store.change(origin, (draft) => {
		const { twins, known } = findTwins();
		if (!known) refuseIfForgotten(placement, context);
		const saved = known
			? revise(known, placement, revision, context, draft)
			: { entry: add(placement, proposal, context, draft) };
		let { entry } = saved;
		// The placement judged the lesson as it was then, so one that has changed owner since stays.
		const replaced = here().find((old) => named && old.id === named.id && ownerOf(old) === ownerOf(named));
		if (!isPending(entry) && !isPending(content)) {
			if (replaced && !content.replaces)
				entry = supersede(entry, replaced, fromPredecessor(entry, replaced, project), draft);
			const others = twins.filter((twin) => twin !== known);
			entry = absorb(entry, others, placement, context, draft);
		}
		if (!known && project !== started.project)
			draft.notes.push(`It is filed under ${project.name}, where its files are.`);
		// A stored lesson keeps its wording.
		const mends = placement.mends.filter((part) => !known || part !== "wording");
		return {
			...saved,
			...(!known && { question: askToArm(entry, placement, context, draft) }),
			entry,
			isNew: !known,
			mends,
			caveats: isPending(content) ? [...caveats, { forModel: `It is held for the user: ${content.doubt}.` }] : caveats,
			near: known ? [] : near.filter((other) => !twins.some(({ id }) => id === other.id)),
		};
	});
}
