/** The two things that a model may do to the store: propose a lesson, and rate one that was shown. */

import { Refusal } from "../base/errors.ts";
import type { Project } from "../base/project.ts";
import { clip, oneLine, percent } from "../base/strings.ts";
import type { Similarities } from "../recall/fusion.ts";
import type { Draft } from "../store/draft.ts";
import { appliesTo, type Content, type Entry, isPending, isPromoted, isStanding } from "../store/entry.ts";
import type { Origin } from "../store/history.ts";
import type { Store } from "../store/store.ts";
import { afterRelearning, afterVerdict, type Verdict } from "./confidence.ts";
import { isRewording, isSameLesson, resembles } from "./duplicates.ts";
import { type Lesson, type Proposal, placeLesson } from "./proposal.ts";
import { fingerprint } from "./purge-hash.ts";
import { type Evidence, sharesSubject } from "./quote.ts";

export const FORGOTTEN = "forgotten";

/** Where a lesson comes from. */
export interface LearningContext {
	store: Store;
	project: Project;
	origin: Origin;
	/** For the entry's `source`. */
	source: string;
	evidence: Evidence;
	/** The ids of the entries in the session's context. */
	shown: ReadonlySet<string>;
	approval: boolean;
	/** The stored entries nearest in meaning to a summary, where recall by meaning is on. */
	likenesses?(summary: string): Promise<Similarities | undefined>;
}

export interface Learned {
	entry: Entry;
	isNew: boolean;
	remark?: string;
}

/** The archived entry that bars this summary, if the user forgot one like it. */
export function forgottenLike(summary: string, store: Store, project: Project): Entry | undefined {
	const hash = fingerprint(summary);
	return store
		.entries("ARCHIVE.md")
		.filter((entry) => entry.reason === FORGOTTEN && appliesTo(entry, project))
		.findLast((entry) => (entry.hash ? entry.hash === hash : resembles(summary, entry.summary)));
}

function refuseIfRetired({ content, said }: Lesson, { store, project }: LearningContext): void {
	const forgotten = forgottenLike(content.summary, store, project);
	const promoted = store.entries("ARCHIVE.md").filter((entry) => isPromoted(entry) && appliesTo(entry, project));
	const shared = promoted.find((entry) => isSameLesson(content.summary, entry.summary));
	if (shared) throw new Refusal(`Not saved: the project has this already. It was ${shared.reason}.`);
	if (!forgotten || (said && said.at > Date.parse(forgotten.archived ?? ""))) return;
	throw new Refusal(
		"Not saved: the user told Pi to forget this. It comes back only with a quote in which they say it again.",
	);
}

function entryToReplace(id: string, lesson: Lesson, entries: Entry[], store: Store): Entry | undefined {
	const old = entries.find((entry) => entry.id === id);
	if (!old) {
		// Small models fill `replaces` with anything, and a retried review finds its own earlier work.
		if (!/^(?:hint|user)_/.test(id) || store.entries("ARCHIVE.md").some((entry) => entry.id === id)) return undefined;
		throw new Refusal(
			`Not saved: this project has no lesson ${clip(oneLine(id), 40)}. Give a known id, or leave out replaces.`,
		);
	}
	const { said, content } = lesson;
	if (isStanding(old) && !(said && content.quote && speaksAgainst(old, content.quote))) {
		throw new Refusal(
			`Not saved: ${id} is the user's own. Replacing it takes a quote in which they change their mind about it.`,
		);
	}
	return old;
}

