/** Changes a stored lesson that a model saves again or amends. What may not apply at once becomes one question. */

import { pick } from "../base/objects.ts";
import { percent } from "../base/strings.ts";
import { timestamp } from "../base/time.ts";
import { isArmed } from "../recall/standing.ts";
import type { Draft } from "../store/draft.ts";
import type { Content, Entry, Owner } from "../store/entry.ts";
import { isPending, isTaught, ownerOf, START_CONFIDENCE } from "../store/entry.ts";
import { isSameText } from "../text/same-text.ts";
import { afterRelearning } from "./confidence.ts";
import { differing, hasCounted, inItsWords, type LearningContext, noteOn } from "./context.ts";
import { CUES, holdsAllOf, joinChecks, joinQuotes, merged } from "./merge.ts";
import type { Placement } from "./placement.ts";
import { decide, type Operation, type Word } from "./policy.ts";
import { dropOvertaken, wasDeclined, withConsequences } from "./questions.ts";
import type { Said } from "./quote.ts";
import { partNames, Unsaved } from "./setbacks.ts";
import { CREATED_PRECISION_MS, doubtAbout, isAbout, isUnconfirmed, ownerFacing, wordFor } from "./word.ts";

/** A confirmation adds to the stored values, and an amendment takes the place of those that it names. */
export type Revision = { kind: "confirmation" } | { kind: "amendment"; reason?: string };

type Key = keyof Content;

/** A lesson that is not the model's own never loses a cue, and no confirmation takes from its detail. */
function wantedChanges(known: Entry, proposed: Content, { kind }: Revision, owner: Owner): Partial<Content> {
	const isAdding = kind === "confirmation";
	const { check } = proposed;
	// The wording of a rule that is tied to the instructions is theirs.
	const { summary, detail } = isAdding && known.instruction ? known : proposed;
	const named = CUES.filter((key) => proposed[key]?.length);
	const keepsDetail = isAdding && owner !== "model" && !detail.includes(known.detail);
	return {
		...(!isSameText(summary, known.summary) && { summary }),
		...(detail &&
			!(isAdding && known.detail.includes(detail)) && { detail: keepsDetail ? `${known.detail}\n${detail}` : detail }),
		...(isAdding || owner !== "model" ? merged(known, proposed, named) : pick(proposed, named)),
		...(check && { check: (isAdding && isArmed(known) && joinChecks(known.check, check)) || check }),
	};
}

/** A lesson that was not taught takes on the user's words if they can vouch for it. */
function teaching(lesson: Entry, said: Said, owner: Owner, context: LearningContext): Partial<Content> {
	const vouches =
		owner === "model" || (!isTaught(lesson) && wordFor(said, { text: lesson.summary }, context) === "clear");
	return vouches ? { quote: said.text, unconfirmed: isUnconfirmed(lesson, said, context.evidence) || undefined } : {};
}

function operationOn(key: Key, known: Entry, wanted: Partial<Content>, owner: Owner): Operation {
	if (key === "summary" || key === "detail") return "reword";
	if (key === "check") return !known.disarmed && holdsAllOf(wanted.check, known.check) ? "arm" : "reword";
	if (key === "disarmed") return "arm";
	// The first path would hold it back in every project that lacks the path.
	return key === "files" && owner === "everywhere" && !known.files ? "reword" : "cue";
}

/** The words that a change brings. Text that is added after the old is judged by itself. */
function newWords(key: Key, known: Entry, wanted: Partial<Content>): string {
	const value = wanted[key];
	if (typeof value === "object") return Object.values(value).flat().join(", ");
	const [before, after] = [String(known[key] ?? ""), String(value ?? "")];
	return after.startsWith(before) ? after.slice(before.length) : after;
}

/** Names the evidence if the user had to say the lesson again, which is our failure. A session counts it once. */
function repetitionOf(known: Entry, said: Said, context: LearningContext): string | undefined {
	const savedAt = Date.parse(known.created ?? "") || 0;
	const isAfter = said.at >= savedAt + (known.session === context.origin.session ? CREATED_PRECISION_MS : 0);
	const isLocal = known.project !== undefined && known.file === "MEMORY.md";
	// An unrelated quote must not join a lesson that reaches beyond this project.
	const isRelated = isLocal || !context.evidence.hasOutside || isAbout(said, known);
	const evidence = `repeated@${said.at} ${known.id}`;
	return isAfter && isRelated && !said.unverified && !hasCounted(context, evidence) ? evidence : undefined;
}

/** What a confirmation counts for. Finding a lesson out again is evidence only from a session that did not know it. */
function count(known: Entry, repeatedIn: Said | undefined, context: LearningContext, draft: Draft): Partial<Content> {
	const changes: Partial<Content> = repeatedIn
		? {
				repeated: (known.repeated ?? 0) + 1,
				confidence: Math.max(known.confidence, START_CONFIDENCE),
				applied: timestamp(),
				...(isTaught(known) && { quote: joinQuotes(known.quote, repeatedIn.text) }),
			}
		: {};
	const relearned = `relearned ${known.id}`;
	const isIndependent = known.session !== context.origin.session && !context.shown.has(known.id);
	if (!isIndependent || known.file !== "MEMORY.md" || hasCounted(context, relearned)) return changes;
	draft.evidence.push(relearned);
	return { ...changes, ...afterRelearning({ ...known, ...changes }) };
}

