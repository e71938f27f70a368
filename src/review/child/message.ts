/** Writes the digest of a job from the parts that its kind names. */

import { readStoreText } from "../../base/legacy-encodings.ts";
import { createMask, safeText } from "../../base/secrets.ts";
import { clip, indentContinuation, joinParagraphs, oneLine, takeWithin } from "../../base/strings.ts";
import { localDay } from "../../base/time.ts";
import { neighbouringTurns } from "../../transcript/session-file.ts";
import { stepsOf, typedIn } from "../../transcript/turns.ts";
import { rulesNear } from "../instructions.ts";
import { type DigestPart, isBacklog, JOB_KINDS } from "../job.ts";
import { briefCall, CALLS_REACTED_TO } from "../steps.ts";
import type { Digest } from "./digest.ts";
import { briefConversation, digestText, earlierWords, section, wholeConversation, withShortPaths } from "./digest.ts";
import type { Reviewer } from "./reviewer.ts";
import { describeLessons, lessonsToTidy, nearestEntries, nearestForgotten } from "./stored-lessons.ts";

const RULES_LIMIT = 8000;
const LISTED_LIMIT = 3000;
const MAX_IN_FULL = 2;
const RELATED_INSTRUCTIONS_LIMIT = 1500;
const MAX_SUBJECTS = 30;

function conversation(reviewer: Reviewer): Digest | string {
	const { job, conversations, material, settings, project } = reviewer;
	const { budget } = reviewer.attempt;
	const stored = conversations[0]?.earlier;
	if ((settings.reviewContext === "full" && !isBacklog(job)) || Array.isArray(stored))
		return wholeConversation(material, budget);
	const hasPrompt = material.steps.some((step) => step.role === "user");
	const start = material.steps[0]?.at ?? 0;
	// Sessions from before we were installed are read only when the user asks for it.
	const others = (hasPrompt ? neighbouringTurns(job.sessionFile, project.root, createMask()) : []).filter(
		(turn) => turn.isTalk && !turn.isAnswer && turn.at < start && (turn.outcome === "queued" || isBacklog(job)),
	);
	const earlier = earlierWords(material, stepsOf(others));
	// Whatever the digest gives as the user's words can be quoted.
	material.evidence.typed.unshift(...typedIn(earlier));
	const brief = briefConversation(material, earlier, budget, stored);
	// The calls' relative paths start where Pi did, so the shortened ones have to start there too.
	return withShortPaths(brief, project.cwd ?? project.root);
}

async function relatedLessons(reviewer: Reviewer): Promise<string> {
	const { conversations: jobs, catalog, project, origin } = reviewer;
	const { steps, deliveries } = reviewer.material;
	const entries = catalog.entries();
	const changes = reviewer.store.history.read().filter((change) => change.session === origin.session);
	// What a failed attempt saved is put before the model, so that it is not saved again in other words.
	const ofThisJob = changes.filter((change) => change.jobs?.some((id) => origin.jobs.includes(id)));
	const saved = new Set(ofThisJob.flatMap((change) => change.steps.map((step) => step.id)));
	const near = new Set([
		...entries.filter((entry) => saved.has(entry.id)),
		...(await nearestEntries(steps, catalog, (text) => reviewer.similarities(text))),
	]);

	const shownIds = new Set(jobs.flatMap((job) => job.shown));
	const isFinal = jobs.some((job) => job.final);
	// The list serves to rate a lesson, or to see that the user repeats one.
	const needsList = isFinal || steps.some((step) => step.role === "user");
	const listedIds = new Set(jobs.at(-1)?.listed);
	const rest = entries.filter(
		(entry) => shownIds.has(entry.id) && !near.has(entry) && (needsList || !listedIds.has(entry.id)),
	);
	rest.sort((a, b) => Number(listedIds.has(a.id)) - Number(listedIds.has(b.id)));
	const given = [...near, ...takeWithin(rest, LISTED_LIMIT, (entry) => entry.summary.length + 25)];
	for (const entry of near) reviewer.seen.add(entry.id);

	const whole = [...near].slice(0, MAX_IN_FULL);
	const history = {
		deliveries,
		since: steps[0]?.at ?? 0,
		evidence: changes.flatMap((change) => change.evidence ?? []),
	};
	const { known = [], shown = [] } = Object.groupBy(given, ({ id }) => (shownIds.has(id) ? "shown" : "known"));
	const forgotten = nearestForgotten(steps, catalog).map((entry) => `- ${oneLine(safeText(entry.summary))}`);
	return joinParagraphs(
		section("known", describeLessons(known, project, whole)),
		section(isFinal ? "shown" : "shown so far", describeLessons(shown, project, whole, history)),
		section("forgotten", forgotten.join("\n")),
	);
}