/** The user names the old subject, or gives a rule in the same words for another: "use yarn" after "use pnpm". */
function speaksAgainst(old: Entry, quote: string): boolean {
	const changes = /\b(?:instead|no longer|any ?more|from now on|switch\w*|changed? my mind|actually)\b|改用|换成|不再/i;
	const states = /\b(?:always|never|prefer|use|not|no|stop|don['’]?t|now)\b|[^ -~]/i;
	const sameForm = /\buse\b|用/i.test(old.summary) && /\buse\b|用/i.test(quote);
	if (sharesSubject(`${old.summary} ${old.when ?? ""}`, quote)) return changes.test(quote) || states.test(quote);
	return sameForm && changes.test(quote);
}

function hasCounted({ store, origin }: LearningContext, evidence: string): boolean {
	return store.history
		.read()
		.some((change) => change.session === origin.session && change.evidence?.includes(evidence));
}

/** A second telling may add the cues that the first lacked. Only one from a session that did not know it is evidence. */
function merge(known: Entry, { content }: Lesson, context: LearningContext, draft: Draft): Entry {
	// Whatever is added to these reaches every prompt or every project, and nobody has vouched for it.
	const open = !isStanding(known) && known.project !== undefined;
	const lacking = (["when", "files", "error"] as const).filter((key) => open && !known[key] && content[key]);
	const changes: Partial<Content> = Object.fromEntries(lacking.map((key) => [key, content[key]]));
	const evidence = `relearned ${known.id}`;
	const independent = known.session !== context.origin.session && !context.shown.has(known.id);
	if (independent && known.file === "MEMORY.md" && !hasCounted(context, evidence)) {
		Object.assign(changes, afterRelearning(known));
		draft.evidence.push(evidence);
	}
	if (Object.keys(changes).length === 0) return known;
	const entry = draft.patch(known, changes);
	draft.notes.push(`Confirmed (${percent(entry.confidence)}): ${entry.summary}`);
	return entry;
}

/** A lesson saved again in the same words keeps its record, or a model could wipe a bad one by repeating it. */
function inherited({ file, content }: Lesson, replaced: Entry | undefined): Partial<Content> {
	if (replaced?.file !== file || replaced.summary !== content.summary || replaced.detail !== content.detail) return {};
	const { confidence, helped, misled, ignored, applied } = replaced;
	return { confidence, helped, misled, ignored, applied };
}

export async function learn(proposal: Proposal, context: LearningContext): Promise<Learned> {
	const { store, project, origin, source, approval } = context;
	const lesson = placeLesson(proposal, project, context.evidence);
	const { file, content, remark } = lesson;
	const likenesses = await context.likenesses?.(content.summary);
	const isTwin = (entry: Entry): boolean =>
		isSameLesson(content.summary, entry.summary) ||
		isRewording(content.summary, entry.summary, likenesses?.get(entry) ?? 0);
	return store.change(origin, (draft) => {
		const everywhere = store.live();
		const entries = everywhere.filter((entry) => appliesTo(entry, project));
		const replaced = proposal.replaces ? entryToReplace(proposal.replaces, lesson, entries, store) : undefined;
		const twins = everywhere.filter((entry) => entry !== replaced && isTwin(entry));
		const twinsHere = twins.filter((entry) => appliesTo(entry, project));
		// The user's word raises a lesson to a preference, or a project's lesson to a global one.
		const covers = (twin: Entry): boolean =>
			(file !== "USER.md" || twin.file === file) && !(twin.project && !content.project);
		const known = twinsHere.find(covers);
		if (known) {
			if (replaced && !approval) retire(replaced, known, draft);
			return { entry: merge(known, lesson, context, draft), isNew: false, remark };
		}
		refuseIfRetired(lesson, context);

		const pending = approval ? { status: "pending", replaces: replaced?.id } : {};
		const entry = draft.add(file, {
			...content,
			...inherited(lesson, replaced),
			source,
			session: origin.session,
			...pending,
		});
		draft.notes.push(`${approval ? "Waiting in /hindsight pending" : "Learned"}: ${entry.summary}`);
		const superseded = [replaced, ...twinsHere.filter((twin) => twin.file === "MEMORY.md" || file === "USER.md")];
		if (!approval) for (const old of superseded) if (old) retire(old, entry, draft);
		if (entry.project && twins.some((twin) => !appliesTo(twin, project) && !isPending(twin))) {
			draft.notes.push(`Another project learned this too. To have it everywhere: /hindsight scope ${entry.id} global`);
		}
		return { entry, isNew: true, remark };
	});
}

export function retire(old: Entry, successor: Entry, draft: Draft): void {
	draft.archive(old, `replaced by ${successor.id}`);
	draft.notes.push(`Replaced: ${old.summary}`);
}

/** Gives the entry as it is afterwards. A session counts each verdict on an entry once. */
export function rate(
	id: string,
	verdict: Verdict,
	reason: string | undefined,
	context: LearningContext,
): Promise<Entry> {
	const { store, origin, shown } = context;
	return store.change(origin, (draft) => {
		const entry = shown.has(id) ? store.live().find((candidate) => candidate.id === id) : undefined;
		if (!entry)
			throw new Refusal(`Not rated: ${clip(oneLine(id), 40)} is not among the lessons that the agent was shown.`);
		const evidence = `${verdict} ${id}`;
		if (entry.file === "USER.md" || hasCounted(context, evidence)) return entry;
		const rated = draft.patch(entry, afterVerdict(entry, verdict));
		draft.evidence.push(evidence);
		const why = reason ? ` (${clip(oneLine(reason), 200)})` : "";
		draft.notes.push(
			`Rated ${verdict}, ${percent(entry.confidence)} → ${percent(rated.confidence)}: ${entry.summary}${why}`,
		);
		return rated;
	});
}
