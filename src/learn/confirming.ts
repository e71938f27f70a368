/** What a stored lesson gains when it is saved a second time. If the user had to say it again, that is our failure. */

import { isDeepStrictEqual } from "node:util";
import { percent } from "../base/strings.ts";
import { timestamp } from "../base/time.ts";
import { isArmed } from "../recall/standing.ts";
import type { Check } from "../store/check.ts";
import type { Draft } from "../store/draft.ts";
import type { Content, Entry } from "../store/entry.ts";
import { ERROR_SEPARATOR, isStanding, isTaught, START_CONFIDENCE } from "../store/entry.ts";
import { afterRelearning } from "./confidence.ts";
import type { LearningContext } from "./context.ts";
import { differing, hasCounted, noteOn } from "./context.ts";
import type { Placement } from "./placement.ts";
import { repeatsOutside } from "./placement.ts";
import type { Evidence } from "./provenance.ts";
import { isFromUser, sharesSubject } from "./provenance.ts";
import type { Said } from "./quote.ts";

const QUOTES_LIMIT = 500;
/** `created` is written in whole seconds. */
const CREATED_PRECISION_MS = 1000;

/** Whatever is added to any other lesson reaches every prompt or every project. */
export function isLocal(entry: Entry): boolean {
	return !isStanding(entry) && entry.project !== undefined;
}

function union(...lists: (string[] | undefined)[]): string[] {
	return [...new Set(lists.flatMap((list) => list ?? []))];
}

function widerCheck(known: Entry, check: Check): Check {
	if (!isArmed(known)) return check;
	const old = known.check;
	const kind = old.run ? "run" : "edit";
	const hasSameTerms = isDeepStrictEqual({ ...old, [kind]: [] }, { ...check, [kind]: [] });
	return hasSameTerms ? { ...old, [kind]: union(old[kind], check[kind]) } : check;
}

/** The new triggers go beside the old ones. */
function triggers(known: Entry, content: Content): Partial<Content> {
	const files = union(known.files, content.files);
	return {
		when: union(known.when?.split(/,\s*/), content.when?.split(/,\s*/)).join(", ") || undefined,
		tags: union(known.tags, content.tags),
		files: files.length > 0 ? files : undefined,
		error:
			union(known.error?.split(ERROR_SEPARATOR), content.error?.split(ERROR_SEPARATOR)).join(ERROR_SEPARATOR) ||
			undefined,
	};
}

/** A lesson that was not taught takes on the user's words if they can vouch for all that it says. */
function teaching(known: Entry, content: Content, said: Said, evidence: Evidence): Partial<Content> {
	const detail = isLocal(known) && content.detail ? content.detail : known.detail;
	const unconfirmed =
		said.unverified || repeatsOutside({ summary: known.summary, detail }, said, evidence) || undefined;
	return { quote: said.text, unconfirmed, detail };
}

function isSaidAgain(known: Entry, said: Said, context: LearningContext): boolean {
	const isAfter =
		said.at >=
		(Date.parse(known.created ?? "") || 0) + (known.session === context.origin.session ? CREATED_PRECISION_MS : 0);
	return isAfter && !said.unverified && !hasCounted(context, repetitionOf(known, said));
}

function repetitionOf({ id }: Entry, { at }: Said): string {
	return `repeated@${at} ${id}`;
}

function repetition(known: Entry, said: Said): Partial<Content> {
	const quotes =
		known.quote && isTaught(known) && !known.quote.includes(said.text) ? `${known.quote} … ${said.text}` : undefined;
	return {
		repeated: (known.repeated ?? 0) + 1,
		confidence: Math.max(known.confidence, START_CONFIDENCE),
		applied: timestamp(),
		disarmed: undefined,
		...(quotes && { quote: quotes.length <= QUOTES_LIMIT ? quotes : said.text }),
	};
}

export function confirm(
	known: Entry,
	{ content, said, isTrusted }: Placement,
	context: LearningContext,
	draft: Draft,
): Entry {
	const { evidence } = context;
	const changes: Partial<Content> = {};
	const mayWiden = isLocal(known) || (said !== undefined && !evidence.hasOutside);
	if (mayWiden) Object.assign(changes, triggers(known, content));
	// An unrelated quote must not vouch for a lesson that reaches beyond this project.
	const isAbout = said && (mayWiden || isTrusted || sharesSubject(said.text, known.summary));
	if (isAbout && !isTaught(known) && (mayWiden || isFromUser(known.summary, said, evidence))) {
		Object.assign(changes, teaching(known, content, said, evidence));
	}
	const isRepeated = isAbout && !changes.unconfirmed && isSaidAgain(known, said, context);
	if (isRepeated) {
		Object.assign(changes, repetition(known, said));
		draft.evidence.push(repetitionOf(known, said));
	}
	// Without the user's word, a check may be added, and never exchanged or armed again.
	const mayArm = !known.enforced && (isAbout ? mayWiden || !content.check?.needs : isLocal(known) && !known.check);
	if (content.check && mayArm) Object.assign(changes, { check: widerCheck(known, content.check), disarmed: undefined });
	if (isLocal(known) && content.asks)
		Object.assign(changes, { asks: content.asks, doubt: content.doubt, replaces: content.replaces });

	// Finding a lesson out again is evidence only from a session that did not know it.
	const relearned = `relearned ${known.id}`;
	const isIndependent = known.session !== context.origin.session && !context.shown.has(known.id);
	if (isIndependent && known.file === "MEMORY.md" && !hasCounted(context, relearned)) {
		Object.assign(changes, afterRelearning({ ...known, ...changes }));
		draft.evidence.push(relearned);
	}

	const real = differing(known, changes);
	if (Object.keys(real).length === 0) return known;
	const entry = draft.patch(known, real);
	draft.notes.push(
		noteOn(
			isRepeated ? "You had to say it again, so it now comes first" : `Confirmed (${percent(entry.confidence)})`,
			entry,
		),
	);
	if (real.asks) draft.notes.push(noteOn("Question in /hindsight pending", entry));
	if (isRepeated && entry.check && !entry.enforced)
		draft.notes.push(`To let only you pass its check: /hindsight enforce ${entry.id}`);
	return entry;
}