/** An objection often comes a review after its call, and may name nothing, so the last calls before it count too. */
function relatedInstructions({ job, material: { before, steps } }: Reviewer): string {
	const recent = [...before.filter(({ role }) => role === "call").slice(-CALLS_REACTED_TO), ...steps];
	const subjects = recent.slice(0, recent.findLastIndex(({ role }) => role === "user") + 1).slice(-MAX_SUBJECTS);
	const texts = [...subjects, ...steps.filter(({ role }) => role === "error").slice(-MAX_SUBJECTS)]
		.filter(({ role }) => role === "user" || role === "call" || role === "error")
		.map((step) => briefCall(step).text.replace(/^bash /, ""));
	return asInstructions(rulesNear(job.instructions ?? "", texts, RELATED_INSTRUCTIONS_LIMIT));
}

function asInstructions(text: string | undefined): string {
	return section("instructions", text && `  ${indentContinuation(text)}`);
}

function allLessons({ catalog, project, attempt }: Reviewer, before: string): string {
	const lessons = lessonsToTidy(catalog, attempt.budget - before.length).map(
		(entry) => `${describeLessons([entry], project)}\n  saved: ${entry.created?.slice(0, 10) ?? "unknown"}`,
	);
	return joinParagraphs(digestText("today", { day: localDay() }), section("lessons", lessons.join("\n")));
}

const PARTS: Record<DigestPart, (reviewer: Reviewer, before: string) => string | Digest | Promise<string>> = {
	rules: ({ store }) =>
		section("rules", clip(safeText(readStoreText(store.path("REVIEW.md")) ?? "").trim(), RULES_LIMIT)),
	instructions: ({ job }) => asInstructions(job.instructions),
	"related instructions": relatedInstructions,
	"instruction file": ({ duties }) => duties["instruction file"].section(),
	conversation,
	"related lessons": relatedLessons,
	"all lessons": allLessons,
	"new preferences": ({ unarmed, project }) => section("new preferences", describeLessons(unarmed, project)),
	"watched rules": ({ duties }) => duties["watched rules"].section(),
	journal: ({ duties }) => duties.journal.section(),
	focus: ({ attempt }) => section("focus", attempt.jobs.findLast(({ focus }) => focus)?.focus),
	closing: () => digestText("closing"),
	check: () => digestText("check"),
};

/** What the job was about has been settled since it was written. */
export async function isNeedless(reviewer: Reviewer): Promise<boolean> {
	const { subject } = JOB_KINDS[reviewer.job.kind];
	return subject !== undefined && !(await PARTS[subject](reviewer, ""));
}

export async function writeDigest(reviewer: Reviewer): Promise<Digest> {
	// A file that cannot be read fails the attempt now, before any token is spent.
	reviewer.store.live();
	const stable: string[] = [];
	let rest = "";
	for (const name of JOB_KINDS[reviewer.job.kind].digest) {
		const part = await PARTS[name](reviewer, rest);
		if (typeof part === "string") rest = joinParagraphs(rest, part);
		else {
			// What stands before a stable block is cached with it.
			stable.push(...(rest ? [`${rest}\n\n`] : []), ...part.stable);
			rest = `\n${part.rest}`;
		}
	}
	return { stable, rest };
}
