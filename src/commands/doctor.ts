/** `why` explains the last prompt, and `doctor` the installation. */

import { accessSync, constants } from "node:fs";
import { describe } from "../base/errors.ts";
import { maskSecrets } from "../base/secrets.ts";
import { clip, count, oneLine } from "../base/strings.ts";
import { localTime } from "../base/time.ts";
import { lastMark } from "../core/marks.ts";
import type { Session } from "../core/session.ts";
import { isOff } from "../core/switches.ts";
import type { Choice } from "../recall/choose.ts";
import { modelName } from "../review/job-files.ts";
import { reviewerModel } from "../review/parent/models.ts";
import { FILES } from "../store/entry.ts";
import { termsOfToken, tokens } from "../text/terms.ts";
import { label } from "./describe.ts";
import type { Command, Invocation } from "./invocation.ts";
import { askReviewer } from "./reviews.ts";

const NEAR_MISSES = 3;
const WORDS = 8;

/** The prompt's own words, not their stems. */
function explain({ item, terms, relevance, similarity, leftOut }: Choice, prompt: string): string {
	const words = terms.map(
		(term) => (/^[ -~]+$/.test(term) && tokens(prompt).find((token) => termsOfToken(token).includes(term))) || term,
	);
	const matched = words.length > 0 ? `matched: ${[...new Set(words)].slice(0, WORDS).join(", ")}` : "no word in common";
	const lines = [
		`[${label(item)}] ${oneLine(item.summary)} (${item.id})`,
		`relevance ${relevance.toFixed(2)}, ${similarity === undefined ? "" : `meaning ${similarity.toFixed(2)}, `}${matched}`,
		leftOut,
	];
	return `  ${lines.filter(Boolean).join("\n    ")}`;
}

function why({ session }: Invocation): string {
	const last = session.lastInjection;
	if (!session.switches.inject) return "Injection is off. See /hindsight config.";
	if (!last) return "There has been no prompt since this session was opened.";
	const { prompt, choices, text, later } = last;
	const shown = choices.filter((choice) => !choice.leftOut).map((choice) => explain(choice, prompt));
	const missed = choices.filter((choice) => choice.leftOut).slice(0, NEAR_MISSES);
	const standing = lastMark(session.ctx.sessionManager.getBranch(), "hindsight-snapshot")?.text;
	// The reasons come last: in a terminal the end of a long answer is what stays in view.
	const sections = [
		standing && ["The model got, in the system prompt:", standing],
		text && ["The model got, with the prompt:", text],
		later.length > 0 && ["The model got, with tool results:", ...later],
		[`For "${clip(oneLine(prompt), 100)}"`, ...(shown.length > 0 ? shown : ["  no pattern was injected."])],
		missed.length > 0 && [
			"Near misses (a relevance of 1 is needed)",
			...missed.map((choice) => explain(choice, prompt)),
		],
	];
	return maskSecrets(sections.flatMap((lines) => (lines ? lines.join("\n") : [])).join("\n\n"));
}

/** A check gives what is fine, or throws what is wrong and how to mend it. */
type Check = (session: Session) => string | Promise<string>;

function failOn(problems: string[]): void {
	if (problems.length > 0) throw new Error(problems.join("\n"));
}

const CHECKS: Record<string, Check> = {
	Files({ store, host }) {
		failOn(store.problems(FILES));
		if (host.mode === "on") accessSync(store.folder, constants.W_OK);
		return `${count(store.live().length, "entry", "entries")} in ${store.folder}`;
	},
	Settings(session) {
		failOn(session.settingsProblems);
		if (isOff(session.situation) || !session.switches.write) session.requireWritable();
		const { inject, autoReflect } = session.settings;
		if (!inject) throw new Error("Nothing is injected. Turn it on with /hindsight config set inject true.");
		if (!autoReflect) throw new Error("Nothing is reviewed by itself. Turn it on with /hindsight config toggle.");
		return session.switches.review
			? `in force for ${session.project.name}`
			: "valid. A subagent's or a --no-session run is not reviewed";
	},
	Queue({ dispatcher, desk }) {
		const jobs = dispatcher.jobs();
		if (dispatcher.isOverBudget())
			throw new Error("Today's tokens are spent. Wait until tomorrow, or raise dailyReviewTokens.");
		const failed = jobs.filter((job) => job.attempts > 0 && !job.claimed);
		const cause = desk.log.read().findLast((review) => failed.some((job) => review.jobs.includes(job.id)))?.cause;
		const retry = failed.some((job) => job.needsKey)
			? "in a Pi that has the same --api-key"
			: `at ${localTime(failed[0]?.notBefore)}`;
		if (failed[0]) throw new Error(`${count(failed.length, "review")} failed, to be retried ${retry}. ${cause}`);
		return `${count(jobs.length, "job")} waiting`;
	},
	async Reviewer(session) {
		const name = modelName(reviewerModel(session));
		const started = Date.now();
		const { cause, changes } = await askReviewer(session, "check");
		const fix = /\b40[13]\b|api key|auth/i.test(cause ?? "")
			? "Log in again with /login, or choose"
			: "If that lasts, choose";
		if (cause) throw new Error(`${name}: ${cause}\n${fix} another model with /hindsight config set-model.`);
		if (changes.length === 0)
			throw new Error(`${name} answered but called no tool. Choose one that can, with /hindsight config set-model.`);
		return `${name} answered and called a tool in ${((Date.now() - started) / 1000).toFixed(1)} s`;
	},
};

async function doctor(call: Invocation): Promise<string> {
	if (call.session.ctx.mode === "tui") await call.say("Checking, with one real request to the reviewer's model…");
	const lines: string[] = [];
	for (const [name, check] of Object.entries(CHECKS)) {
		try {
			lines.push(`✓ ${name}: ${await check(call.session)}`);
		} catch (error) {
			lines.push(`✗ ${name}: ${describe(error).replaceAll("\n", "\n  ")}`);
		}
	}
	return maskSecrets(lines.join("\n"));
}

export const INSIGHT_COMMANDS: Command[] = [
	{ name: "why", help: "What the last prompt got, and why", run: why },
	{ name: "doctor", help: "Check the files, settings, queue and reviewer", run: doctor },
];