/** What the placement asks for that the stored lesson neither has nor asks for itself. */
function furtherReach(known: Entry, { content, said }: Placement): string[] {
	const has = [known.file === "USER.md" && "preference", !known.project && "global", ...(known.asks ?? [])];
	return (content.asks ?? []).filter((ask) => !has.includes(ask) && !wasDeclined(known, ask, said));
}

/** A second try at the same change takes the place of the first. */
function ask(known: Entry, question: Content, context: LearningContext, draft: Draft): Entry {
	const isSame = ({ amends, asks, quote }: Entry): boolean =>
		amends === known.id && String(asks) === String(question.asks) && quote === question.quote;
	const earlier = context.store.live().find(isSame);
	const { source, origin } = context;
	const entry = earlier
		? draft.patch(earlier, question)
		: draft.add("MEMORY.md", { ...question, amends: known.id, source, session: origin.session });
	if (entry.text !== earlier?.text) draft.notes.push(noteOn("Asked you whether to change", known));
	return entry;
}

/** The lesson holds meanwhile, without that check. */
export function askToArm(
	lesson: Entry,
	{ burden, said }: Placement,
	context: LearningContext,
	draft: Draft,
): Entry | undefined {
	const isDeclined = wasDeclined(lesson, "check", said);
	if (!burden || decide("burden", ownerOf(lesson), { isDeclined }) !== "ask") return undefined;
	const subject = pick(lesson, ["type", "confidence", "project", "summary"]);
	return ask(lesson, { ...subject, detail: "", tags: [], ...burden, asks: ["check"] }, context, draft);
}

function announce(entry: Entry, keys: Key[], revision: Revision, isRepeated: boolean): string {
	if (revision.kind === "amendment")
		return noteOn(`Changed the ${partNames(keys)}`, entry) + inItsWords(revision.reason);
	const confirmed = `Confirmed (${percent(entry.confidence)})`;
	return noteOn(isRepeated ? "You had to say it again, so it now comes first" : confirmed, entry);
}

export function revise(
	known: Entry,
	placement: Placement,
	revision: Revision,
	context: LearningContext,
	draft: Draft,
): { entry: Entry; question?: Entry } {
	const { proposed, said } = placement;
	const owner = ownerFacing(known, said, context);
	const worded = wantedChanges(known, proposed, revision, owner);
	const taught = said && teaching({ ...known, ...worded }, said, owner, context);
	const isPlanted = taught?.unconfirmed && !known.instruction;
	const repetition = revision.kind === "confirmation" && said && !isPlanted && repetitionOf(known, said, context);
	const wanted = differing(known, { ...worded, ...taught, ...(repetition && { disarmed: undefined }) });

	// A lesson that waits for approval is approved with its changes.
	const approval = isPending(proposed) || (context.approval && !isPending(known));
	const wordOn = (key: Key): Word => wordFor(said, { text: newWords(key, known, wanted), lesson: known }, context);
	const keys = Object.keys(wanted) as Key[];
	const decided = Object.groupBy(keys, (key) => {
		const grounds = { word: wordOn(key), approval, isDeclined: wasDeclined(known, key, said) };
		return decide(operationOn(key, known, wanted, owner), owner, grounds);
	});
	if (decided.refuse) {
		const fields = decided.refuse.join(", ");
		throw new Unsaved(
			`Not changed: the user declined a new ${fields} for ${known.id}, and has not asked for one since.`,
			"you said no to such a change before",
		);
	}
	// An amendment is one thought, so it waits whole. A second correction is armed while its new wording waits.
	const waiting = (revision.kind === "amendment" && decided.ask ? keys : decided.ask) ?? [];
	const applying = keys.filter((key) => !waiting.includes(key));

	if (repetition) draft.evidence.push(repetition);
	const counted = revision.kind === "confirmation" ? count(known, repetition ? said : undefined, context, draft) : {};
	const applied = withConsequences(known, pick(wanted, applying), said?.text);
	const changes = differing(known, { ...counted, ...applied });
	const entry = Object.keys(changes).length > 0 ? draft.patch(known, changes) : known;
	if (entry !== known) draft.notes.push(announce(entry, applying, revision, Boolean(repetition)));

	dropOvertaken(known, (asks) => asks.every((key) => key in applied), context.store.live(), draft);

	const asks = [...waiting, ...furtherReach(known, placement)];
	const arming = askToArm(entry, placement, context, draft);
	if (asks.length === 0) return { entry, question: arming };
	const question: Content = {
		...pick(proposed, ["type", "confidence", "project", "quote", "unconfirmed"]),
		summary: entry.summary,
		detail: "",
		tags: [],
		...pick(wanted, waiting),
		asks,
		status: approval ? "pending" : undefined,
		replaces: asks.includes("replacement") ? placement.content.replaces : undefined,
		doubt: decided.ask?.[0] ? doubtAbout(proposed, said, wordOn(decided.ask[0]), known) : placement.content.doubt,
	};
	return { entry, question: ask(known, question, context, draft) };
}
