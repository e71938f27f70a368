/** `/hindsight doctor` tests the installation. */

import { accessSync, constants } from "node:fs";
import { describe } from "../base/errors.ts";
import { count, joinLines } from "../base/strings.ts";
import { modelName } from "../review/job.ts";
import { reviewerModel } from "../review/parent/models.ts";
import { FILES } from "../store/entry.ts";
import { uncheckedTools } from "./check-effects.ts";
import type { Command, Features, Invocation } from "./invocation.ts";

/** A probe says what is fine, or throws what is wrong and how to mend it. */
type Probe = (features: Features) => string | Promise<string>;

function failOn(problems: string[]): void {
	if (problems.length > 0) throw new Error(problems.join("\n"));
}

const PROBES: Record<string, Probe> = {
	Files({ session: { store, mode, projects } }) {
		failOn([...store.problems(FILES), ...projects.problems()]);
		if (mode === "on") accessSync(store.folder, constants.W_OK);
		return `${count(store.live().length, "lesson")} in ${store.folder}`;
	},
	Settings({ session }) {
		failOn(session.settingsProblems);
		session.requireWritable();
		const { inject, autoReflect } = session.settings;
		if (!inject) throw new Error("Nothing is injected. Turn it on with /hindsight config set inject true.");
		if (!autoReflect) throw new Error("Nothing is reviewed by itself. Turn it on with /hindsight config toggle.");
		return session.switches.review
			? `in force for ${session.project.name}`
			: "valid. A subagent's or a --no-session run is not reviewed";
	},
	Queue({ session, dispatcher }) {
		const { log } = dispatcher.queue;
		const jobs = dispatcher.jobs();
		for (const { job, state } of jobs) {
			if (!("why" in state)) continue;
			const alike = jobs.filter((other) => other.state.name === state.name).length;
			const cause = log.read().findLast((review) => review.jobs.includes(job.id))?.cause ?? "";
			throw new Error(`${count(alike, "review")} cannot run now. ${state.why} ${cause}`.trim());
		}
		return `${count(jobs.length, "job")} waiting, ${count(Math.max(0, session.settings.dailyReviewTokens - log.tokensToday()), "token")} left today`;
	},
	async Reviewer({ session, dispatcher }) {
		const name = modelName(reviewerModel(session));
		const started = Date.now();
		const { cause, changes } = await dispatcher.ask({ kind: "check" });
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
	for (const [name, probe] of Object.entries(PROBES)) {
		try {
			lines.push(`✓ ${name}: ${await probe(call.features)}`);
		} catch (error) {
			lines.push(`✗ ${name}: ${describe(error).replaceAll("\n", "\n  ")}`);
		}
	}
	const unchecked = uncheckedTools(call.session);
	return joinLines(lines, unchecked && `! Tools: ${unchecked}`);
}

export const DOCTOR_COMMAND: Command = {
	name: "doctor",
	help: "Check the files, settings, queue and reviewer",
	run: doctor,
};
